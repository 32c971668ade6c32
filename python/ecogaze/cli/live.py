"""Standard input and named pipes as a command's video, and how Ctrl-C ends them."""

import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from .._base.errors import FormatError

if TYPE_CHECKING:
    from ..video import Gap
    from ..video.inputs import Feed

SIGNALLED = 128  # plus the signal's number is the exit status, as in a shell
_ECHO_S = 1.0  # `timeout` sends each signal twice


@contextmanager
def source_of(path: Path) -> Iterator[Any]:
    """Yield what `open_video` takes for an argument that may be ``-``.

    A pipe may have no end, so a first Ctrl-C or SIGTERM is taken as that: the block finishes with
    what has come, and the exit status then tells of the signal.
    """
    from ..video.inputs import Feed

    if path != Path("-") and not path.is_fifo():
        yield path
        return
    file: IO[bytes]
    with ExitStack() as stack:
        if path != Path("-"):
            file = stack.enter_context(path.open("rb"))
        elif sys.stdin is None:
            raise FormatError("standard input", "is closed")
        else:
            file = sys.stdin.buffer
        if file.isatty() or file.seekable():
            yield file
            return
        feed = Feed(file)
        signals = stack.enter_context(_stopping(feed))
        try:
            yield feed
        except FormatError:
            if not signals:
                raise
            click.echo("ecogaze: interrupted before the first frame", err=True)
        else:
            if signals:
                click.echo("ecogaze: interrupted; the outputs hold all that had come", err=True)
        if signals:
            sys.exit(SIGNALLED + signals[0])


@contextmanager
def _stopping(feed: "Feed") -> Iterator[list[int]]:
    """Yield the signals that have stopped the feed. A later one does what it did before."""
    signals: list[int] = []
    first_s = 0.0

    def stop(number: int, frame: Any) -> None:
        nonlocal first_s
        if not signals:
            signals.append(number)
            first_s = time.monotonic()
            feed.stop()
        elif time.monotonic() - first_s > _ECHO_S:
            earlier[number](number, frame)

    is_main = threading.current_thread() is threading.main_thread()
    earlier: dict[int, Any] = {
        number: signal.signal(number, stop)
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main and callable(signal.getsignal(number))
    }
    try:
        yield signals
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def tell_gaps(name: object, gaps: Sequence["Gap"]) -> None:
    """Say on standard error what --skip-damaged passed over."""
    from ..video.gaps import describe_gaps

    for sentence in describe_gaps(gaps):
        click.echo(f"{'standard input' if str(name) == '-' else name}: {sentence}", err=True)
