"""What was wrong with a video that was read with `skip_damaged`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from .frame import Frame
from .span import Span

Kind = Literal["joined", "lost", "patched", "resized", "cut"]

_MOST_LISTED = 4


@dataclass(frozen=True)
class Gap:
    """A stretch of a damaged video.

    Attributes
    ----------
    kind
        "lost": these frames are missing. "patched": the decoder made up parts of them. "resized":
        they had another size, and were stretched to the first frame's. "joined": they came before
        the first frame that could be decoded, so their times are negative. "cut": the video ends
        too soon; how many frames that cost is 0 unless an index tells it.
    start_s, end_s
        On the video's clock.
    first_frame, frames
        The first one's number, and how many there are.
    """

    kind: Kind
    start_s: float
    end_s: float
    first_frame: int
    frames: int


@dataclass
class Ends:
    """What a pass over a file learns about its two ends, beyond the frames that it gives."""

    frames_before: int = 0
    frames_after: int = 0
    is_cut: bool = False
    end_s: float = 0.0


class GapLog:
    """Finds the gaps in a span, from a video's frames in order."""

    def __init__(self, fps: float, span: Span) -> None:
        self._fps, self._span = fps, span
        # The number and time of the next frame. Those before a span may never come.
        self._due = None if span.from_s else (0, 0.0)
        self._gaps: list[Gap] = []
        self._latest: dict[Kind, int] = {}

    @property
    def gaps(self) -> tuple[Gap, ...]:
        """Those so far."""
        return tuple(self._gaps)

    def add(self, frame: Frame, is_resized: bool, ends: Ends) -> None:
        """Note a frame, and any that are missing before it."""
        if self._due == (0, 0.0) and (count := ends.frames_before):
            self._extend("joined", -count, -count / self._fps, count)
        if self._due is not None:
            self._add_missing("lost", frame.index - self._due[0])
        if not (self._span.is_before(frame.time_s) or self._span.is_after(frame.time_s)):
            if frame.is_patched:
                self._extend("patched", frame.index, frame.time_s, 1)
            if is_resized:
                self._extend("resized", frame.index, frame.time_s, 1)
        self._due = frame.index + 1, frame.time_s + 1 / self._fps

    def end(self, ends: Ends) -> None:
        """Note what is missing after the last frame."""
        self._add_missing("cut" if ends.is_cut else "lost", ends.frames_after)

    def _add_missing(self, kind: Kind, count: int) -> None:
        if self._due is None or not (count or kind == "cut"):
            return
        first, start_s = self._due
        inside = Span(self._span.from_s - start_s, self._span.to_s - start_s).frames(
            self._fps, count
        )
        if inside or (kind == "cut" and not self._span.is_after(start_s)):
            self._extend(
                kind, first + inside.start, start_s + inside.start / self._fps, len(inside)
            )

    def _extend(self, kind: Kind, first_frame: int, start_s: float, frames: int) -> None:
        """Note a stretch, as part of the last of its kind if the two touch."""
        gap = Gap(
            kind, round(start_s, 6), round(start_s + frames / self._fps, 6), first_frame, frames
        )
        last = self._gaps[self._latest[kind]] if kind in self._latest else None
        if last and last.first_frame + last.frames == first_frame:
            joined = replace(last, end_s=gap.end_s, frames=last.frames + frames)
            self._gaps[self._latest[kind]] = joined
        else:
            self._latest[kind] = len(self._gaps)
            self._gaps.append(gap)


def describe_gaps(gaps: Sequence[Gap]) -> list[str]:
    """Return a sentence for each kind of gap among these."""
    sentences = []
    for kind in dict.fromkeys(gap.kind for gap in gaps):
        own = [gap for gap in gaps if gap.kind == kind]
        count = sum(gap.frames for gap in own)
        frames = f"{count:,} frame{'s' * (count != 1)}"
        times = ", ".join(f"{gap.start_s:.2f}-{gap.end_s:.2f} s" for gap in own[:_MOST_LISTED])
        times += f" and {len(own) - _MOST_LISTED:,} more" * (len(own) > _MOST_LISTED)
        sentences.append(
            {
                "joined": f"joined in the middle: skipped {frames} before the first whole one",
                "lost": f"lost {frames} in {len(own):,} gap{'s' * (len(own) > 1)}: {times}",
                "patched": f"the decoder patched up {frames} with damage: {times}",
                "resized": f"stretched {frames} of another size to the first one's: {times}",
                "cut": f"is cut short at {own[0].start_s:.2f} s",
            }[kind]
        )
    return sentences
