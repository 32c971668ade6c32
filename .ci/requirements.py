"""Print requirements from pyproject.toml, one on a line."""

import argparse
import re
import tomllib
from pathlib import Path


def lowest(requirement: str) -> str:
    """Return the requirement pinned to its floor."""
    if not (match := re.fullmatch(r"([\w.-]+)[>~]=([\d.]+)(?:,<[\d.]+)?", requirement)):
        raise SystemExit(
            f"pyproject.toml: {requirement} must be NAME>=FLOOR, with or without a cap"
        )
    return "==".join(match.groups())


settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
groups = settings["project"]["optional-dependencies"] | {
    "build": settings["build-system"]["requires"],
    "dependencies": settings["project"]["dependencies"],
}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="+", choices=groups)
parser.add_argument("--lowest", action="store_true", help="pin each to its floor")
given = parser.parse_args()
for group in given.groups:
    print(*map(lowest if given.lowest else str, groups[group]), sep="\n")
