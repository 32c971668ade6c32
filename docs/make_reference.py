"""Print the reference page from the package's own docstrings and options.

Usage: python docs/make_reference.py > docs/reference.md
"""

import functools
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import click

import ecogaze
from ecogaze.cli import group

DOCS = Path(__file__).parent
GUIDES = [DOCS.parent / "README.md", *sorted(set(DOCS.glob("*.md")) - {DOCS / "reference.md"})]
LIST_SECTIONS = ("Parameters", "Attributes", "Returns", "Yields", "Raises")
WIDTH = 96

INTRODUCTION = """\
# Reference

Every public name with its whole docstring, and every command with its `--help`. The page is made by
`docs/make_reference.py`. The examples take `numpy` as `np`, and use the names of their own module
without a prefix.

1. [The calls in the guides](#the-calls-in-the-guides), which are all that most programs need
2. [The other names](#the-other-names), module by module
3. [Commands](#commands)"""


def python_blocks(page: Path) -> list[str]:
    """Return the Python that a page shows."""
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)


def public_names(module: ModuleType) -> list[str]:
    """Return a package's exports, or what a plain module defines: functions, then classes."""
    if hasattr(module, "__all__"):
        return sorted(module.__all__, key=str.swapcase)
    defined = (
        n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
    )
    return sorted((name for name in defined if not name.startswith("_")), key=str.swapcase)


def modules(module: ModuleType = ecogaze) -> Iterator[ModuleType]:
    """Yield a module, and then the public modules within it."""
    yield module
    for name in public_names(module):
        if inspect.ismodule(member := getattr(module, name)):
            yield from modules(member)


def definitions(module: ModuleType) -> dict[str, Any]:
    """Return a module's public functions and classes by their full names."""
    members = {f"{module.__name__}.{name}": getattr(module, name) for name in public_names(module)}
    return {name: v for name, v in members.items() if inspect.isfunction(v) or inspect.isclass(v)}


def guides_calls() -> dict[str, Any]:
    """Return the functions and classes that the guides' Python calls, by their full names."""
    code = "".join(block for page in GUIDES for block in python_blocks(page))
    called = set(re.findall(r"(?:(\w+)\.)?(\w+)\(", code))
    found: dict[str, Any] = {}
    for module in modules():
        for full_name, value in definitions(module).items():
            owner, name = full_name.split(".")[-2:]
            if {(owner, name), ("", name)} & called and value not in found.values():
                found[full_name] = value
    return found


def prose(text: str) -> str:
    """Escape what Markdown would take for markup outside code spans."""
    parts = re.split(r"(``.*?``|`.*?`)", text, flags=re.S)
    parts[::2] = [re.sub(r"([*<])", r"\\\1", part) for part in parts[::2]]
    return "".join(parts)


def examples(text: str) -> str:
    """Put the paragraphs that are interpreter sessions in code blocks."""
    return "\n\n".join(
        f"```pycon\n{part}\n```" if part.startswith(">>>") else prose(part)
        for part in text.split("\n\n")
    )


def entries(text: str) -> str:
    """Turn a section of names with indented descriptions into a list."""
    items = []
    for names, description in re.findall(r"^(\S.*)((?:\n(?: .*)?$)*)", text, re.M):
        label = ", ".join(f"`{name}`" for name in names.split(", "))
        words = prose(" ".join(description.split()))
        items.append(f"- {label}: {words}" if words else f"- {label}")
    return "\n".join(items)


def markdown(docstring: str | None) -> str:
    """Render a docstring of NumPy's layout."""
    opening, *sections = re.split(r"\n+(.+)\n-{3,}\n", inspect.cleandoc(docstring or ""))
    parts = [examples(opening)]
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        parts += [f"*{title}*", entries(text) if title in LIST_SECTIONS else examples(text)]
    return "\n\n".join(parts)


def call(name: str, value: Any) -> str:
    """Return how a function or class is called, with its defaults."""
    arguments = [
        argument.replace(annotation=argument.empty)
        for argument in inspect.signature(value).parameters.values()
        if argument.name != "self"
    ]
    return f"{name}{inspect.Signature(arguments)}".replace("<factory>", "...")


def members(owner: type) -> Iterator[str]:
    """Yield the public methods and properties that a class has from this package."""
    ours = [base for base in reversed(owner.__mro__) if base.__module__.startswith("ecogaze")]
    for name in dict.fromkeys(n for base in ours for n in vars(base) if not n.startswith("_")):
        member = getattr(owner, name, None)
        if inspect.isfunction(member) or inspect.ismethod(member):
            name = call(name, member)
        elif not isinstance(member, property | functools.cached_property):
            continue
        yield f"**`{owner.__name__}.{name}`**\n\n{markdown(inspect.getdoc(member))}"


def heading(name: str, value: Any) -> str:
    """Return a heading that tells a class from a function of the same name."""
    return f"class {name}" if inspect.isclass(value) else name


def definition(name: str, value: Any, level: int) -> Iterator[str]:
    """Yield the paragraphs about a function or class."""
    yield f"{'#' * level} {heading(name, value)}"
    if inspect.isfunction(value) or inspect.isfunction(vars(value).get("__init__")):
        whole = call(name.rpartition(".")[2], value)
        lines = textwrap.fill(whole, WIDTH, subsequent_indent="    ", break_on_hyphens=False)
        yield f"```text\n{lines}\n```"
    yield markdown(value.__doc__)
    if inspect.isclass(value):
        yield from members(value)


def commands(command: click.Command, parent: click.Context | None = None) -> Iterator[str]:
    """Yield the help of a command, or of those in a group."""
    context = click.Context(command, parent, command.name, terminal_width=100)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (member := command.get_command(context, name)) is not None:
                yield from commands(member, context)
    else:
        yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```"


def link(text: str, name: str, value: Any) -> str:
    """Return a link to the heading of a function or class."""
    return f"[`{text}`](#{heading(name, value).replace('.', '').replace(' ', '-').lower()})"


def paragraphs() -> Iterator[str]:
    """Yield the page. What has two names is described under the first."""
    yield INTRODUCTION
    yield "## The calls in the guides"
    first = guides_calls()
    yield ", ".join(link(name.removeprefix("ecogaze."), name, first[name]) for name in first)
    for name, value in first.items():
        yield from definition(name, value, 3)

    yield "## The other names"
    described = {value: name for name, value in first.items()}
    for module in modules():
        yield f"### Module {module.__name__}\n\n{markdown(module.__doc__)}"
        found = definitions(module)
        new = {name: value for name, value in found.items() if value not in described}
        described |= {value: name for name, value in new.items()}
        names = [link(name.rpartition(".")[2], described[v], v) for name, v in found.items()]
        yield ", ".join(names + [f"`{name}`" for name in public_names(module) if name.isupper()])
        for name, value in new.items():
            yield from definition(name, value, 4)

    yield "## Commands"
    yield from commands(group)


if __name__ == "__main__":
    sys.stdout.buffer.write(("\n\n".join(paragraphs()) + "\n").encode())
