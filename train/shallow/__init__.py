# SPDX-License-Identifier: GPL-3.0-or-later
"""The SoundLIME paper's decision tree and random forest."""
