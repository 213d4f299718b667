# SPDX-License-Identifier: GPL-3.0-or-later
"""The built-in models give the command's results."""

import csv
import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import voxlime
from conftest import write_wav
from numpy.testing import assert_allclose, assert_array_equal


def parse_csv(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("model", ["cnn", "forest"])
def test_detect_equals_the_command(clip, run_command, model):
    samples, rate, path = clip
    columns = ["time", "probability", "voice"]
    rows = parse_csv(run_command("detect", path, "--detector", model, "--threshold", 0.4))
    decisions = voxlime.detect(samples, rate, model=model, threshold=0.4)
    assert decisions.voice.any() and not decisions.voice.all()
    for name, tolerance in zip(columns, (6e-5, 1e-6, 0), strict=True):
        assert_allclose(getattr(decisions, name), [float(row[name]) for row in rows], atol=tolerance)
    assert decisions.speech.shape == decisions.voice_early.shape == (len(rows),)


def test_detect_corrects_an_inverted_channel_as_the_command_does(clip, run_command, tmp_path):
    samples, rate, _ = clip
    inverted = np.column_stack([samples[:, 1], -samples[:, 1]])
    write_wav(tmp_path / "inverted.wav", inverted, rate)
    rows = parse_csv(run_command("detect", tmp_path / "inverted.wav"))
    decisions = voxlime.detect(inverted, rate)
    assert decisions.voice.any()
    assert_allclose(decisions.probability, [float(row["probability"]) for row in rows], atol=1e-6)
    assert voxlime.explain(inverted, rate, 7.5).record == json.loads(
        run_command("explain", tmp_path / "inverted.wav", "--at", 7.5)
    )


@pytest.mark.parametrize(
    "convert",
    [
        lambda samples: samples / 32768,
        lambda samples: samples.astype(">i2"),
        lambda samples: samples.astype(np.int32) << 16,
        lambda samples: (samples.astype(np.int32) + 32768).astype(np.uint16),
        lambda samples: np.ascontiguousarray(samples.T),
        lambda samples: np.repeat(samples, 2, axis=0)[::-1].copy()[::-2],
    ],
    ids=["float64", "big-endian", "int32", "uint16", "planar", "negative-stride"],
)
def test_detect_takes_any_dtype_and_stride(clip, convert):
    samples, rate, _ = clip
    samples = samples[3 * rate : 5 * rate]
    assert_array_equal(voxlime.detect(convert(samples), rate).probability, voxlime.detect(samples, rate).probability)


def test_regions_equal_the_command(clip, run_command):
    samples, rate, path = clip
    rows = parse_csv(run_command("regions", path, "--merge-gap", 0.5))
    regions = voxlime.regions(samples, rate, merge_gap=0.5)
    assert regions and [region.type for region in regions] == [row["type"] for row in rows]
    assert_allclose(
        [region[:2] for region in regions], [(float(row["start"]), float(row["end"])) for row in rows], atol=1e-3
    )
    assert voxlime.regions(samples, rate, min_duration=60) == []


@pytest.mark.parametrize(
    "settings", [{}, {"grid": "8x5", "fill": "silence", "seed": 3}, {"kind": "temporal", "samples": 64}]
)
def test_explain_equals_the_command(clip, run_command, settings):
    samples, rate, path = clip
    options = [f"--{name}={value}" for name, value in settings.items()]
    moments = voxlime.explain(samples, rate, at=[5.0, 8.0], **settings)
    for moment, seconds in zip(moments, (5, 8), strict=True):
        assert moment.record == json.loads(run_command("explain", path, "--at", seconds, *options))
    assert moments.weights.shape == moments.standard_errors.shape == (2, *moments[0].weights.shape)


@pytest.mark.parametrize("model", ["cnn", "forest"])
def test_a_moment_has_evidence(clip, model):
    samples, rate, _ = clip
    moment = voxlime.explain(samples, rate, at=5.0, model=model)
    assert moment.weights.shape == (6, 4) and moment.voice and moment.sentence.startswith("Voice")
    assert 0 < moment.standard_errors.max() < moment.weights.max() / 2
    curves = moment.measure_faithfulness()
    assert curves.deletion[0] == pytest.approx(moment.probability, abs=1e-4)
    assert curves.areas["deletion"] < curves.areas["random_deletion"]
    assert curves.areas["insertion"] > curves.areas["random_insertion"]


def test_the_parts_of_a_moment_sum_to_its_window(clip):
    samples, rate, _ = clip
    moment = voxlime.explain(samples.T, rate, at=5.0)
    parts = [moment.to_audio(part) for part in ("supporting", "opposing", "rest")]
    first, end = (round(seconds * rate) for seconds in moment.time_edges[[0, -1]])
    assert np.abs(parts[0]).max() > 1e-3
    assert_allclose(sum(parts), samples[first:end].T / 32768, atol=1e-5)


def test_read_log_equals_a_pass(clip, run_command, tmp_path):
    samples, rate, path = clip
    run_command("analyze", path, "-o", tmp_path, "--explain-every", 16)
    (log_path,) = tmp_path.glob("*.jsonl")
    log, moments = voxlime.read_log(log_path), voxlime.explain(samples, rate, explain_every=16)
    assert log.is_complete and log.header["rate"] == rate and len(moments) == 4
    assert_allclose(log.explanations.weights, moments.weights, atol=2e-6)
    assert_allclose(log.decisions.probability, voxlime.detect(samples, rate).probability, atol=1e-6)
    assert_allclose(moments[2].standard_errors, voxlime.explain(samples, rate, moments.time[2]).standard_errors)
    supporting, whole = (log.explanations.mask_audio(samples[:, 0], rate, part) for part in ("supporting", "all"))
    assert_allclose(whole, samples[:, 0] / 32768, atol=1e-5)
    assert 0 < supporting.std() < whole.std() and any(moment.names_area for moment in log.explanations)
    with pytest.raises(ValueError, match="from a log has no audio"):
        log.explanations[0].to_audio()
    log_path.write_bytes(log_path.read_bytes()[:-20])
    assert not voxlime.read_log(log_path).is_complete
    with pytest.raises(ValueError, match=r"clip\.wav: not a log"):
        voxlime.read_log(path)
    with pytest.raises(FileNotFoundError):
        voxlime.read_log(tmp_path / "absent.jsonl")


def test_features_and_tags_equal_the_command(clip, run_command):
    samples, rate, path = clip
    (row,) = parse_csv(run_command("features", "--extended", path))
    features = voxlime.features(samples, rate, extended=True, chords=True)
    assert ["file", *features.names] == list(row) and features.chords
    assert_allclose(features.values, [float(row[name]) for name in features.names], rtol=1e-7)
    assert voxlime.features(samples, rate, only=["BPM"]).to_dict() == {"BPM": features["BPM"]}
    expected = json.loads(run_command("tag", "--json", path))
    del expected["file"]
    assert voxlime.tag(samples, rate) == expected
    genre = expected["groups"][0]["tags"][0]
    assert genre["base"] + voxlime.Tagger().compute_shap(features.values, 0).sum() == pytest.approx(
        genre["margin"], abs=1e-3
    )


def test_threads_share_a_model(clip):
    samples, rate, _ = clip
    with ThreadPoolExecutor(4) as executor:
        moments = list(executor.map(lambda seed: voxlime.explain(samples, rate, 5.0, seed=seed % 2), range(8)))
    assert moments[0].record != moments[1].record
    assert [moment.record for moment in moments] == [moments[0].record, moments[1].record] * 4


def test_ctrl_c_cancels_a_pass_while_the_gil_is_released(clip):
    samples, rate, _ = clip
    fractions = []

    def interrupt(fraction):
        fractions.append(fraction)
        if fraction > 0:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        voxlime.explain(np.tile(samples[:, 0], 20), rate, explain_every=1, samples=8192, progress=interrupt)
    assert 0 < fractions[-1] < 0.5


@pytest.mark.parametrize(
    ("call", "error_type", "message"),
    [
        (lambda x: voxlime.detect(x, 100), ValueError, "rate must be an integer from 8000 to 384000, got 100"),
        (lambda x: voxlime.detect(x[:0], 8000), ValueError, "audio must be non-empty"),
        (lambda x: voxlime.detect(x.reshape(100, 80), 8000), ValueError, r"got shape \(100, 80\)"),
        (lambda x: voxlime.detect("song.wav", 8000), TypeError, "audio must be an array"),
        (lambda x: voxlime.detect(x.astype(np.int64) + 100, 8000), ValueError, "audio is int64"),
        (lambda x: voxlime.detect(x, 8000, threshold=2), ValueError, "threshold must be a number from 0 to 1, got 2"),
        (lambda x: voxlime.detect(x, 8000, model="absent"), FileNotFoundError, "absent"),
        (lambda x: voxlime.explain(x, 8000, [0, 9]), ValueError, "duration of 1.00 s, got 9"),
        (lambda x: voxlime.explain(x, 8000, np.nan), ValueError, "got nan"),
        (lambda x: voxlime.explain(x, 8000, 0, fill="zero"), ValueError, "fill must be one of .*window-mean"),
        (lambda x: voxlime.explain(x, 8000, 0, grid=(200, 1)), ValueError, "grid"),
        (lambda x: voxlime.explain(x, 8000, 0, sead=1), TypeError, "'sead'"),
        (lambda x: voxlime.features(x, 8000, only=["Tempo?"]), ValueError, "is not a feature"),
        (lambda x: voxlime.tag(x + 0.1, 8000), ValueError, "3 s"),
    ],
)
def test_bad_input_names_its_cause(call, error_type, message):
    with pytest.raises(error_type, match=message):
        call(np.zeros(8000))


def test_the_installed_package_needs_only_the_c_library():
    directory = Path(voxlime.__file__).parent
    output = subprocess.run(["ldd", directory / "_core.abi3.so"], check=True, capture_output=True, text=True).stdout
    libraries = dict(line.split()[:3:2] for line in output.splitlines() if "=>" in line)
    assert Path(libraries.pop("libsamplerate.so.0")).is_relative_to(directory)
    assert set(libraries) <= {"libc.so.6", "libm.so.6"}
