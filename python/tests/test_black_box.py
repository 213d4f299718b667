# SPDX-License-Identifier: GPL-3.0-or-later
"""explain_model and explain_waveform, on models whose true explanation is known."""

import numpy as np
import pytest
import voxlime
from numpy.testing import assert_allclose, assert_array_equal

RATE = 16000
SECONDS = np.arange(RATE) / RATE


def predict_block_means(batch):
    """Class c is the mean of block c of a 6 x 4 grid on 60 x 20 features."""
    return batch.reshape(-1, 6, 10, 4, 5).mean(axis=(2, 4)).reshape(-1, 24)


def measure_tones(batch):
    """The amplitudes of a 300 Hz and a 3000 Hz sine."""
    return 2 * batch @ np.sin(2 * np.pi * np.outer(SECONDS, [300, 3000])) / RATE


@pytest.fixture
def features(rng):
    return rng.normal(1, 0.1, (60, 20))


@pytest.fixture
def tones():
    return {
        "low": 0.5 * np.sin(2 * np.pi * 300 * SECONDS),
        "high": 0.25 * np.sin(2 * np.pi * 3000 * SECONDS) * (SECONDS >= 0.5),
    }


def test_all_classes_come_from_one_set_of_bounded_batches(features):
    batches = []

    def predict(batch):
        batches.append(batch)
        return predict_block_means(batch)

    results = voxlime.explain_model(features, predict, target="all", fill=0, batch_size=100)
    assert sum(map(len, batches)) == 1025 and max(map(len, batches)) == 100
    assert_array_equal(batches[0][0], features.astype(np.float32))
    assert results.weights.shape == (24, 6, 4)
    assert_allclose(results.weights.reshape(24, 24), np.diag(results.probability), atol=0.01)
    single = voxlime.explain_model(features, predict, grid=(6, 4), target=2, fill=0)
    assert_array_equal(single.weights, results[2].weights)
    assert single.supporting[0] == single.target == 2
    assert voxlime.explain_model(features, predict).target == results.probability.argmax()


@pytest.mark.parametrize(
    ("fill", "get_value"),
    [
        ("window-mean", np.mean),
        ("window-minimum", np.min),
        ("silence", lambda _: np.log(1e-7)),
        (np.full(20, 3), lambda _: 3),
    ],
)
def test_a_masked_block_takes_the_fill(features, fill, get_value):
    features[:7] += 2
    result = voxlime.explain_model(
        features.T.copy().T, lambda batch: batch[:, 0, 0], grid=([0, 7, 60], 1), fill=fill, samples=65536
    )
    assert_allclose(result.weights, [[features[0, 0] - get_value(features)], [0]], rtol=1e-2, atol=1e-2)
    assert_array_equal(result.standard_errors, 0)  # All four masks were scored.


@pytest.mark.parametrize(("sampler", "max_ratio"), [("coin", 1.2), ("uniform", 1.2), ("coded", 2.5)])
def test_standard_errors_predict_the_spread_over_seeds(features, rng, sampler, max_ratio):
    coefficients = rng.normal(0, 1, (24, 3))

    def predict(batch):
        return np.tanh((predict_block_means(batch) - 0.5) @ coefficients).sum(axis=1)

    results = [
        voxlime.explain_model(features, predict, fill=0, sampler=sampler, seed=seed, samples=512, batch_size=512)
        for seed in range(24)
    ]
    spread = np.sqrt(np.var([result.weights for result in results], axis=0, ddof=1).mean())
    estimate = np.sqrt(np.mean([result.standard_errors**2 for result in results]))
    assert 0.8 < estimate / spread < max_ratio


def test_forward_selection_keeps_top_components(features):
    result = voxlime.explain_model(
        features, lambda batch: predict_block_means(batch) @ np.arange(24.0) ** 3, fill=0, selection="forward", top=2
    )
    assert np.flatnonzero(result.weights).tolist() == np.flatnonzero(result.standard_errors).tolist() == [22, 23]


def test_segments_are_components(features):
    segments = np.where(np.add.outer(np.arange(60), np.arange(20)) % 3, -5, 70)
    result = voxlime.explain_model(features, lambda batch: batch[:, 0, :2], segments=segments, fill=0, target=0)
    assert result.component_names == ["-5", "70"]
    assert_allclose(result.weights, [0, features[0, 0]], atol=0.02)


def test_curves_of_a_model_that_reads_one_block(features):
    result = voxlime.explain_model(features, predict_block_means, target=5, fill=0)
    curves = result.measure_faithfulness()
    assert_allclose(curves.fractions, np.arange(25) / 24, rtol=1e-6)
    assert_allclose(curves.deletion, result.probability * (curves.fractions == 0), atol=1e-6)
    assert_allclose(curves.insertion, result.probability * (curves.fractions > 0), atol=1e-6)
    assert_allclose(curves.random_deletion, result.probability * (1 - curves.fractions), atol=0.13)
    assert curves.areas["random_insertion"] == pytest.approx(0.5, abs=0.07)


def test_waveform_blocks_locate_a_tone(tones):
    mixture = sum(tones.values())
    low, high = voxlime.explain_waveform(mixture, RATE, measure_tones, grid=(2, [0, 1000, 8000]), target=[0, 1])
    assert_allclose(low.weights, [[0.25, 0], [0.25, 0]], atol=0.01)
    assert_allclose(high.weights, [[0, 0], [0, 0.125]], atol=0.01)
    assert_allclose(low.to_audio("all"), mixture, atol=1e-5)
    assert_allclose(low.to_audio("supporting") + low.to_audio("opposing") + low.to_audio("rest"), mixture, atol=1e-5)
    high = voxlime.explain_waveform(mixture, RATE, measure_tones, target=1, top=3)
    assert high.weights.shape == (6, 4)
    assert_allclose(high.to_audio()[9000:15000], tones["high"][9000:15000], atol=0.01)


def test_sound_outside_the_grid_is_never_masked(tones):
    result = voxlime.explain_waveform(
        sum(tones.values()), RATE, measure_tones, grid=([0.25, 0.75], [100, 1000]), target=0
    )
    assert_allclose(result.measure_faithfulness().deletion, [0.5, 0.25], atol=0.02)


def test_a_waveform_fill_keeps_the_mean_level(rng):
    noise = rng.normal(0, 0.1, RATE)
    silent, filled = (
        voxlime.explain_waveform(noise, RATE, lambda batch: batch.std(axis=1), grid=(1, 1), fill=fill, samples=65536)
        for fill in ("silence", "window-mean")
    )
    assert silent.intercept == pytest.approx(0, abs=0.01) and 0.05 < filled.intercept < 0.1


def test_stems_are_components(tones):
    mixture = sum(tones.values())
    result = voxlime.explain_waveform(mixture, RATE, measure_tones, stems=tones, time_blocks=2, target=1, top=1)
    assert_allclose(result.weights, [[0, 0], [0, 0.125]], atol=0.005)
    assert_allclose(result.to_audio(), tones["high"], atol=1e-6)
    partial = voxlime.explain_waveform(mixture, RATE, measure_tones, stems=[tones["high"]], target=0)
    assert partial.intercept == pytest.approx(0.5, abs=1e-4)


def test_features_need_their_audio_to_be_heard(features, tones):
    result = voxlime.explain_model(
        features, lambda batch: batch[:, :, :5].mean(axis=(1, 2)), grid=(1, 4), fill=0, top=1
    )
    assert_allclose(result.to_audio(audio=sum(tones.values()), rate=RATE)[999:-999], tones["low"][999:-999], atol=0.02)
    with pytest.raises(ValueError, match="audio=samples"):
        result.to_audio()


def test_results_plot_and_display(clip, features, tones):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    samples, rate, _ = clip
    mixture = sum(tones.values())
    results = [
        voxlime.explain(samples, rate, 5.0),
        voxlime.explain_model(features, predict_block_means),
        voxlime.explain_model(features, predict_block_means, segments=features > 1),
        voxlime.explain_waveform(mixture, RATE, measure_tones, samples=64),
        voxlime.explain_waveform(mixture, RATE, measure_tones, stems={"<b>": mixture}),
    ]
    for result in results:
        figure = result.plot()
        figure.canvas.draw()
        assert figure.axes[1].get_ylabel() == "Weight"
        assert result._repr_html_().count("±") == result.weights.size and "<b>" not in result._repr_html_()
    assert len(voxlime.explain_model(features, predict_block_means, target=[0, 1, 2]).plot().axes) == 6
    assert [len(axes.lines) for axes in results[1].measure_faithfulness().plot().axes] == [2, 2]
    pyplot.close("all")


def test_progress_is_shown_on_request(features, capsys):
    voxlime.explain_model(features, predict_block_means)
    assert capsys.readouterr().err == ""
    voxlime.explain_model(features, predict_block_means, progress=True)
    assert "voxlime:  50%" in capsys.readouterr().err


@pytest.mark.parametrize("error_type", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_in_predict_propagates(features, error_type):
    def predict(batch):
        if len(batch) > 1:
            raise error_type
        return [0]

    with pytest.raises(error_type):
        voxlime.explain_model(features, predict)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predict": lambda batch: np.full(len(batch), np.nan)}, "NaN"),
        ({"predict": lambda batch: batch}, r"must return shape \(1, classes\).*got \(1, 60, 20\)"),
        ({"predict": lambda batch: np.zeros((1, 2))}, r"must return shape \(32, 2\)"),
        ({"features": np.zeros(5)}, r"\(frames, bands\), got \(5,\)"),
        ({"features": np.full((60, 20), np.inf), "fill": 0}, "features holds a value that is not finite"),
        ({"target": 24}, "target must be an integer from 0 to 23, got 24"),
        ({"grid": (6, 21)}, "20 bands"),
        ({"grid": 6}, "grid must be"),
        ({"fill": np.zeros(7)}, "fill must broadcast"),
        ({"fill": "training-mean"}, "each band's mean"),
        ({"segments": np.arange(1200).reshape(60, 20)}, "from 1 to 512, got 1200"),
        ({"samples": 1}, "samples must be an integer from 32"),
    ],
)
def test_bad_input_names_its_cause(features, arguments, message):
    with pytest.raises(ValueError, match=message):
        voxlime.explain_model(**{"features": features, "predict": predict_block_means} | arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"grid": ([0, 2], 4)}, "from 0 to 1 s, got 2"),
        ({"grid": (1, [500, 100])}, "must ascend"),
        ({"stems": [[0.0]]}, "16000 frames"),
    ],
)
def test_bad_waveform_components_name_their_cause(tones, arguments, message):
    with pytest.raises(ValueError, match=message):
        voxlime.explain_waveform(tones["low"], RATE, measure_tones, **arguments)
