"""Work on many videos at once, unattended: in parallel, past bad videos, and resumable."""

from .executors import dask_executor
from .outcomes import Batch, Outcome
from .processes import Processes
from .resumption import Resuming, resuming
from .simulation import simulate

__all__ = ["Batch", "Outcome", "Processes", "Resuming", "dask_executor", "resuming", "simulate"]
