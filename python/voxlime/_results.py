# SPDX-License-Identifier: GPL-3.0-or-later
"""Explanations and their faithfulness curves."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, Self, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from voxlime import _core, _display
from voxlime._arrays import Floats, view_floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Part: TypeAlias = Literal["supporting", "opposing", "rest", "all"]
MAX_DISPLAYED_EXPLANATIONS = 12


def get_part_index(part: str) -> int:
    if part not in _core.PART_NAMES:
        raise ValueError(f"part must be one of {_core.PART_NAMES}, got {part!r}")
    return _core.PART_NAMES.index(part)


@dataclass(frozen=True, eq=False)
class Faithfulness:
    """The model's score as components are masked (deletion) or restored (insertion), highest weight first.

    A faithful explanation has a smaller deletion area and a larger insertion area than the random orders.
    """

    fractions: Floats
    deletion: Floats
    insertion: Floats
    random_deletion: Floats
    random_insertion: Floats
    areas: dict[str, float]

    @classmethod
    def _from_core(cls, result: Mapping[str, Any]) -> Self:
        curves = {name: view_floats(scores) for name, scores, _ in result["curves"]}
        return cls(view_floats(result["fractions"]), **curves, areas={name: area for name, _, area in result["curves"]})

    def plot(self) -> "Figure":
        """Draws both curves against their random baselines. Requires Matplotlib."""
        return _display.plot_faithfulness(self)


class Explanation(ABC):
    """A linear fit of a model's score to the presence of components."""

    weights: Floats
    """Shaped as the grid, (time blocks, band blocks), or as the segments or stems."""
    probability: float
    """The model's score for the unmasked input."""
    intercept: float
    r2: float
    supporting: list[int]
    """Flat indices of the components with the highest positive weights, strongest first."""
    opposing: list[int]
    time_edges: NDArray[np.float64] | None = None
    """In frames for features, and in seconds for audio. None without a grid."""
    band_edges: NDArray[np.float64] | None = None
    """In bands for features, and in hertz for audio."""
    target: int = 0
    component_names: Sequence[str] | None = None

    def __init__(self, fit: Mapping[str, Any], weights: Floats, probability: float) -> None:
        self.weights, self.probability = weights, probability
        self.intercept, self.r2 = fit["intercept"], fit["r2"]
        self.supporting, self.opposing = fit["mask"], fit["opposing"]

    @property
    @abstractmethod
    def standard_errors(self) -> Floats:
        """The estimated standard deviation of each weight over seeds, shaped as `weights`."""

    @abstractmethod
    def measure_faithfulness(self) -> Faithfulness:
        """Evaluates the model on 18 further masks for each of up to 33 points."""

    @abstractmethod
    def to_audio(self, part: Part = "supporting") -> Floats:
        """The sound of the `supporting` or `opposing` components, of the `rest`, or of `all`, at the input's rate."""

    def plot(self, axes: "Axes | None" = None) -> "Figure":
        """Draws the weights over the input, with a colour bar. Requires Matplotlib."""
        return _display.plot_explanation(self, axes)

    def _get_title(self) -> str:
        return f"Class {self.target}: score {self.probability:.3f}, R² {self.r2:.2f}"

    def _get_background(self) -> _display.Background | None:
        return None

    def _get_known_errors(self) -> Floats | None:
        return self.standard_errors

    def __repr__(self) -> str:
        return f"<voxlime.Explanation of shape {self.weights.shape}. {self._get_title()}>"

    def _repr_html_(self) -> str:
        return _display.format_table(self)


Item = TypeVar("Item", bound=Explanation)


class Explanations(Sequence[Item], Generic[Item]):
    """A sequence of explanations. Its attributes stack theirs along a new first axis."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = list(items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Item | Self:
        return type(self)(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __len__(self) -> int:
        return len(self._items)

    @property
    def weights(self) -> Floats:
        return np.array([item.weights for item in self], np.float32)

    @property
    def standard_errors(self) -> Floats:
        return np.array([item.standard_errors for item in self], np.float32)

    @property
    def probability(self) -> Floats:
        return np.array([item.probability for item in self], np.float32)

    @property
    def r2(self) -> Floats:
        return np.array([item.r2 for item in self], np.float32)

    def to_audio(self, part: Part = "supporting") -> list[Floats]:
        return [item.to_audio(part) for item in self]

    def plot(self) -> "Figure":
        """Draws a panel for each explanation. Requires Matplotlib."""
        if not 1 <= len(self) <= MAX_DISPLAYED_EXPLANATIONS:
            raise ValueError(
                f"plot takes 1 to {MAX_DISPLAYED_EXPLANATIONS} explanations, got {len(self)}; plot a slice"
            )
        return _display.plot_panels(self._items)

    def __repr__(self) -> str:
        return f"<voxlime.{type(self).__name__} of shape {self.weights.shape}>"

    def _repr_html_(self) -> str:
        tables = "".join(item._repr_html_() for item in self._items[:MAX_DISPLAYED_EXPLANATIONS])
        hidden_count = len(self) - MAX_DISPLAYED_EXPLANATIONS
        return tables + (f"<p>… and {hidden_count} more</p>" if hidden_count > 0 else "")
