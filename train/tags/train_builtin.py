# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains the built-in genre and mood models, and prints their cross-validated scores.

A small network is fitted to the targets, and boosted trees to the network's margins on many more rows. Trees that are
fitted to the noisy targets directly score lower.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import xgboost
from scipy.optimize import brentq
from scipy.special import expit, log_softmax, logit, softmax
from torch.nn import functional

from train.common.errors import run
from train.common.markdown import heading, row
from train.common.model_file import write_model
from train.common.trees import Tensors, from_xgboost
from train.tags import accuracy, compare, distil, export, targets
from train.tags.corpus import GTZAN_RATE, Corpus, is_held_out
from train.tags.dataset import FOLD_COUNT, GTZAN_PARTS, Dataset, get_fold
from train.tags.excerpts import list_excerpts
from train.tags.mlp import Loss, fit_network
from train.tags.tables import TOTAL_FEATURE_COUNT
from train.tags.targets import GENRE_SHARES, GENRES, MOOD_PRIOR, MOOD_SOURCES

FIXTURE = Path("tests/data/tagger-xgboost.safetensors")
PROVENANCE = (
    "Trained on audio model-labelled by musicnn (Pons and Serra; ISC), and on the labels of GTZAN, 4Q, IRMAS, "
    "Soundtracks and MTG-Jamendo (CC BY-NC-SA 4.0); see docs/tagging.md"
)
MIN_HEADLINE_PROBABILITY = {"genre": 0.3, "mood": 0.5}
BOOSTING_ROUNDS = {"genre": 110, "mood": 40}
LEARNING_RATES = {"genre": 0.3, "mood": 0.35}
DISTILLATION_ROWS = {"genre": 14000, "mood": 5000}
NETWORK_ROWS, HIDDEN_UNITS, WEIGHT_DECAY = 20000, 96, 0.004
GTZAN_TABLE_WEIGHT, NON_MUSIC_SHARE = 0.15, 0.04
INPUT_NOISE, DISTILLATION_STEP = 0.2, 0.25
MIN_GENRE_PROBABILITY = 0.005  # The trees spend no splits on differences below this.
JAMENDO_MARGIN_WEIGHT, AUDIO_MARGIN_WEIGHT = 0.5, 0.85


@dataclass(frozen=True)
class Examples:
    inputs: np.ndarray
    targets: np.ndarray


@dataclass(frozen=True)
class Ensemble:
    """Boosted trees whose features are `columns` of the extractor's."""

    booster: xgboost.Booster
    columns: list[int]

    def predict_margins(self, features: np.ndarray) -> np.ndarray:
        return self.booster.inplace_predict(features[:, self.columns])

    def export_tensors(self, name: str) -> Tensors:
        tensors = from_xgboost([self.booster], name)
        tensors[f"{name}.features"] = np.array([*self.columns, -1], np.int32)[tensors[f"{name}.features"]]
        return tensors


def balance_genres(distributions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Returns row weights that sum to 1, under which the mean of `distributions` approaches GENRE_SHARES."""
    for _ in range(12):
        weights = weights * np.exp(distributions @ np.log(GENRE_SHARES / (weights @ distributions)))
        weights /= weights.sum()
    return weights


class Trainer:
    """Trains on all folds but `held_out_fold`."""

    def __init__(self, dataset: Dataset, held_out_fold: int | None = None) -> None:
        self.dataset, self.held_out_fold = dataset, held_out_fold
        self.random = np.random.default_rng(0)
        self.is_training = dataset.folds != held_out_fold
        self.inputs, self.rates = dataset.inputs[self.is_training], dataset.rates[self.is_training]
        _, artist_indices, counts = np.unique(
            dataset.artists[self.is_training], return_inverse=True, return_counts=True
        )
        self.weights = counts[artist_indices] ** -0.3  # One artist's excerpts are correlated.
        self.non_music = dataset.transform(
            dataset.non_music[np.arange(len(dataset.non_music)) // 4 % FOLD_COUNT != held_out_fold]
        )

    def draw_rows(self, inputs: np.ndarray, rates: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns NETWORK_ROWS augmented inputs, and the index of each one's source row."""
        rows = self.random.choice(len(inputs), NETWORK_ROWS, p=weights / weights.sum())
        noise = self.random.normal(0, INPUT_NOISE, (len(rows), inputs.shape[1]))
        return self.dataset.augment(inputs[rows], rates[rows], self.random) + noise, rows

    def draw_neighbours(self, inputs: np.ndarray, count: int) -> np.ndarray:
        rows, first, second = self.random.choice(inputs, (3, count))
        return rows + DISTILLATION_STEP * (first - second)

    def add_non_music(self, examples: Examples, target: np.ndarray) -> Examples:
        """Speech, noise and tones get a `target` that is too near the priors for a headline."""
        count = int(NON_MUSIC_SHARE * len(examples.inputs))
        inputs = self.random.choice(self.non_music, count) + self.random.normal(
            0, INPUT_NOISE, (count, self.inputs.shape[1])
        )
        return Examples(
            np.vstack([examples.inputs, inputs]), np.vstack([examples.targets, np.tile(target, (count, 1))])
        )

    def fit_genre_network(self) -> tuple[torch.nn.Sequential, np.ndarray]:
        """Returns the network and its training inputs."""
        dataset = self.dataset
        distributions = targets.compute_genre_targets(dataset.teacher, dataset.real)[self.is_training]
        has_label = dataset.real.get_allowed_genres().any(axis=1) | np.isfinite(dataset.teacher["msd:rock"])
        table = dataset.corpus.genres
        if self.held_out_fold is not None:
            table = table.select_rows(~np.isin(table.groups, [GTZAN_PARTS[self.held_out_fold], "none"]))
        donor_odds = targets.normalize_rows(distributions.T**2)
        donors = [self.random.choice(len(self.inputs), p=donor_odds[genre]) for genre in table.labels.argmax(axis=1)]
        inputs = np.vstack([self.inputs, dataset.impute_extended(table.features, self.inputs[donors])])
        table_targets = np.pad(table.labels, ((0, 0), (0, 1)))
        table_targets[table_targets[:, GENRES.index("metal")] == 1, GENRES.index("rock")] = 0.5
        distributions = np.vstack([distributions, targets.normalize_rows(table_targets)])
        weights = balance_genres(
            distributions, np.append(self.weights * has_label[self.is_training], [GTZAN_TABLE_WEIGHT] * len(donors))
        )
        inputs, rows = self.draw_rows(inputs, np.append(self.rates, [GTZAN_RATE] * len(donors)), weights)
        examples = self.add_non_music(Examples(inputs, distributions[rows]), GENRE_SHARES)
        return fit_examples(examples, functional.cross_entropy), inputs

    def label_genres(self) -> Examples:
        network, inputs = self.fit_genre_network()
        inputs = self.draw_neighbours(inputs, DISTILLATION_ROWS["genre"])
        margins = np.logaddexp(log_softmax(apply_network(network, inputs), axis=1), np.log(MIN_GENRE_PROBABILITY))
        log_shares = np.log(GENRE_SHARES)
        return self.add_non_music(
            Examples(inputs, margins - margins.mean(axis=1, keepdims=True)), log_shares - log_shares.mean()
        )

    def label_moods(self) -> Examples:
        """Adds the margins of a network on the MTG-Jamendo table and, for MOOD_SOURCES, of one on the excerpts."""
        dataset, table = self.dataset, self.dataset.corpus.moods
        table = table.select_rows(np.array([get_fold(artist) for artist in table.groups]) != self.held_out_fold)
        probabilities = targets.compute_mood_targets(dataset.teacher, dataset.real)[self.is_training]
        is_labelled = np.isfinite(probabilities).any(axis=1)
        inputs, rows = self.draw_rows(self.inputs, self.rates, self.weights * is_labelled)
        network = fit_examples(Examples(inputs, probabilities[rows]), compute_masked_loss)

        songs = dataset.impute_extended(table.features, self.random.choice(self.inputs, len(table.features)))
        inputs = self.draw_neighbours(np.vstack([inputs[: 2 * len(songs)], songs]), DISTILLATION_ROWS["mood"])
        table_network = distil.Teacher(table, distil.Hyperparameters(dataset.paper_columns))
        features = np.zeros((len(inputs), table.features.shape[1]))
        features[:, dataset.paper_columns] = dataset.transformer.inverse_transform(inputs)[
            :, : len(dataset.paper_columns)
        ]
        margins = JAMENDO_MARGIN_WEIGHT * logit(table_network.predict(features))
        margins[:, [table.tags.index(mood) for mood in MOOD_SOURCES]] += AUDIO_MARGIN_WEIGHT * apply_network(
            network, inputs
        )
        margins += [find_offset(column) for column in margins.T]
        return self.add_non_music(Examples(inputs, margins), np.full(len(table.tags), logit(MOOD_PRIOR / 2)))

    def fit_trees(self, group: str, examples: Examples, columns: list[int]) -> Ensemble:
        """`columns` is a prefix of the data set's."""
        features = self.dataset.transformer.inverse_transform(examples.inputs)[:, : len(columns)]
        settings = {"max_depth": 4, "eta": LEARNING_RATES[group], "max_bin": 48, "min_child_weight": 8, "nthread": 1}
        data = xgboost.DMatrix(features, examples.targets)
        return Ensemble(xgboost.train(settings, data, BOOSTING_ROUNDS[group]), columns)


def find_offset(margins: np.ndarray) -> float:
    """Returns the offset that makes the mean probability MOOD_PRIOR."""
    return brentq(lambda offset: expit(margins + offset).mean() - MOOD_PRIOR, -20, 20)


def compute_masked_loss(margins: torch.Tensor, probabilities: torch.Tensor) -> torch.Tensor:
    losses = functional.binary_cross_entropy_with_logits(margins, probabilities.nan_to_num(), reduction="none")
    return (losses * probabilities.isfinite()).sum() / len(margins) / 4


def fit_examples(examples: Examples, loss: Loss) -> torch.nn.Sequential:
    inputs = torch.tensor(examples.inputs, dtype=torch.float32)
    return fit_network(inputs, examples.targets, np.ones(len(inputs)), loss, WEIGHT_DECAY, HIDDEN_UNITS)


def apply_network(network: torch.nn.Sequential, inputs: np.ndarray) -> np.ndarray:
    return network(torch.tensor(inputs, dtype=torch.float32)).numpy()


def describe_genres(dataset: Dataset, probabilities: np.ndarray) -> list[dict[str, object]]:
    tags = []
    for column, genre in enumerate(GENRES):
        positives, negatives = accuracy.get_genre_labels(dataset, genre)
        rows = (positives | negatives) & (dataset.folds >= 0)
        # GTZAN names no artists within a part of its split.
        units = np.where(
            dataset.real.set_names == "gtzan", [excerpt.key for excerpt in dataset.excerpts], dataset.artists
        )
        tags.append(
            export.describe_tag(genre, GENRE_SHARES[column], positives[rows], probabilities[rows, column], units[rows])
        )
    return tags


def describe_moods(
    dataset: Dataset, probabilities: np.ndarray, table_probabilities: np.ndarray
) -> list[dict[str, object]]:
    """Scores a mood against 4Q's labels if it has any, and otherwise against MTG-Jamendo's."""
    table, is_4q, tags = dataset.corpus.moods, dataset.real.set_names == "4q-emotion", []
    for column, mood in enumerate(table.tags):
        labels = accuracy.get_mood_labels(dataset, mood).get("4q-emotion")
        if labels is None:
            evidence = table.labels[:, column], table_probabilities[:, column], table.groups
        else:
            evidence = labels, probabilities[is_4q, column], dataset.artists[is_4q]
        tags.append(export.describe_tag(mood, MOOD_PRIOR, *evidence))
    return tags


def cross_validate(dataset: Dataset) -> dict[str, list[dict[str, object]]]:
    """Prints the scores of trees that saw nothing of an excerpt's artist. Returns each group's tag descriptions."""
    table = dataset.corpus.moods
    table_folds = np.array([get_fold(artist) for artist in table.groups])
    table_features = np.zeros((len(table.features), TOTAL_FEATURE_COUNT))
    imputed = dataset.impute_extended(
        table.features, np.random.default_rng(0).choice(dataset.inputs, len(table.features))
    )
    table_features[:, dataset.columns] = dataset.transformer.inverse_transform(imputed)
    genres, moods = np.zeros((len(dataset.folds), len(GENRES))), np.zeros((len(dataset.folds), len(table.tags)))
    table_moods = np.zeros(table.labels.shape)
    for fold in range(FOLD_COUNT):
        trainer, rows = Trainer(dataset, fold), dataset.folds == fold
        genre_trees = trainer.fit_trees("genre", trainer.label_genres(), dataset.columns)
        genres[rows] = softmax(genre_trees.predict_margins(dataset.features[rows]), axis=1)
        mood_trees = trainer.fit_trees("mood", trainer.label_moods(), dataset.columns)
        moods[rows] = expit(mood_trees.predict_margins(dataset.features[rows]))
        table_moods[table_folds == fold] = expit(mood_trees.predict_margins(table_features[table_folds == fold]))
    is_scored = np.array([is_held_out(artist) for artist in dataset.artists])
    accuracy.print_broad_genres(np.where(is_scored, accuracy.get_broad_labels(dataset), -1), genres)
    accuracy.print_genres(dataset, genres, is_scored)
    accuracy.print_moods(dataset, moods, is_scored)
    return {"genre": describe_genres(dataset, genres), "mood": describe_moods(dataset, moods, table_moods)}


def write_models(dataset: Dataset, descriptions: dict[str, list[dict[str, object]]]) -> None:
    trainer, fixture = Trainer(dataset), {}
    for group, examples in (("genre", trainer.label_genres()), ("mood", trainer.label_moods())):
        path = dataset.corpus.paths.output / f"{group}.safetensors"
        tensors = trainer.fit_trees(group, examples, dataset.columns).export_tensors("extended_trees")
        tensors |= trainer.fit_trees(group, examples, dataset.paper_columns).export_tensors("trees")
        headline = {"min_probability": MIN_HEADLINE_PROBABILITY[group]}
        export.write_tagger(
            path, tensors, group, descriptions[group], group == "genre", provenance=PROVENANCE, headline=headline
        )
        booster = compare.build_booster(path)
        fixture[f"{group}.features"] = cases = compare.draw_threshold_cases(path, 2)
        fixture[f"{group}.margins"] = booster.predict(xgboost.DMatrix(cases), output_margin=True)
        fixture[f"{group}.shap"] = booster.predict(xgboost.DMatrix(cases), pred_contribs=True)
        heading(group, "ROC-AUC", "Reliable")
        for tag in descriptions[group]:
            row(str(tag["name"]), str(tag["reliability"]), "yes" if tag["reliable"] else "no")
    write_model(FIXTURE, fixture, provenance=f"The output of XGBoost {xgboost.__version__} for the built-in taggers")


def main() -> None:
    corpus = Corpus(__doc__, "the directory for the models")
    dataset = Dataset(corpus, list_excerpts(corpus.paths.tables, corpus.paths.data))
    write_models(dataset, cross_validate(dataset))


if __name__ == "__main__":
    run(main)
