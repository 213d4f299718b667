# SPDX-License-Identifier: GPL-3.0-or-later
"""The columns that the shipped models may use, by the measurements of select_features.py on development audio.

Each has a rank correlation of at least 0.8 with the authors' table, and shifts by under 0.4 standard deviations
from a song to its excerpts, and from full bandwidth to GTZAN's. The mid-level features are made from these, so they
would add nothing.
"""

STABLE_COLUMNS = (
    "Chords-Changes-Rate",
    "Zerocrossingrate",
    "Pitch-Salience",
    "Spectral-Centroid",
    "Spectral-Complexity",
    "Spectral-Decrease",
    "Spectral-Energyband-High",
    "Spectral-Energyband-Low",
    "Spectral-Energyband-Middle-High",
    "Spectral-Energyband-Middle-Low",
    "Spectral-Entropy",
    "Spectral-Flux",
    "Spectral-Rolloff",
    "Onset-Rate",
    "BPM",
    "Beats-Loud",
)

# The built-in taggers use these and the extended features. BPM is left out: its octave is ambiguous.
BUILTIN_PAPER_COLUMNS = tuple(column for column in STABLE_COLUMNS if column != "BPM")
