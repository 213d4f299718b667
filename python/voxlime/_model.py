# SPDX-License-Identifier: GPL-3.0-or-later
"""Models that the C core evaluates."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from voxlime import _core
from voxlime._arrays import Floats, to_floats, view_floats
from voxlime._settings import make_settings
from voxlime._stack import Activation, LayerStack

Predictor: TypeAlias = Callable[[Floats], ArrayLike]
"""Maps a batch of inputs to scores of shape (batch, classes) or (batch,)."""
FilePath: TypeAlias = str | os.PathLike[str]
State = TypeVar("State")


def call_predictor(predict: Predictor, inputs: Floats, class_count: int | None) -> Floats:
    """Returns validated scores as (batch, classes). `class_count` is None if any count is acceptable."""
    scores = to_floats("the result of predict", predict(inputs))
    matrix = scores[:, None] if scores.ndim == 1 else scores
    if matrix.ndim != 2 or len(matrix) != len(inputs) or not matrix.size or class_count not in (None, matrix.shape[1]):
        raise ValueError(
            f"predict must return shape ({len(inputs)}, {class_count or 'classes'}) for an input of shape "
            f"{inputs.shape}, got {scores.shape}"
        )
    if not np.isfinite(matrix).all():
        raise ValueError("predict returned a score that is NaN or infinite")
    return matrix


class Model:
    """A detector or an imported network. Create one with a class method. It may be shared among threads."""

    name: str
    input_shape: tuple[int, int]
    output_names: list[str]

    def __init__(self, handle: _core.Handle, file_bytes: bytes | None = None) -> None:
        self._handle = handle
        self._file_bytes = file_bytes
        self._lock = threading.Lock()
        self._idle_states: dict[Hashable, list[Any]] = {}
        self._callback_errors: list[BaseException] | None = None
        self.name, self.input_shape, self.output_names = _core.describe_model(handle)

    @classmethod
    def from_bytes(cls, file_bytes: bytes) -> Self:
        """Parses the contents of a Voxlime model file."""
        return cls(_core.parse_model(file_bytes), file_bytes)

    @classmethod
    def from_file(cls, path: FilePath) -> Self:
        """Loads a Voxlime model file."""
        try:
            return cls.from_bytes(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None

    @classmethod
    def from_onnx(
        cls,
        model: Any,  # noqa: ANN401
        input_shape: Sequence[int] | None = None,
        *,
        activation: Activation | None = None,
        is_detector: bool = False,
    ) -> Self:
        """Imports a convolution, pooling and dense stack from an ONNX file or `onnx.ModelProto`.

        `input_shape` is that of one input, and is needed only if the file leaves a length open. `activation` is applied
        to the network's outputs. `is_detector` declares that the input is the built-in log-mel window and that the one
        output is for voice, so that `detect`, `audit` and the command can use the model.
        """
        from voxlime._onnx import convert_onnx

        name = Path(model).stem if isinstance(model, str | os.PathLike) else "onnx"
        return cls._from_stack(convert_onnx(model, input_shape), name, activation, is_detector)

    @classmethod
    def from_torch(
        cls,
        module: Any,  # noqa: ANN401
        input_shape: Sequence[int],
        *,
        activation: Activation | None = None,
        is_detector: bool = False,
    ) -> Self:
        """Imports a `torch.nn.Module` by tracing it in evaluation mode. The other arguments are as for `from_onnx`."""
        from voxlime._torch import convert_torch

        return cls._from_stack(convert_torch(module, input_shape), type(module).__name__, activation, is_detector)

    @classmethod
    def _from_stack(cls, stack: LayerStack, name: str, activation: Activation | None, is_detector: bool) -> Self:
        file_bytes = stack.serialise(name, activation, is_detector)
        try:
            return cls.from_bytes(file_bytes)
        except ValueError as error:
            raise ValueError(f"{error}. Give explain_model a predict function instead") from None

    @classmethod
    def from_detector(cls, predict: Predictor) -> Self:
        """Makes a detector of a function from log-mel windows, (batch, 115, 80), to probabilities of voice."""
        errors: list[BaseException] = []

        def score_windows(windows: bytearray) -> bytes | None:
            try:
                inputs = view_floats(windows, -1, _core.WINDOW_FRAMES, _core.BANDS)
                scores = None if errors else call_predictor(predict, inputs, 1)
                if scores is not None and not 0 <= scores.min() <= scores.max() <= 1:
                    raise ValueError(f"predict must return probabilities, got {scores.min():g} to {scores.max():g}")
            except BaseException as error:
                errors.append(error)
                return None
            return None if scores is None else scores.tobytes()

        model = cls(_core.wrap_detector(score_windows))
        model._callback_errors = errors
        return model

    def predict(self, features: ArrayLike) -> Floats:
        """Returns (batch, classes) for (batch, frames, bands), or (classes,) for (frames, bands)."""
        inputs = to_floats("features", features)
        if inputs.ndim not in (2, 3) or inputs.shape[-2:] != self.input_shape:
            raise ValueError(f"features must have the model's shape {self.input_shape}, got {inputs.shape}")
        with self._acquire_session(make_settings({})) as (session, _):
            rows = [_core.predict(self._handle, session, row) for row in inputs.reshape(-1, *self.input_shape)]
        return view_floats(bytearray().join(rows), *inputs.shape[:-2], len(self.output_names))

    def save(self, path: FilePath) -> None:
        """Writes a Voxlime model file."""
        Path(path).write_bytes(self._get_file_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self._get_file_bytes(),)

    def __repr__(self) -> str:
        return f"<voxlime.Model {self.name!r}: input {self.input_shape}, {len(self.output_names)} outputs>"

    def _get_file_bytes(self) -> bytes:
        if self._file_bytes is None:
            raise ValueError(f"the model {self.name!r} was neither imported nor loaded from a file")
        return self._file_bytes

    @contextmanager
    def _raise_callback_errors(self) -> Iterator[None]:
        """Raises what `from_detector`'s function raised, in place of the cancellation that it caused."""
        try:
            yield
        except KeyboardInterrupt:
            self._take_callback_error()
            raise
        except Exception:
            if error := self._take_callback_error():
                raise error from None
            raise
        if error := self._take_callback_error():
            raise error

    def _take_callback_error(self) -> BaseException | None:
        if not self._callback_errors:
            return None
        error = self._callback_errors[0]
        self._callback_errors.clear()
        return error

    @contextmanager
    def _acquire_state(self, key: Hashable, create_state: Callable[[], State]) -> Iterator[State]:
        """Lends a session or an analyser. Those of the latest `key` are kept, since planning the masks takes time."""
        with self._lock:
            idle_states = self._idle_states.get(key)
            state = idle_states.pop() if idle_states else None
        with self._raise_callback_errors():
            state = create_state() if state is None else state
            yield state
        with self._lock:
            self._idle_states = {key: [*self._idle_states.get(key, []), state]}

    @contextmanager
    def _acquire_session(self, settings: bytes) -> Iterator[tuple[_core.Handle, _core.Handle]]:
        """Lends a session, and the monitor that cancels it."""

        def create_session() -> tuple[_core.Handle, _core.Handle]:
            monitor = _core.create_monitor()
            return _core.create_session(self._handle, settings, monitor), monitor

        with self._acquire_state(settings, create_session) as (session, monitor):
            _core.poll_monitor(monitor, False)
            yield session, monitor


Detector: TypeAlias = Model | FilePath
""""cnn", "forest", "tree", the path of a model file, or a Model."""


@cache
def load_builtin_model(name: str) -> Model:
    return Model(_core.load_builtin_model(_core.DETECTOR_NAMES.index(name)))


def resolve_detector(model: Detector) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise TypeError(f"model must be one of {_core.DETECTOR_NAMES}, a path or a Model, got {type(model).__name__}")
    return (
        load_builtin_model(model)
        if isinstance(model, str) and model in _core.DETECTOR_NAMES
        else Model.from_file(model)
    )
