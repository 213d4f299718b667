# SPDX-License-Identifier: GPL-3.0-or-later
"""The refit of the `speech` output."""

import pytest
import torch

from train.common.errors import InputError
from train.voice import speech
from train.voice.checkpoint import Checkpoint
from train.voice.network import InputStage, Layout, build_network


@pytest.fixture
def model():
    torch.manual_seed(0)
    layout = Layout(((4, 4), (8, 8)), (8, 4), projection=4)
    return Checkpoint(layout, InputStage(torch.zeros(80), torch.tensor(1.0)), build_network(layout).eval(), {})


def test_refit_changes_only_the_speech_output(model, monkeypatch):
    monkeypatch.setattr(speech, "STEP_COUNT", 150)
    activations = torch.rand(1000, 8)
    is_speech = activations[:, 0] > 0.5
    refitted = speech.refit_speech_output(model, activations, is_speech.float())
    expected, actual = (each.network[-speech.HEAD_MODULE_COUNT :](activations) for each in (model, refitted))
    torch.testing.assert_close(actual[:, :2], expected[:, :2])
    assert ((actual[:, 2] > 0) == is_speech).float().mean() > 0.9


def test_corpus_without_speech_is_rejected(model):
    with pytest.raises(InputError, match="both speech and singing"):
        speech.refit_speech_output(model, torch.rand(10, 8), torch.zeros(10))
