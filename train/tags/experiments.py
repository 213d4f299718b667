# SPDX-License-Identifier: GPL-3.0-or-later
"""Repeats the experiments of Lyberatos et al. on their tables, then tries to beat them. Prints Markdown tables."""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np

from train.common import plots
from train.common.errors import run
from train.common.markdown import heading, row
from train.tags import distil, paper, tables
from train.tags.scores import compute_score, split_folds
from train.tags.tables import FEATURE_COUNT, FIRST_HARMONIC, FIRST_SIGNAL, Table

type Split = tuple[Table, Table]

KINDS = {
    "signal": range(FIRST_SIGNAL, FEATURE_COUNT),
    "mid-level": range(FIRST_HARMONIC),
    "harmonic": range(FIRST_HARMONIC, FIRST_SIGNAL),
}
EVERYTHING = list(range(FEATURE_COUNT))


def get_columns_without_length(table: Table) -> list[int]:
    return [column for column in EVERYTHING if table.columns[column] != "Length"]


def score_paper_trees(splits: list[Split], columns: list[int]) -> float:
    return float(
        np.mean([compute_score(test, paper.fit(train, columns).predict(test.features)) for train, test in splits])
    )


def run_ablation(random: Split, disjoint: Split, mood_folds: list[Split], images: Path) -> None:
    fair = get_columns_without_length(random[0])
    heading("Features", "Paper's split", "Without Length", "Artist-disjoint", "Without Length", "Mood ROC-AUC")
    genre, mood = {}, {}
    for kinds in (kinds for count in (3, 2, 1) for kinds in combinations(KINDS, count)):
        name = " + ".join(kinds)
        columns = sorted(column for kind in kinds for column in KINDS[kind])
        choices = (columns, [column for column in columns if column in fair])
        scores = [score_paper_trees([split], chosen) for split in (random, disjoint) for chosen in choices]
        genre[name], mood[name] = scores[0], score_paper_trees(mood_folds, columns)
        row(name, *scores, mood[name])
    panels = {"Genre: accuracy on the paper's split": genre, "Mood: ROC-AUC (chance is 0.5)": mood}
    plots.bars(panels, images / "tagging-ablation.png", origin={"Mood: ROC-AUC (chance is 0.5)": 0.5})


def plot_importances(genre: Split, mood: Split, images: Path) -> None:
    panels: dict[str, dict[str, float]] = {}
    swarms = {}
    for name, (train, test), tag in (("Genre", genre, "disco"), ("Mood", mood, "trailer")):
        model = paper.fit(train, EVERYTHING)
        shap = model.compute_shap_values(test)
        measures = {
            "split count": model.count_splits(),
            "permutation": model.compute_permutation_losses(train),
            "mean |SHAP|": np.abs(shap).mean(axis=(0, 1)),
        }
        panels |= {f"{name}: {key}": dict(zip(train.columns, values, strict=True)) for key, values in measures.items()}
        swarms[tag] = (train.columns, test.features, shap[:, train.tags.index(tag)])
    plots.bars(panels, images / "tagging-importance.png", rows=2)
    plots.swarms(swarms, images / "tagging-shap.png")


def score_distillation(name: str, split: Split, inner: list[Split], columns: list[int]) -> list[float]:
    """Chooses hyperparameters on `inner`, which splits the training part, and scores them once on the test part."""
    train, test = split
    hyperparameters = distil.choose_hyperparameters(
        inner, [columns, [column for column in columns if column not in KINDS["harmonic"]]]
    )
    scores = [
        score_paper_trees([split], columns),
        compute_score(test, distil.Teacher(train, hyperparameters).predict(test.features)),
        compute_score(test, distil.fit(train, hyperparameters).inplace_predict(test.features)),
    ]
    row(name, *scores, f"{len(hyperparameters.columns)} columns, decay {hyperparameters.decay}")
    return scores


def compare_distillation(disjoint: Split, mood_folds: list[Split]) -> None:
    heading("Test part", "Paper's trees", "Network", "Our trees", "Chosen")
    score_distillation(
        "Genre, artist-disjoint", disjoint, list(split_folds(disjoint[0], 2)), get_columns_without_length(disjoint[0])
    )
    scores = [
        score_distillation(f"Mood, fold {number}", split, list(split_folds(split[0], 3)), EVERYTHING)
        for number, split in enumerate(mood_folds, 1)
    ]
    row("Mood, mean", *np.mean(scores, axis=0), "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the directory with the authors' tables")
    parser.add_argument("images", type=Path, help="where to write the figures")
    arguments = parser.parse_args()
    genres, in_test = tables.read_genre_table(arguments.tables), tables.read_paper_test_mask(arguments.tables)
    random = genres.select_rows(~in_test), genres.select_rows(in_test)
    disjoint = (
        genres.select_rows(np.isin(genres.groups, ["train", "valid"])),
        genres.select_rows(genres.groups == "test"),
    )
    mood_folds = list(split_folds(tables.read_mood_table(arguments.tables), 5))
    run_ablation(random, disjoint, mood_folds, arguments.images)
    plot_importances(random, mood_folds[0], arguments.images)
    compare_distillation(disjoint, mood_folds)


if __name__ == "__main__":
    run(main)
