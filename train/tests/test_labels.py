# SPDX-License-Identifier: GPL-3.0-or-later
"""Label files, and the training targets made from them."""

import shutil

import numpy as np
import pytest
import torch

from train.common import labels
from train.common.errors import InputError
from train.voice.corpus import Corpus, Role, load_targets, write_frame_labels


@pytest.mark.parametrize(
    "content",
    [
        b"0 1.5 nosing\n1.5 3 sing\n",
        b"# comment\r\n1,5;3;Vocals\r\n\r\n3;4;no voice\r\n",
        b"1.5\t3.0\t\n\\\t100\t2000\n",
        "1.5 3 sing\n".encode("utf-16"),
        "1.5 3 sing\n".encode("utf-8-sig"),
    ],
)
def test_documented_formats_are_read(tmp_path, content):
    (tmp_path / "song.lab").write_bytes(content)
    assert labels.voice_at(tmp_path / "song.lab", np.array([1.4, 1.5, 2.9, 3.1])).tolist() == [False, True, True, False]


@pytest.mark.parametrize("line", ["3 2 sing", "2 3 chorus", "two 3 sing", "2 inf sing", "2 3"])
def test_invalid_line_is_reported_by_number(tmp_path, line):
    (tmp_path / "song.lab").write_text(f"0 1 sing\n{line}\n")
    with pytest.raises(InputError, match=r"song\.lab\D+2"):
        labels.voice_spans(tmp_path / "song.lab")


def test_written_labels_cover_the_duration(tmp_path):
    labels.write_labels(tmp_path / "song.lab", [(-1, 1), (2, 9)], 4)
    assert (tmp_path / "song.lab").read_text() == "0.000 1.000 sing\n1.000 2.000 nosing\n2.000 4.000 sing\n"


def test_bridge_joins_only_short_gaps():
    assert labels.bridge([(4, 5), (0, 2), (0.5, 1), (2.4, 3)], 0.5) == [(0, 3), (4, 5)]


def test_targets_combine_labels_roles_and_teacher(tmp_path, song_path):
    for name in ("instrumentals/a.wav", "songs/taught.wav", "songs/unlabelled.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(song_path, tmp_path / name)
    corpus = Corpus(tmp_path, torch.device("cpu"))
    probabilities = torch.full((corpus.entries[0].length,), 0.6)
    write_frame_labels(tmp_path / "teacher.npz", dict.fromkeys(["songs/song.wav", "songs/taught.wav"], probabilities))
    targets = load_targets(corpus, tmp_path / "teacher.npz")
    assert [entry.role for entry in targets.entries] == [Role.INSTRUMENTALS, Role.SONGS, Role.SONGS]
    first_and_last = [targets.voice[entry.frames][[0, -1]].tolist() for entry in targets.entries]
    np.testing.assert_allclose(first_and_last, [[0, 0], [0.8, 0.3], [0.6, 0.6]], atol=1e-6)


def test_teacher_labels_of_another_length_are_rejected(tmp_path, song_path):
    write_frame_labels(tmp_path / "teacher.npz", {"song.wav": torch.zeros(7)})
    with pytest.raises(InputError, match="280 frames but 7 labels"):
        load_targets(Corpus(song_path.parent, torch.device("cpu")), tmp_path / "teacher.npz")
