# SPDX-License-Identifier: GPL-3.0-or-later
"""Tests the built-in taggers' targets and the teacher's convolution."""

from pathlib import Path

import numpy as np
import pytest
from scipy.signal import correlate2d

from train.tags import musicnn, targets
from train.tags.excerpts import Excerpt
from train.tags.targets import GENRES


@pytest.mark.parametrize(("height", "width", "filter_count"), [(7, 38, 204), (32, 1, 3), (7, 96, 2)])
def test_correlator_matches_direct_correlation(height: int, width: int, filter_count: int) -> None:
    random = np.random.default_rng(0)
    kernel = random.standard_normal((height, width, filter_count), np.float32)
    patch = random.standard_normal((48, musicnn.BAND_COUNT), np.float32)
    padded = np.pad(patch, (((height - 1) // 2, height // 2), (0, 0)))
    expected = correlate2d(padded, kernel[:, :, -1], "valid").max(axis=1)
    np.testing.assert_allclose(musicnn.Correlator(kernel).compute_maxima(patch)[:, -1], expected, atol=1e-3)


def test_real_labels_override_the_teacher_which_splits_pop_and_rock(tmp_path: Path) -> None:
    (tmp_path / "4q-emotion").mkdir()
    (tmp_path / "4q-emotion" / "panda_dataset_taffc_metadata.csv").write_text("Song,GenresStr\na,Reggae\nb,Pop/Rock\n")
    (tmp_path / "soundtracks-ratings.csv").write_text("number\n")
    excerpts = [Excerpt("4q-emotion", (Path(name),), name) for name in "ab"] + [Excerpt("jamendo", (Path("c"),), "c")]
    teacher = {tag: np.zeros(3) for tags in targets.TEACHER_GENRES.values() for tag in tags.split(",")}
    teacher |= {"msd:rock": np.full(3, 0.4), "mtt:electronic": np.full(3, 0.9)}
    distributions = targets.compute_genre_targets(teacher, targets.RealLabels(excerpts, tmp_path, tmp_path))
    np.testing.assert_allclose(distributions.sum(axis=1), 1)
    assert [GENRES[index] for index in distributions.argmax(axis=1)] == ["reggae", "rock", "electronic"]
