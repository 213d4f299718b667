"""Trains and evaluates the models. Nothing here is needed to build, run or test."""

import sys
from pathlib import Path

# `make` builds the package there, so that training uses this checkout's C code rather than an installed release.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "build/package"))
