# SPDX-License-Identifier: GPL-3.0-or-later
"""Tests of the training code. `make train-test` runs them."""
