# SPDX-License-Identifier: GPL-3.0-or-later
"""The `lime` package's own fit, with the SoundLIME paper's kernel."""

import numpy as np
from lime.lime_image import LimeImageExplainer
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances

from train.common.library import Floats


def lime_fit(masks: NDArray[np.uint8], scores: Floats, selection: str = "none", top: int = 3) -> Floats:
    """A weight for each component, then the intercept and R²."""
    data = masks.astype(np.float64)
    distances = pairwise_distances(data, np.ones_like(data[:1]), metric="cosine").ravel()
    intercept, chosen, r2, _ = LimeImageExplainer().base.explain_instance_with_data(
        data, scores[:, None].astype(np.float64), distances, 0, top, feature_selection=selection
    )
    weights = dict(chosen)
    return np.array([*(weights.get(component, 0) for component in range(masks.shape[1])), intercept, r2], np.float32)
