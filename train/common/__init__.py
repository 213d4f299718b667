# SPDX-License-Identifier: GPL-3.0-or-later
"""What every trainer shares: the C front end, audio and label files, and the model file."""
