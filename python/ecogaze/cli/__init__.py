"""The ``ecogaze`` command. Each module of ``commands`` holds one subcommand, named ``command``."""

import atexit
import gc
import importlib
import os
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from .._base.version import __version__
from . import commands
from .live import SIGNALLED


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group("ecogaze", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def group() -> None:
    """Virtual observers for video, and fast analysis of eye-tracker recordings."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, turning bad input into one line on standard error and a non-zero exit."""
    # OpenCV would print its own account of a damaged TIFF; it reads this when it is loaded.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    # NumPy's own threads would spin beside ours, whatever --threads says, on small matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if arguments is None:
        # On its way out, Python would search all that the libraries hold for garbage.
        atexit.register(gc.freeze)
    try:
        with _tidy_termination():
            status = group.main(arguments, "ecogaze", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except click.Abort:
        _fail("interrupted", SIGNALLED + signal.SIGINT)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except (ValueError, ImportError) as error:
        _fail(str(error))
    except MemoryError:
        _fail("not enough memory for this input")
    except RuntimeError as error:
        if "start new thread" not in str(error):
            raise
        _fail("not enough memory for another thread; try fewer --threads")
    if status:
        sys.exit(status)


@contextmanager
def _tidy_termination() -> Iterator[None]:
    """Make SIGTERM unwind as Ctrl-C does, so that half-written outputs are removed."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # `timeout` sends two, and the tidying must finish
        _fail("terminated", SIGNALLED + number)

    signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"ecogaze: {' '.join(line.strip() for line in message.splitlines())}", err=True)
    sys.exit(status)
