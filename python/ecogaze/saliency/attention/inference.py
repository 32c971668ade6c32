"""ONNX Runtime, which runs every network: on the caller's threads, and also after a fork."""

import ctypes
import os
import platform
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import Any, Protocol

from ... import runtime
from ..._base.arrays import Floats

# The networks are small: more threads would wait on each other longer than they work. Only on x86
# is the runtime known to round alike on any number of them.
_MOST_THREADS = 4 if platform.machine().lower() in ("x86_64", "amd64") else 1

_sessions: dict[tuple[Hashable, int], Any] = {}
_lock = threading.Lock()


class Graph(Hashable, Protocol):
    """A model that is built when it is first run."""

    def graph(self) -> bytes:
        """Return the model in ONNX's format."""


def run(model: Path | Graph, values: Floats, spared: int = 0) -> list[Floats]:
    """Return the outputs of a model of one input, sparing so many threads. It is loaded once."""
    key = model, min(max(runtime.thread_count() - spared, 1), _MOST_THREADS)
    with _lock:
        if key not in _sessions:
            _sessions[key] = _open(*key)
        session = _sessions[key]
    outputs: list[Floats] = session.run(None, {"input": values})
    return outputs


def _open(model: Path | Graph, threads: int) -> Any:
    # Unless told so before it loads, the library reports its use to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    # Between readings, the cores belong to the decoder.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    graph = model.read_bytes() if isinstance(model, Path) else model.graph()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _forget_sessions() -> None:
    """A session's threads stay in the parent: using it, or freeing it, would wait for ever."""
    global _lock
    _lock = threading.Lock()
    for session in _sessions.values():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _sessions.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_sessions)
