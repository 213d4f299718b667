# SPDX-License-Identifier: GPL-3.0-or-later
"""The SoundLIME paper's experiments, run on the C library."""
