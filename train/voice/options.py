# SPDX-License-Identifier: GPL-3.0-or-later
"""Parsers for command-line values."""

import argparse
import math


def parse_positive_float(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a finite number above zero, got {text}")
    return float(text)


def parse_positive_integer(text: str) -> int:
    parse_positive_float(text)
    return int(text)


def add_bias_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bias", type=float, default=0, help="added to the voice logit: positive finds more voice")
