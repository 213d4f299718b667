# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores predictions for the excerpts against the sets' real labels."""

import numpy as np

from train.common.markdown import heading, row
from train.tags.dataset import Dataset
from train.tags.scores import compute_tag_aucs
from train.tags.targets import GENRES, MOOD_SOURCES, compute_teacher_genres

BROAD_GENRES = ("classical", "rock", "electronic", "pop")
BROAD_COLUMNS = [GENRES.index(genre) for genre in BROAD_GENRES]
REPORTED_MOODS = ("calm", "energetic", "happy", "sad", "heavy", "dark", "romantic")


def get_broad_labels(dataset: Dataset) -> np.ndarray:
    """Returns each excerpt's index in BROAD_GENRES, or -1. The teacher splits 4Q's label Pop/Rock."""
    opinions = compute_teacher_genres(dataset.teacher)
    is_rock = opinions[:, GENRES.index("rock")] > opinions[:, GENRES.index("pop")]
    indices = []
    for labels, prefers_rock in zip(dataset.real.genre_labels, is_rock, strict=True):
        known = labels & {"cla", "Pop/Rock", "Electronic", "Rap", "Reggae", "Jazz", "Blues", "Country"}
        genres = {"cla": "classical", "Electronic": "electronic", "Pop/Rock": "rock" if prefers_rock else "pop"}
        genre = genres.get(known.pop()) if len(known) == 1 else None
        indices.append(BROAD_GENRES.index(genre) if genre else -1)
    return np.array(indices)


def print_broad_genres(labels: np.ndarray, probabilities: np.ndarray) -> None:
    """`labels` are indices of BROAD_GENRES, or -1 to skip a row. Every class has the same weight."""
    labels, probabilities = labels[labels >= 0], probabilities[labels >= 0]
    members = np.eye(len(BROAD_GENRES), dtype=bool)[labels]
    heading(
        "Measure",
        *(f"{genre} ({count})" for genre, count in zip(BROAD_GENRES, members.sum(axis=0), strict=True)),
        "Mean",
    )
    top_genres = {
        "Recall, highest of these four": np.array(BROAD_COLUMNS)[probabilities[:, BROAD_COLUMNS].argmax(axis=1)],
        "Recall, highest of all genres": probabilities.argmax(axis=1),
    }
    for name, predicted in top_genres.items():
        recalls = [np.mean(predicted[rows] == column) for rows, column in zip(members.T, BROAD_COLUMNS, strict=True)]
        row(name, *recalls, np.mean(recalls))
    aucs = [
        np.mean(
            [
                compute_tag_aucs(own[own | other], probabilities[own | other, column])
                for other in members.T
                if not (own & other).any()
            ]
        )
        for own, column in zip(members.T, BROAD_COLUMNS, strict=True)
    ]
    row("ROC-AUC", *aucs, np.mean(aucs))


def get_genre_labels(dataset: Dataset, genre: str) -> tuple[np.ndarray, np.ndarray]:
    """Returns masks of the excerpts whose real labels confirm `genre`, and of those that exclude it."""
    allowed = dataset.real.get_allowed_genres()
    is_allowed = allowed[:, GENRES.index(genre)]
    # Only GTZAN tells pop, rock and metal apart.
    is_confirmed = is_allowed & (allowed.sum(axis=1) == 1)
    return is_confirmed, allowed.any(axis=1) & ~is_allowed


def print_genres(dataset: Dataset, probabilities: np.ndarray, is_scored: np.ndarray) -> None:
    is_scored = is_scored & (dataset.real.set_names == "4q-emotion")
    heading("Genre", "4Q clips", "ROC-AUC", "Recall")
    for column, genre in enumerate(GENRES):
        positives, negatives = (mask & is_scored for mask in get_genre_labels(dataset, genre))
        if positives.sum() >= 10:
            auc = compute_tag_aucs(positives[positives | negatives], probabilities[positives | negatives, column])
            row(genre, str(positives.sum()), auc, np.mean(probabilities[positives].argmax(axis=1) == column))


def get_mood_labels(dataset: Dataset, mood: str) -> dict[str, np.ndarray]:
    """Returns, by set name, whether each of the set's excerpts has the mood. Ratings are split at their median."""
    values = dataset.real.get_mood_values(MOOD_SOURCES[mood]) if mood in MOOD_SOURCES else {}
    return {name: column > (np.median(column) if name == "soundtracks" else 0.5) for name, column in values.items()}


def print_moods(dataset: Dataset, probabilities: np.ndarray, is_scored: np.ndarray) -> None:
    heading("Mood", "ROC-AUC on 4Q", "On Soundtracks")
    for mood in REPORTED_MOODS:
        aucs = []
        for set_name, labels in get_mood_labels(dataset, mood).items():
            members = dataset.real.set_names == set_name
            scores = probabilities[members & is_scored, dataset.corpus.moods.tags.index(mood)]
            aucs.append(compute_tag_aucs(labels[is_scored[members]], scores))
        row(mood, *aucs)
