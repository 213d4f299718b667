# SPDX-License-Identifier: GPL-3.0-or-later
"""Combines the teacher's model labels with the sets' real labels into training targets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from train.tags import tables
from train.tags.excerpts import Excerpt, get_irmas_genre

type TeacherLabels = dict[str, np.ndarray]  # Each excerpt's probability by teacher tag; NaN if unlabelled.

GENRES = (*tables.GENRES, "electronic")
# Training weights, and therefore priors. The small shares keep narrow genres from absorbing the broad ones.
GENRE_SHARES = np.array([0.04, 0.14, 0.04, 0.04, 0.06, 0.06, 0.04, 0.16, 0.04, 0.20, 0.18])
TEACHER_GENRES = {
    "blues": "msd:blues",
    "classical": "mtt:classical",
    "country": "msd:country,mtt:country",
    "hiphop": "msd:Hip-Hop",
    "jazz": "msd:jazz",
    "metal": "msd:metal,mtt:metal",
    "pop": "msd:pop,mtt:pop",
    "rock": "msd:rock,mtt:rock",
    "electronic": "msd:electronic,mtt:electronic",
}
TEACHER_FLOOR = 0.03  # Flattens the target of music that the teacher gives no genre.
REAL_LABEL_WEIGHT = 0.7
# The genres that each of the sets' own labels allows.
ALLOWED_GENRES = {genre: {genre} for genre in tables.GENRES} | {
    "Blues": {"blues"},
    "Classical": {"classical"},
    "Country": {"country"},
    "Electronic": {"electronic"},
    "Jazz": {"jazz"},
    "Pop/Rock": {"pop", "rock", "metal"},
    "Rap": {"hiphop"},
    "Reggae": {"reggae"},
    "cla": {"classical"},
    "pop_roc": {"pop", "rock"},
    "cou_fol": {"country", "pop"},
    "jaz_blu": {"jazz", "blues"},
}
MOOD_PRIOR = 0.25


@dataclass(frozen=True)
class MoodSources:
    """Comma-separated terms that indicate a mood. A leading minus sign negates a term."""

    teacher_tags: str
    quadrants: str = ""  # Of 4Q: Q1 is happy, Q2 tense, Q3 sad and Q4 relaxed.
    mood_words: str = ""  # Of 4Q.
    rating_scales: str = ""  # Of Soundtracks.


MOOD_SOURCES = {
    "calm": MoodSources("msd:Mellow,msd:chill,mtt:soft,mtt:quiet,mtt:slow", "Q3,Q4", "", "-energy,-tension"),
    "dark": MoodSources("mtt:weird,msd:experimental,-msd:happy,-msd:pop", "Q2", "", "fear"),
    "dream": MoodSources("msd:beautiful,msd:ambient,msd:chillout", "", "Dreamy,Ethereal,Atmospheric"),
    "energetic": MoodSources("mtt:loud,mtt:fast", "Q1,Q2", "", "energy"),
    "fast": MoodSources("mtt:fast,-mtt:slow"),
    "fun": MoodSources("msd:happy,msd:catchy,msd:party,-msd:sad", "", "Fun,Playful,Carefree"),
    "groovy": MoodSources("msd:funk,msd:soul,mtt:beat"),
    "happy": MoodSources("msd:happy,-msd:sad", "Q1", "", "happy"),
    "heavy": MoodSources("msd:metal,msd:hard rock,mtt:metal,mtt:loud", "Q2", "", "anger"),
    "meditative": MoodSources("mtt:ambient,mtt:new age,mtt:slow", "", "Meditative,Spiritual,Calm"),
    "melancholic": MoodSources("msd:sad,msd:beautiful,mtt:slow", "Q3", "", "sad"),
    "party": MoodSources("msd:party,msd:dance,mtt:dance"),
    "positive": MoodSources("msd:happy,msd:pop,-msd:sad,-msd:experimental", "Q1,Q4", "", "valence"),
    "relaxing": MoodSources("msd:Mellow,msd:chillout,msd:easy listening,mtt:soft", "Q4", "", "-tension"),
    "romantic": MoodSources("msd:beautiful,msd:easy listening", "", "Romantic,Sensual,Sentimental,Sweet", "tender"),
    "sad": MoodSources("msd:sad", "Q3", "", "sad"),
    "slow": MoodSources("mtt:slow,-mtt:fast"),
    "soft": MoodSources("mtt:soft,mtt:quiet", "", "Soft,Quiet,Gentle,Delicate", "tender"),
    "soundscape": MoodSources("mtt:ambient,msd:ambient"),
    "upbeat": MoodSources("msd:happy,msd:catchy,msd:party,mtt:fast", "Q1", "", "happy,energy"),
}
MOOD_STEEPNESS, MOOD_CENTRE = 2.5, 0.8  # A logistic function of the standard score whose mean is about MOOD_PRIOR.


class RealLabels:
    """The labels that the makers of the sets give each excerpt."""

    def __init__(self, excerpts: list[Excerpt], tables_directory: Path, data_directory: Path) -> None:
        metadata = tables.read_rows(data_directory / "4q-emotion" / "panda_dataset_taffc_metadata.csv")
        ratings = tables.read_rows(tables_directory / "soundtracks-ratings.csv")
        rows = {("4q-emotion", row["Song"]): row for row in metadata}
        rows |= {("soundtracks", row["number"]): row for row in ratings}
        self.rows = [rows.get((excerpt.set_name, excerpt.files[0].stem), {}) for excerpt in excerpts]
        self.set_names = np.array([excerpt.set_name for excerpt in excerpts])
        self.genre_labels = [self._get_genre_labels(*pair) for pair in zip(excerpts, self.rows, strict=True)]

    @staticmethod
    def _get_genre_labels(excerpt: Excerpt, row: dict[str, str]) -> set[str]:
        match excerpt.set_name:
            case "4q-emotion":
                return set(row["GenresStr"].split("; "))
            case "gtzan":
                return {excerpt.files[0].stem.split(".")[0]}
            case "irmas":
                return {get_irmas_genre(excerpt.files[0])}
            case "mir-1k":
                return {"pop"}
            case _:
                return set()

    def get_allowed_genres(self) -> np.ndarray:
        """Returns a mask by excerpt and genre. An excerpt without a real genre label allows none."""
        allowed = [set().union(*(ALLOWED_GENRES.get(label, ()) for label in labels)) for labels in self.genre_labels]
        return np.array([[genre in genres for genre in GENRES] for genres in allowed])

    def get_mood_values(self, sources: MoodSources) -> dict[str, np.ndarray]:
        """Returns, by set name, a value for each of that set's excerpts: 0 or 1 for 4Q, a rating for Soundtracks."""
        values = {}
        if terms := set(f"{sources.quadrants},{sources.mood_words}".strip(",").split(",")) - {""}:
            clips = [row for row in self.rows if "Quadrant" in row]
            labels = [{clip["Quadrant"], *clip["MoodsStrSplit"].split("; ")} for clip in clips]
            values["4q-emotion"] = np.array([not terms.isdisjoint(words) for words in labels], float)
        if sources.rating_scales:
            clips = [row for row in self.rows if "valence" in row]
            scales = {name: tables.parse_numbers(clips, [name])[:, 0] for name in clips[0] if name != "TARGET"}
            values["soundtracks"] = _average_terms(sources.rating_scales, scales)
        return values


def _average_terms(terms: str, columns: dict[str, np.ndarray]) -> np.ndarray:
    return np.mean([-columns[term[1:]] if term[0] == "-" else columns[term] for term in terms.split(",")], axis=0)


def _standardize(values: np.ndarray) -> np.ndarray:
    return (values - np.nanmean(values)) / np.nanstd(values)


def normalize_rows(values: np.ndarray) -> np.ndarray:
    return values / np.maximum(values.sum(axis=1, keepdims=True), 1e-12)


def compute_teacher_genres(teacher: TeacherLabels) -> np.ndarray:
    """Returns a distribution over GENRES for each excerpt. Squaring the independent probabilities sharpens it."""
    scores = np.zeros((len(teacher["msd:rock"]), len(GENRES)))
    for genre, tags in TEACHER_GENRES.items():
        scores[:, GENRES.index(genre)] = np.nan_to_num(_average_terms(tags, teacher))
    return normalize_rows(scores**2 + TEACHER_FLOOR**2 * GENRE_SHARES * len(GENRES))


def compute_genre_targets(teacher: TeacherLabels, real: RealLabels) -> np.ndarray:
    """Returns a distribution for each excerpt. The teacher splits a real label that allows several genres."""
    opinions, allowed = compute_teacher_genres(teacher), real.get_allowed_genres()
    real_weights = allowed.any(axis=1) * np.where(np.isnan(teacher["msd:rock"]), 0.95, REAL_LABEL_WEIGHT)
    split_labels = normalize_rows(allowed * (opinions + 0.02))
    return real_weights[:, None] * split_labels + (1 - real_weights[:, None]) * opinions


def compute_mood_targets(teacher: TeacherLabels, real: RealLabels) -> np.ndarray:
    """Returns a probability by excerpt and member of MOOD_SOURCES, or NaN where there is no label."""
    log_scores = {tag: _standardize(np.log(probabilities + 0.003)) for tag, probabilities in teacher.items()}
    targets = []
    for sources in MOOD_SOURCES.values():
        scores = _standardize(_average_terms(sources.teacher_tags, log_scores))
        for set_name, values in real.get_mood_values(sources).items():
            # Real labels rank a set's excerpts. The teacher gives the set's mean and spread among the other sets.
            members = real.set_names == set_name
            opinions = scores[members]
            rescaled = np.nanmean(opinions) + np.nanstd(opinions) * _standardize(values)
            scores[members] = np.nanmean([opinions, rescaled], axis=0)
        targets.append(expit(MOOD_STEEPNESS * (scores - MOOD_CENTRE)))
    return np.transpose(targets)
