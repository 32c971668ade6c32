"""Print the reference page from the package's own docstrings and options.

Usage: python docs/make_reference.py > docs/reference.md
"""

import inspect
from collections.abc import Iterator
from typing import Any

import click

import ecogaze
from ecogaze.cli import group


def command_lines(command: click.Command, parent: click.Context | None = None) -> Iterator[str]:
    """Yield the help of a command, or of those in a group."""
    context = click.Context(command, parent, command.name, terminal_width=100)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if (member := command.get_command(context, name)) is not None:
                yield from command_lines(member, context)
    else:
        yield f"\n### {context.command_path}\n\n```text\n{command.get_help(context)}\n```"


def public_names(module: Any) -> list[str]:
    """Return a package's exports, or what a plain module defines."""
    if hasattr(module, "__all__"):
        return sorted(module.__all__)
    defined = (
        n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
    )
    return sorted(name for name in defined if not name.startswith("_"))


def summary(value: Any) -> str:
    """Return the first line of a docstring."""
    return (inspect.getdoc(value) or "").partition("\n")[0]


def module_lines(module: Any) -> Iterator[str]:
    """Yield a list of a module's functions and classes, then those of its submodules."""
    yield f"\n### {module.__name__}\n\n{summary(module)}\n"
    members = {name: getattr(module, name) for name in public_names(module)}
    for name, value in members.items():
        if inspect.isfunction(value):
            arguments = inspect.signature(value).parameters.values()
            bare = inspect.Signature([a.replace(annotation=a.empty) for a in arguments])
            yield f"- `{name}{bare}`: {summary(value)}"
        elif inspect.isclass(value):
            yield f"- `{name}`: {summary(value)}"
    for value in filter(inspect.ismodule, members.values()):
        yield from module_lines(value)


if __name__ == "__main__":
    print("# Reference\n\nMade by `docs/make_reference.py`. `help()` has each name's full text.")
    print("\n## Commands", *command_lines(group), "\n## Python", *module_lines(ecogaze), sep="\n")
