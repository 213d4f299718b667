# SPDX-License-Identifier: GPL-3.0-or-later
"""The product's feature extractor, so that training measures exactly what the product does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import voxlime

from train.common.library import convert_input_errors
from train.tags.tables import FEATURE_COUNT, FIRST_SIGNAL, TOTAL_FEATURE_COUNT

# Sets of column indices. The paper's last feature comes from the voice detector, which costs more than all the others.
ALL_BUT_VOICE = frozenset(range(FEATURE_COUNT - 1))
SIGNAL_FEATURES_BUT_VOICE = frozenset(range(FIRST_SIGNAL, FEATURE_COUNT - 1))
EXTENDED_FEATURES = frozenset(range(FEATURE_COUNT, TOTAL_FEATURE_COUNT))


@dataclass(frozen=True)
class Extracted:
    values: np.ndarray
    """All columns, with 0 in those that were not requested."""
    chords: Sequence[voxlime.Chord]

    @property
    def paper_values(self) -> np.ndarray:
        return self.values[:FEATURE_COUNT]


def feature_names() -> list[str]:
    return list(voxlime.FEATURE_NAMES)


def extract(
    samples: np.ndarray,
    rate: int,
    requested_features: frozenset[int] = ALL_BUT_VOICE | EXTENDED_FEATURES,
    chords: bool = False,
) -> Extracted:
    indices = sorted(requested_features)
    names = [voxlime.FEATURE_NAMES[index] for index in indices]
    with convert_input_errors():
        features = voxlime.features(samples, rate, only=names, chords=chords, threads=1, progress=False)
    values = np.zeros(TOTAL_FEATURE_COUNT)
    values[indices] = features.values
    return Extracted(values, features.chords)
