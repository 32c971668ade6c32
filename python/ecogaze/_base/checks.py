"""Argument rules and limits that hold throughout the package."""

import itertools
import math
import numbers
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

Size = tuple[int, int]
Value = TypeVar("Value")

MAX_FRAME_SIDE = 16_384
MAX_FRAME_PIXELS = 8192 * 8192
MAX_OBSERVERS = 100_000

# The plain types come first, as asking an abstract one is ten times slower.
_WHOLE, _REAL = (int, numbers.Integral), (float, int, numbers.Real)


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return `value` as an int, if it is one from `low` to `high` inclusive."""
    if isinstance(value, bool) or not isinstance(value, _WHOLE):
        raise TypeError(f"{name} must be a whole number, got {value!r}")
    number = int(value)
    if number < low or (high is not None and number > high):
        needed = f"at least {low:,}" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be {needed}, got {number:,}")
    return number


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float, if it is finite and from `low` to `high` inclusive."""
    if isinstance(value, bool) or not isinstance(value, _REAL):
        raise TypeError(f"{name} must be a number, got {value!r}")
    real = float(value)
    if not math.isfinite(real):
        raise ValueError(f"{name} must be finite, got {real}")
    if not low <= real <= high:
        needed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be {needed}, got {real:g}")
    return real


def positive(name: str, value: object, high: float = math.inf) -> float:
    """Return `value` as a float, if it is finite, above zero and at most `high`."""
    if (real := number(name, value)) <= 0:
        raise ValueError(f"{name} must be above 0, got {value}")
    return real if real <= high else number(name, value, 0, high)


def seed(value: int | None) -> int:
    """Return `value`, if it can seed a random stream; for None, a fresh seed."""
    return secrets.randbits(32) if value is None else whole_number("seed", value, 0, 2**64 - 1)


def one_of(name: str, value: str, choices: Iterable[str]) -> str:
    """Return `value`, if it is among `choices`."""
    options = tuple(choices)
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(options)}; got {value!r}")
    return value


def frame_size(size: Sequence[int], name: str = "size") -> Size:
    """Return `size` as (width, height), if it is within the limits on frames."""
    try:
        given_width, given_height = size
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be (width, height), got {size!r}") from None
    width = whole_number(f"{name}'s width", given_width, 1, MAX_FRAME_SIDE)
    height = whole_number(f"{name}'s height", given_height, 1, MAX_FRAME_SIDE)
    if width * height > MAX_FRAME_PIXELS:
        raise ValueError(f"{name} {width}x{height} is above the limit of {MAX_FRAME_PIXELS:,} px")
    return width, height


def same_size(sizes: Mapping[str, Size | None]) -> Size | None:
    """Return the frame size of the named things that know one. On another, points would be off."""
    stated = [(name, size) for name, size in sizes.items() if size is not None]
    for (one, size), (other, differing) in itertools.pairwise(stated):
        if size != differing:
            both = "{} is {}x{}, but {} is {}x{}".format(one, *size, other, *differing)
            raise ValueError(f"the frame sizes differ: {both}")
    return stated[0][1] if stated else None


def known(value: Value | None, what: str, remedy: str) -> Value:
    """Return `value`, unless it is None."""
    if value is None:
        raise ValueError(f"{what} is unknown: give {remedy}")
    return value


def instance(name: str, value: object, kind: type[Value]) -> Value:
    """Return `value`, if it is of that kind."""
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, got {type(value).__name__}")
    return value


def listed(names: Sequence[object], most: int = 8) -> str:
    """Return the first names, for a message."""
    return ", ".join(map(str, names[:most])) + ", ..." * (len(names) > most)
