# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks the signal features for accuracy and speed. docs/tagging.md has the commands."""
