# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures, through the C extractor and tagger, how stable the tags are and how often non-music gets a headline."""

import numpy as np
import soundfile

from train.common.audio import audio_files, read_mono
from train.common.errors import run
from train.common.markdown import heading, row
from train.tags.corpus import EXCERPT_POSITIONS, Corpus
from train.tags.excerpts import EXCERPT_SECONDS, Excerpt
from train.tags.feature_cache import FeatureCache, synthesize_non_music
from train.tags.scores import compute_correlations
from train.tags.tagger import Tagger

SYNTHETIC_SEEDS = range(1000, 1024)  # Training uses seeds from 0.
SPEECH_CLIPS_PER_EXCERPT, SPEECH_EXCERPT_COUNT = 6, 12


def print_stability(corpus: Corpus, cache: FeatureCache, taggers: dict[str, Tagger]) -> None:
    excerpts, songs = [], []
    for path in audio_files(corpus.paths.data / "jamendo" / "valid"):
        duration = soundfile.info(path).duration
        starts = [max(int(position * duration - EXCERPT_SECONDS / 2), 0) for position in EXCERPT_POSITIONS]
        excerpts += [Excerpt("jamendo", (path,), path.stem, start) for start in starts]
        songs += [cache.get_features(f"{path.name} whole", read_mono, path)] * len(starts)
    originals = np.array([cache.get_features(f"{excerpt.key} full", excerpt.read_samples) for excerpt in excerpts])
    heading(
        f"{len(excerpts)} excerpts and their songs", "Correlation", "Mean difference", "Same top tag", "In top three"
    )
    for group, tagger in taggers.items():
        first, second = tagger.get_field("probability", originals), tagger.get_field("probability", np.array(songs))
        rank = (first > np.take_along_axis(first, second.argmax(axis=1)[:, None], axis=1)).sum(axis=1)
        measures = (compute_correlations(first, second), np.abs(first - second), rank == 0, rank < 3)
        row(group, *(float(np.mean(measure)) for measure in measures))


def print_false_headlines(corpus: Corpus, cache: FeatureCache, taggers: dict[str, Tagger]) -> None:
    clips = [path for path in audio_files(corpus.paths.data / "speech-debian") if "-nl" in path.parent.name]
    speech = [
        Excerpt("speech-debian", tuple(clips[start : start + SPEECH_CLIPS_PER_EXCERPT]), "")
        for start in np.linspace(0, len(clips) - SPEECH_CLIPS_PER_EXCERPT, SPEECH_EXCERPT_COUNT, dtype=int)
    ]
    synthetic = np.array(
        [cache.get_features(f"synthetic {seed}", synthesize_non_music, seed) for seed in SYNTHETIC_SEEDS]
    )
    heading("Input", "Count", *(f"With a {group} headline" for group in taggers))
    for name, features in (("Dutch speech", cache.get_originals(speech)), ("Noise and tones", synthetic)):
        counts = [tagger.get_field("headline", features).any(axis=1).sum() for tagger in taggers.values()]
        row(name, str(len(features)), *map(str, counts))


def main() -> None:
    corpus = Corpus(__doc__, "the directory with the models")
    cache = FeatureCache(corpus.paths.cache)
    taggers = {group: Tagger(corpus.paths.output / f"{group}.safetensors") for group in ("genre", "mood")}
    print_stability(corpus, cache, taggers)
    print_false_headlines(corpus, cache, taggers)


if __name__ == "__main__":
    run(main)
