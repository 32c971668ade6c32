"""Rewrites the tables of docs/speed.md from the run that `pytest bench --save` has saved.

A line such as ``<!-- saved: density metrics -->`` is followed by a table of those files of bench/,
and ``<!-- saved: others -->`` by one of the files that no such line names.
"""

import decimal
import json
import re
from pathlib import Path

PAGE = Path(__file__).with_name("speed.md")
SAVED = Path(__file__).parents[1] / "bench/saved.json"
TABLE = re.compile(r"(<!-- saved: (.+) -->\n)(?:\n\|(?:.*\n)+?(?!\|))?(?:\n(?:\d+\. .*\n)+)?")
HEADINGS = ["Work", "ecogaze", "Times as fast as", "And as", "Target"]
CAPITALS = re.compile(r"\b(asc|emd|gb|mb|si|ti|unisal)\b", re.IGNORECASE)
# pytest joins a case's parts with hyphens, which a few names have too.
BETWEEN_PARTS = re.compile(r"-(?!residual|koch|based|bias)")


def rounded(value):
    """Two digits, as a third would be noise."""
    return f"{float(f'{value:.2g}'):,g}"


def ratio(value):
    """Rounded down, so that a near miss does not look like a hit."""
    digits = decimal.Context(2, decimal.ROUND_DOWN).create_decimal(f"{value:.6g}")
    return f"{rounded(float(digits))}x"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def work(name):
    """Turn ``test_file::test_one_score[cc-1080p]`` into "One score: cc, 1080p"."""
    words, _, case = name.partition("::test_")[2].removesuffix("]").partition("[")
    words = words.replace("_s_", "'s ").replace("_", " ").capitalize()
    words = CAPITALS.sub(lambda word: word[0].upper(), words)
    return f"{words}: {BETWEEN_PARTS.sub(', ', case)}" if case else words


def cells(result):
    """Our figure, the fastest alternative, the others, and the target."""
    if "value" in result:
        return f"{rounded(result['value'])} {result['unit']}", "", "", f"≤ {result['at_most']:g}"
    ours, peers = result["seconds"], sorted(result["peers"].items(), key=lambda peer: peer[1])
    ratios = [f"{ratio(seconds / ours)} {name}" for name, seconds in peers]
    others, targets = ratios[1:], [f"{rounded(result['target'])}x"] if peers else []
    if result["reading"]:
        others.append(f"{ratio(result['reading'] / ours)} only reading")
        targets.append("reading")
    return duration(ours), "".join(ratios[:1]), "; ".join(others), " or ".join(targets)


def table(results):
    rows, reasons = [], {}
    for name, result in results.items():
        *figures, target = cells(result)
        if result["margin"] < 1:
            why = result["why"] or "No reason is known."
            target += f", **missed** ({reasons.setdefault(why, len(reasons) + 1)})"
        rows.append([work(name), *figures, target])
    used = [place for place in range(len(HEADINGS)) if any(row[place] for row in rows)]
    rows = [HEADINGS, ["---", "--:", "---", "---", "---"], *rows]
    lines = [f"| {' | '.join(row[place] for place in used)} |" for row in rows]
    notes = [f"{number}. {why}" for why, number in reasons.items()]
    return "\n".join(["", *lines, *[""] * bool(notes), *notes, ""]) if results else ""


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
