# SPDX-License-Identifier: GPL-3.0-or-later
"""The features, labels and folds of all excerpts, for the built-in taggers."""

import zlib

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.preprocessing import QuantileTransformer

from train.tags.columns import BUILTIN_PAPER_COLUMNS
from train.tags.corpus import Corpus
from train.tags.excerpts import Excerpt
from train.tags.feature_cache import NARROW_RATES, FeatureCache
from train.tags.tables import FEATURE_COUNT, TOTAL_FEATURE_COUNT
from train.tags.targets import RealLabels
from train.tags.teacher import label_excerpts

FOLD_COUNT = 3
GTZAN_PARTS = ("train", "valid", "test")
NON_MUSIC_SET, SYNTHETIC_COUNT = "speech-debian", 24
FULL_BAND_SETS = {"jamendo", "instrumental-debian", "soundtracks"}
NARROW_COUNT, SPEED_COUNT = 40, 24  # Excerpts that are also extracted in altered form.
NEIGHBOUR_COUNT = 8
MAX_STANDARD_SCORE = 3


def get_fold(artist: str) -> int:
    return zlib.crc32(artist.encode()) // 2 % FOLD_COUNT


class Dataset:
    """`inputs` are the features in `columns`, each mapped to a standard normal distribution."""

    def __init__(self, corpus: Corpus, listed: list[Excerpt]) -> None:
        self.corpus, self.cache = corpus, FeatureCache(corpus.paths.cache)
        self.paper_columns = corpus.genres.get_column_indices(BUILTIN_PAPER_COLUMNS)
        self.columns = [*self.paper_columns, *range(FEATURE_COUNT, TOTAL_FEATURE_COUNT)]
        accepted = [excerpt for excerpt in listed if np.isfinite(self.cache.get_originals([excerpt])).all()]
        self.excerpts = [excerpt for excerpt in accepted if excerpt.set_name != NON_MUSIC_SET]
        self.features = self.cache.get_originals(self.excerpts)
        self.rates = np.array([self.cache.get_rate(excerpt.key) for excerpt in self.excerpts])
        self.artists = np.array([excerpt.artist for excerpt in self.excerpts])
        gtzan_parts = dict(zip(corpus.genres.tracks, corpus.genres.groups, strict=True))
        parts = [gtzan_parts.get(excerpt.files[0].stem) for excerpt in self.excerpts]
        self.folds = np.array([self._choose_fold(*pair) for pair in zip(self.excerpts, parts, strict=True)])
        self.real = RealLabels(self.excerpts, corpus.paths.tables, corpus.paths.data)
        self.teacher = label_excerpts(self.excerpts, corpus.paths.tables, corpus.paths.cache)
        self.transformer = QuantileTransformer(n_quantiles=200, output_distribution="normal")
        self.transformer.fit(self.features[:, self.columns])
        self.inputs = self.transform(self.features)

        speech = self.cache.get_originals([excerpt for excerpt in accepted if excerpt.set_name == NON_MUSIC_SET])
        self.non_music = np.vstack([speech, self.cache.get_non_music(SYNTHETIC_COUNT)])
        wide = [excerpt for excerpt in listed if excerpt.set_name in FULL_BAND_SETS][:NARROW_COUNT]
        copies = [*(self.cache.get_narrow_copies(wide, rate) for rate in NARROW_RATES), self.cache.get_originals(wide)]
        self.bandwidth_copies = self._transform_copies(copies)
        changed = listed[:SPEED_COUNT]
        before, after = self._transform_copies(
            [self.cache.get_originals(changed), self.cache.get_speed_changes(changed)]
        )
        self.speed_shifts = after - before

    @staticmethod
    def _choose_fold(excerpt: Excerpt, gtzan_part: str | None) -> int:
        """GTZAN follows its artist-disjoint split. The clips that the split omits get -1, and are never held out."""
        if excerpt.set_name != "gtzan":
            return get_fold(excerpt.artist)
        return GTZAN_PARTS.index(gtzan_part) if gtzan_part in GTZAN_PARTS else -1

    def _transform_copies(self, copies: list[np.ndarray]) -> np.ndarray:
        is_finite = np.isfinite(copies).all(axis=(0, 2))
        return np.array([self.transform(features[is_finite]) for features in copies])

    def transform(self, features: np.ndarray) -> np.ndarray:
        """Returns the inputs for rows of all features, or those of the paper's columns for rows of a table."""
        padded = np.pad(features, ((0, 0), (0, TOTAL_FEATURE_COUNT - features.shape[1])))
        inputs = self.transformer.transform(padded[:, self.columns]).clip(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)
        return inputs[:, : len(self.paper_columns)] if features.shape[1] == FEATURE_COUNT else inputs

    def impute_extended(self, table_features: np.ndarray, donor_inputs: np.ndarray) -> np.ndarray:
        """Returns inputs for rows of a table. The extended features are a regression plus a donor's residual."""
        known, count = self.transform(table_features), len(self.paper_columns)
        slopes = np.linalg.lstsq(self.inputs[:, :count], self.inputs[:, count:], rcond=0.05)[0]
        return np.hstack([known, donor_inputs[:, count:] + (known - donor_inputs[:, :count]) @ slopes])

    def augment(self, inputs: np.ndarray, rates: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Shifts each row as a similar excerpt shifted at another bandwidth, and as any did at another speed."""
        shifted = inputs + random.choice(self.speed_shifts, len(inputs)) * random.integers(2, size=(len(inputs), 1))
        bandwidths = np.searchsorted(NARROW_RATES, rates)
        for bandwidth, copies in enumerate(self.bandwidth_copies):
            rows = np.flatnonzero(bandwidths == bandwidth)
            nearest = cdist(inputs[rows], copies).argsort(axis=1)
            donors = nearest[np.arange(len(rows)), random.integers(NEIGHBOUR_COUNT, size=len(rows))]
            others = random.choice(len(self.bandwidth_copies), len(rows), p=(0.15, 0.25, 0.6))
            shifted[rows] += self.bandwidth_copies[others, donors] - copies[donors]
        return shifted
