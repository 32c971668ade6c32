"""Names that are network addresses, which nothing here opens."""

import os
import re

# `Path` makes one slash of two, or a backslash. A single letter is a drive.
_URL = re.compile(r"([a-z][a-z0-9+.-]+):[/\\]", re.IGNORECASE)


def refuse_url(name: object) -> None:
    """Refuse a URL. The message leaves out all but its scheme, as it may hold a password."""
    if not isinstance(name, str | os.PathLike):
        return
    if (url := _URL.match(os.fspath(name))) and not os.path.exists(name):  # noqa: PTH110
        raise ValueError(
            f"{url[1]}://...: local files only; save it first, or pipe a stream in: "
            "ffmpeg -i URL -c copy -f mpegts - | ecogaze simulate - -o gaze.csv"
        )
