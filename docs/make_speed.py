"""Rewrites the tables of docs/speed.md from the run that `pytest bench --save` has saved.

A line such as ``<!-- saved: density metrics -->`` is followed by a table of those files of bench/,
and ``<!-- saved: others -->`` by one of the files that no such line names.
"""

import json
import re
from pathlib import Path

PAGE = Path(__file__).with_name("speed.md")
SAVED = Path(__file__).parents[1] / "bench/saved.json"
TABLE = re.compile(r"(<!-- saved: (.+) -->\n)(?:\n\|(?:.*\n)+?(?!\|))?(?:\n(?:\d+\. .*\n)+)?")


def rounded(value):
    """Two digits, as a third would be noise."""
    return f"{float(f'{value:.2g}'):,g}"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def work(name):
    """Turn ``test_file::test_one_score[cc-1080p]`` into "One score: cc, 1080p"."""
    words, _, case = name.partition("::test_")[2].removesuffix("]").partition("[")
    words = words.replace("_", " ").capitalize()
    return f"{words}: {re.sub(r'(?<!spectral)(?<!itti)(?<!graph)-', ', ', case)}" if case else words


def cells(result):
    """Our figure, the fastest alternative, the others, and the target."""
    if "value" in result:
        return f"{rounded(result['value'])} {result['unit']}", "", "", f"≤ {result['at_most']:g}"
    ours, peers = result["seconds"], sorted(result["peers"].items(), key=lambda peer: peer[1])
    ratios = [f"{rounded(seconds / ours)}x {name}" for name, seconds in peers]
    others, targets = ratios[1:], [f"{rounded(result['target'])}x"] if peers else []
    if result["reading"]:
        others.append(f"{rounded(result['reading'] / ours)}x only reading")
        targets.append("reading")
    return duration(ours), "".join(ratios[:1]), "; ".join(others), " or ".join(targets)


def table(results):
    lines = ["", "| Work | ecogaze | Speed over the fastest alternative | Over others | Target |"]
    lines.append("|---|--:|---|---|---|")
    reasons = {}
    for name, result in results.items():
        *figures, target = cells(result)
        if result["margin"] < 1:
            why = result["why"] or "No reason is known."
            target += f", **missed** ({reasons.setdefault(why, len(reasons) + 1)})"
        lines.append(f"| {' | '.join([work(name), *figures, target])} |")
    notes = [f"{number}. {why}" for why, number in reasons.items()]
    return "\n".join([*lines, *[""] * bool(notes), *notes, ""]) if results else ""


def file_of(name):
    return name.partition("::")[0].removeprefix("test_")


def filled(page, saved):
    named = {word for match in TABLE.finditer(page) for word in match[2].split()}
    part_of = {name: file_of(name) if file_of(name) in named else "others" for name in saved}

    def replacement(match):
        names = (name for part in match[2].split() for name in saved if part_of[name] == part)
        return match[1] + table({name: saved[name] for name in names})

    return TABLE.sub(replacement, page)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text("utf-8"), json.loads(SAVED.read_text())), "utf-8")
