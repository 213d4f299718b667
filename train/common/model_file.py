# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the safetensors files that Voxlime loads. docs/formats.md has the format."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

FORMAT_VERSION = "1"


def write_model(path: Path, tensors: Mapping[str, NDArray[Any]], **metadata: object) -> None:
    """Writes tensors in their own types. Metadata (`type`, `name`, `provenance`...) that is not text becomes JSON."""
    header = {"format": "voxlime", "version": FORMAT_VERSION}
    header |= {key: value if isinstance(value, str) else json.dumps(value) for key, value in metadata.items()}
    content = save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}, header)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(content)
    partial.replace(path)
