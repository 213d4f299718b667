# SPDX-License-Identifier: GPL-3.0-or-later
"""Trains, exports and checks the singing-voice network. docs/training.md has the commands."""
