# SPDX-License-Identifier: GPL-3.0-or-later
"""Selects and configures the device that trains."""

import torch


def initialise_device(seed: int) -> torch.device:
    """Seeds PyTorch, and returns a CUDA GPU if there is one, else the CPU."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    torch.backends.cuda.matmul.allow_tf32 = True
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
