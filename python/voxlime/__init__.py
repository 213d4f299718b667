# SPDX-License-Identifier: GPL-3.0-or-later
"""Singing voice detection, music tagging, and SoundLIME explanations for any audio model."""

from voxlime import _core, front_end
from voxlime._audit import Audit, Track, audit, read_labels
from voxlime._black_box import explain_model, explain_waveform
from voxlime._detection import Decisions, Log, Region, detect, explain, read_log, regions
from voxlime._model import Model
from voxlime._moment import Moment, Moments
from voxlime._results import Explanation, Explanations, Faithfulness
from voxlime._stack import UnsupportedOperatorError
from voxlime._tagging import Chord, Features, Tagger, features, tag

__version__ = _core.VERSION
FEATURE_NAMES = tuple(_core.FEATURE_NAMES)
__all__ = [
    "FEATURE_NAMES",
    "Audit",
    "Chord",
    "Decisions",
    "Explanation",
    "Explanations",
    "Faithfulness",
    "Features",
    "Log",
    "Model",
    "Moment",
    "Moments",
    "Region",
    "Tagger",
    "Track",
    "UnsupportedOperatorError",
    "audit",
    "detect",
    "explain",
    "explain_model",
    "explain_waveform",
    "features",
    "front_end",
    "read_labels",
    "read_log",
    "regions",
    "tag",
]
