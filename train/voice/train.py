# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the voice network on a directory of audio and .lab files."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from train.common.errors import run
from train.voice.checkpoint import load_checkpoint
from train.voice.corpus import Corpus, load_targets
from train.voice.device import initialise_device
from train.voice.mixer import Mixer
from train.voice.network import LAYOUTS
from train.voice.options import parse_positive_float, parse_positive_integer
from train.voice.trainer import Recipe, create_model, train_network


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("directory", type=Path, help="audio files, each with a .lab file of the same name")
    add("checkpoint", type=Path, help="the file to write, for train.voice.export")
    add("--layout", choices=LAYOUTS, default="voxlime", help="widths and activations")
    add("--start", type=Path, help="a checkpoint to continue from, instead of a new network of that layout")
    add("--teacher-labels", type=Path, help="the output of train.voice.teach or train.voice.fireredvad")
    add("--emphasise", nargs="+", default=[], metavar="DIRECTORY", help="subdirectories to sample three times as often")
    add("--steps", type=parse_positive_integer, default=Recipe.steps, help="updates")
    add("--minutes", type=parse_positive_float, help="shortens the schedule to end within this time")
    add("--batch", type=parse_positive_integer, default=Recipe.batch, help="crops in a step")
    add("--windows", type=parse_positive_integer, default=Recipe.windows, help="labelled windows in a crop")
    add("--learning-rate", type=parse_positive_float, default=Recipe.learning_rate, help="at its peak")
    add("--weight-decay", type=float, default=Recipe.weight_decay, help="of the hidden layers")
    add("--masked-share", type=float, default=Recipe.masked_share, help="share of crops that get a masked copy")
    add("--budget", type=parse_positive_float, help="million multiply-adds per explanation, instead of the layout's")
    add("--seed", type=int, default=Recipe.seed, help="of the initial weights and the mixes")
    return parser.parse_args()


def main() -> None:
    options = _parse_options()
    recipe = Recipe(**{name: getattr(options, name) for name in asdict(Recipe())})
    device = initialise_device(recipe.seed)
    options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    start = load_checkpoint(options.start) if options.start else None
    corpus = Corpus(options.directory, device)
    mixer = Mixer(corpus, load_targets(corpus, options.teacher_labels), recipe.frame_count, options.emphasise)
    model = start or create_model(LAYOUTS[options.layout], mixer)
    if options.budget:
        detection_budget = model.layout.detection_budget * options.budget / model.layout.explanation_budget
        model.layout = replace(model.layout, explanation_budget=options.budget, detection_budget=detection_budget)
    model.provenance = {
        "recipe": asdict(recipe),
        "hours": corpus.count_hours(),
        "distilled": bool(options.teacher_labels),
        "emphasised": options.emphasise,
        **({"start": model.provenance} if start else {}),
    }
    train_network(model.to(device), mixer, recipe, options.checkpoint)


if __name__ == "__main__":
    run(main)
