# SPDX-License-Identifier: GPL-3.0-or-later
"""The documented exporters: `voxlime detect` must give the exported model's own probabilities."""

import json
import sys
from dataclasses import asdict

import numpy as np
import pytest
import torch
from safetensors import safe_open
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from torch import nn

from train.common import library
from train.common.errors import InputError
from train.shallow import train as shallow
from train.shallow.examples import Song, plain
from train.voice import export
from train.voice.checkpoint import Checkpoint, load_checkpoint
from train.voice.detect import detect_file, detect_samples
from train.voice.network import LAYOUTS, InputStage, Layout, build_network
from train.voice.verify import compute_probabilities

STAGE = InputStage(mean=torch.zeros(80), deviation=torch.tensor(2.3), dynamic_range=8.0)


def extract_windows(samples):
    log_mel = torch.from_numpy(library.log_mel(np.pad(samples, library.WINDOW_FRAMES // 2 * library.HOP)))
    return STAGE(log_mel).unfold(0, library.WINDOW_FRAMES, library.DECISION_FRAMES).mT[:, None]


@torch.no_grad()
def calibrate_network(network, windows):
    """Fits the batch normalisations to `windows`, so that folding them matters and the outputs vary."""
    for layer in network:
        if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d):
            layer.momentum = 1
    network.train()(windows)
    return network.eval()


def read_metadata(path):
    with safe_open(path, "np") as file:
        return file.metadata()


def run_export_command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["export", *map(str, arguments)])
    export.main()


def test_custom_network_matches_pytorch(tmp_path, samples):
    torch.manual_seed(0)
    layers = [nn.Conv2d(1, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3), nn.Conv2d(8, 8, 3)]
    layers += [nn.LeakyReLU(0.01), nn.AvgPool2d(3), nn.Flatten(), nn.Dropout(0.5), nn.Linear(8 * 12 * 8, 1)]
    windows = extract_windows(samples)
    network = calibrate_network(nn.Sequential(*layers, nn.Sigmoid()), windows)
    path = tmp_path / "mine.safetensors"
    export.export(path, network, STAGE, name="mine", provenance={"data": "my songs"})
    expected = network(windows)[:, 0].detach().numpy()
    assert np.ptp(expected) > 0.01
    np.testing.assert_allclose(detect_samples(path, samples).probability, expected, atol=1e-4)
    assert read_metadata(path)["version"] == "1"


def test_strided_checkpoint_exports_named_outputs(tmp_path, samples, monkeypatch):
    torch.manual_seed(0)
    layout = LAYOUTS["voxlime"]
    network = calibrate_network(build_network(layout), extract_windows(samples)[:, :, layout.first_frame :])
    model = Checkpoint(layout, STAGE, network, {})
    model.save(tmp_path / "mine.pt")
    path = tmp_path / "mine.safetensors"
    run_export_command(monkeypatch, tmp_path / "mine.pt", path, "--bias", 1)
    metadata = read_metadata(path)
    assert metadata["version"] == "2"
    assert json.loads(metadata["outputs"])[1] == {"name": "voice_early", "frame_offset": 54}
    expected = torch.from_numpy(compute_probabilities(model, samples))
    decisions = detect_samples(path, samples, extra_columns=["speech"])
    np.testing.assert_allclose(decisions.probability, (expected[:, 0].logit() + 1).sigmoid(), atol=1e-4)
    np.testing.assert_allclose(decisions.outputs[:, 0], expected[:, 2], atol=1e-4)


def test_version_1_checkpoint_exports_one_logit(tmp_path, samples, monkeypatch):
    torch.manual_seed(0)
    layout = Layout(((4, 4), (8, 8)), (8,))
    windows = extract_windows(samples)
    network = calibrate_network(build_network(layout), windows)
    content = {
        "version": 1,
        "layout": {name: asdict(layout)[name] for name in ("stages", "dense", "slope", "dropout")},
        "stage": {**STAGE.state_dict(), "dynamic_range": 8.0},
        "network": network.state_dict(),
        "provenance": {},
    }
    torch.save(content, tmp_path / "old.pt")
    path = tmp_path / "old.safetensors"
    run_export_command(monkeypatch, tmp_path / "old.pt", path)
    assert read_metadata(path)["version"] == "1"
    expected = network(windows)[:, 0].sigmoid().detach()
    np.testing.assert_allclose(detect_samples(path, samples).probability, expected, atol=1e-4)


def test_other_file_is_not_a_checkpoint(song_path):
    with pytest.raises(InputError, match="not a checkpoint"):
        load_checkpoint(song_path.with_suffix(".lab"))


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([nn.Conv2d(1, 1, 3), nn.GELU()], "GELU layers are not supported"),
        ([nn.Conv2d(1, 1, 3, dilation=2)], "no dilation"),
        ([nn.Conv2d(1, 1, 3), nn.ReLU(), nn.BatchNorm2d(1)], "before its activation"),
        ([nn.Flatten(), nn.Linear(115 * 80, 2)], "must have 1 output"),
    ],
)
def test_unsupported_network_is_rejected(tmp_path, layers, message):
    with pytest.raises(InputError, match=message):
        export.export(tmp_path / "mine.safetensors", nn.Sequential(*layers), STAGE, name="mine")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("classifier_type", [DecisionTreeClassifier, RandomForestClassifier, ExtraTreesClassifier])
def test_classifier_matches_scikit_learn(tmp_path, song_path, classifier_type):
    examples = plain(Song.read(song_path))
    classifier = classifier_type(max_depth=3, random_state=0).fit(examples.features, examples.voice)
    path = tmp_path / "mine.safetensors"
    shallow.export(path, classifier, examples, provenance={"data": "my song"})
    expected = classifier.predict_proba(examples.features)[:, 1]
    assert np.ptp(expected) > 0.5
    np.testing.assert_allclose(detect_file(path, song_path).probability, expected, atol=1e-4)
