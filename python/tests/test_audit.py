# SPDX-License-Identifier: GPL-3.0-or-later
import json
import shutil

import numpy as np
import pytest
import voxlime

SETTINGS = {"moments": 2, "cases": 2, "samples": 64}


def test_audit_equals_the_command(clip, run_command, tmp_path):
    samples, rate, path = clip
    song = shutil.copy(path, tmp_path)
    (tmp_path / "clip.lab").write_text("0 2 sing\n2 8 nosing\n")
    options = [f"--{name}={value}" for name, value in SETTINGS.items()]
    expected = run_command("audit", song, "-o", tmp_path / "command.html", "--versus", "tree", "--json", *options)
    audit = voxlime.audit([(song, samples, rate, tmp_path / "clip.lab")], versus="tree", **SETTINGS)
    audit.save(tmp_path / "python.html")
    assert audit.results == json.loads(expected) and audit.results["misses"] and audit.results["false_positives"]
    assert (tmp_path / "python.html").read_bytes() == (tmp_path / "command.html").read_bytes()


def test_errors_are_runs_ordered_by_confidence(rng):
    levels = np.repeat([0.01, 0.1, 0.01, 0.3, 0.01, 0.01], 2 * 22050)

    def predict_from_level(windows):
        return 1 / (1 + np.exp(windows[:, 50:65].mean(axis=(1, 2)) * -1 + quiet_level + 1.2))

    audio = rng.normal(0, levels)
    quiet_level = voxlime.front_end.compute_log_mel(audio[:22050]).mean()
    model = voxlime.Model.from_detector(predict_from_level)
    results = voxlime.audit([voxlime.Track("noise", audio, 22050, [(9, 11)])], model=model, **SETTINGS).results
    spans = [(case["start"], case["end"]) for case in results["false_positives"] + results["misses"]]
    assert np.array(spans) == pytest.approx(np.array([(6, 8), (2, 4), (9, 11)]), abs=0.2)
    assert results["detectors"][0]["recall"] == 0 and results["agreement"] is None
    assert all(case["explanations"][0]["voice"] for case in results["moments"])


@pytest.mark.parametrize(
    ("predict", "error_type", "message"),
    [
        (lambda _: 1 / 0, ZeroDivisionError, "division"),
        (lambda batch: np.full(len(batch), 2), ValueError, "probabilities"),
    ],
)
def test_a_failing_detector_raises_its_own_error(clip, predict, error_type, message):
    samples, rate, _ = clip
    model = voxlime.Model.from_detector(predict)
    for call in (
        lambda: voxlime.detect(samples, rate, model=model, threads=2),
        lambda: voxlime.explain(samples, rate, 1, model=model),
    ):
        with pytest.raises(error_type, match=message):
            call()


def test_bad_labels_name_their_cause(clip, tmp_path):
    samples, rate, _ = clip
    (tmp_path / "bad.lab").write_text("0 1 sing\nhello\n")
    for labels, message in (([(3, 2)], "ascending"), (tmp_path / "bad.lab", r"bad\.lab: line 2")):
        with pytest.raises(ValueError, match=message):
            voxlime.audit([("clip", samples, rate, labels)])
