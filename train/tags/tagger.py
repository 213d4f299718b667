# SPDX-License-Identifier: GPL-3.0-or-later
"""The product's tagger, on rows of features."""

from pathlib import Path
from typing import Any

import numpy as np
import voxlime

from train.common.library import convert_input_errors
from train.tags.tables import TOTAL_FEATURE_COUNT


def _pad_features(values: np.ndarray) -> np.ndarray:
    """Rows of the paper's features get 0 for the extended ones."""
    return np.pad(values, (0, TOTAL_FEATURE_COUNT - len(values)))


class Tagger:
    def __init__(self, path: Path) -> None:
        with convert_input_errors():
            self._tagger = voxlime.Tagger(path)

    def compute_tags(self, features: np.ndarray) -> list[dict[str, Any]]:
        """Returns the tags as in the tag JSON, without reasons."""
        return self._tagger.tag_features(_pad_features(features), with_reasons=False)["groups"][0]["tags"]

    def get_field(self, name: str, rows: np.ndarray) -> np.ndarray:
        """Returns one field of the tag JSON, by row of features and tag."""
        return np.array([[tag[name] for tag in self.compute_tags(features)] for features in rows])

    def compute_shap(self, features: np.ndarray, tag: int) -> np.ndarray:
        return self._tagger.compute_shap(_pad_features(features), tag)
