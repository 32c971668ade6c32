"""A report as HTML that needs no other file, no network and no script."""

import base64
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from importlib import resources
from pathlib import Path
from urllib.parse import quote

import numpy as np

from .._base import checks
from .._base.outputs import PathLike, check_outputs, check_suffix, side_files, whole_file
from .._base.tables import write_table
from .._base.version import __version__
from .content import Plot, Section, Table
from .figures import file_of
from .methods import methods_paragraph

MOST_ROWS_SHOWN = 200
FIGURE_FORMATS = ("svg", "pdf")


# The files beside a page: of its tables by name, and of its plots by `id`.
Files = dict[str | int, Path]


@dataclass(frozen=True, repr=False)
class Report:
    """A titled series of sections.

    `methods` are sentences with the settings. They end the page as one paragraph, which cites the
    published methods that they name.
    """

    title: str
    summary: str
    sections: Sequence[Section]
    methods: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<Report: {self.title}; {len(self.sections)} sections>"

    def _repr_html_(self) -> str:
        """A notebook shows the page in a frame, which keeps their styles apart."""
        page = "\n".join(_page(replace(self, sections=[s.drawn() for s in self.sections]), {}))
        page = page.replace("<nav>", '<nav style="display:none">', 1)  # its links would leave
        style = "width:100%;height:70vh;border:0"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{escape(page)}"></iframe>'

    @property
    def tables(self) -> list[Table]:
        """Every table, in order."""
        parts = (part for section in self.sections for part in section.parts)
        return [part for part in parts if isinstance(part, Table)]


def table_path(page: PathLike, name: str) -> Path:
    """Return where the table `name` of the report at `page` is written.

    Examples
    --------
    >>> table_path("report.html", "amplitudes").name
    'report.amplitudes.csv'
    """
    return Path(page).with_suffix(f".{name}.csv")


def check_report_path(path: PathLike, tables: Iterable[str], inputs: Iterable[object] = ()) -> None:
    """Refuse a report whose page is not named as HTML, or whose files would replace an input."""
    check_suffix(path, "a report", (".html", ".htm"))
    check_outputs([path], inputs, [table_path(path, name) for name in tables])


def write_report(
    report: Report, path: PathLike, inputs: Iterable[object] = (), *, figures: str | None = None
) -> list[Path]:
    """Write the page and its tables, and return their paths, the page first.

    Nothing is written if one of them would replace a file among `inputs`. The tables of an earlier
    page at `path` are replaced or removed. Where a foreign or edited file has a table's name, the
    table gets a number, as in ``report.fixations-2.csv``.

    Parameters
    ----------
    report
        Such as that of a study or a comparison.
    path
        The page, which ends in .html.
    inputs
        Files that nothing may replace.
    figures
        "svg" or "pdf" also writes each figure, as ``report.figure1.svg`` and so on.

    Returns
    -------
    list of Path
        The page, then its tables, and then any figures.

    Examples
    --------
    >>> section = Section("Counts", "One table.", [Table("counts", "", {"n": [1]})])
    >>> [path.name for path in write_report(Report("Title", "", [section]), "r.html")]
    ['r.html', 'r.counts.csv']
    """
    check_report_path(path, [table.name for table in report.tables], inputs := list(inputs))
    if figures is not None:
        checks.one_of("figures", figures, FIGURE_FORMATS)
    report = replace(report, sections=[section.drawn() for section in report.sections])
    plots = [part for each in report.sections for part in each.parts if isinstance(part, Plot)]
    with whole_file(path) as draft, side_files(path, inputs) as free_name:
        files: Files = {t.name: free_name(table_path(path, t.name)) for t in report.tables}
        for number, plot in enumerate(plots if figures else (), 1):
            files[id(plot)] = free_name(Path(path).with_suffix(f".figure{number}.{figures}"))
        # File names that are not valid Unicode must not cost the report.
        draft.write_text("\n".join(_page(report, files)), encoding="utf-8", errors="replace")
        for table in report.tables:
            write_table(files[table.name], table.columns)
        for plot in plots if figures else ():
            with whole_file(files[id(plot)]) as file:
                file.write_bytes(file_of(plot.figure, str(figures)))
    return [Path(path), *files.values()]


def _page(report: Report, files: Files) -> Iterator[str]:
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    yield '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f"<title>{escape(report.title)}</title>\n<style>\n{style}</style>\n</head>\n<body>"
    yield f"<h1>{escape(report.title)}</h1>\n<p>{escape(report.summary)}</p>\n<nav>"
    for number, section in enumerate(report.sections, 1):
        yield f'<a href="#section-{number}">{escape(section.title)}</a>'
    yield '<a href="#methods">Methods</a>\n</nav>'
    for number, section in enumerate(report.sections, 1):
        yield f'<section id="section-{number}">'
        yield from _section(section, files)
        yield "</section>"
    paragraph, references = methods_paragraph(report.methods)
    yield f'<section id="methods">\n<h2>Methods</h2>\n<p>{escape(paragraph)}</p>'
    yield from (f'<p class="reference">{escape(reference)}</p>' for reference in references)
    yield f"</section>\n<footer>Made by ecogaze {__version__}</footer>\n</body>\n</html>\n"


def _section(section: Section, files: Files) -> Iterator[str]:
    yield f"<h2>{escape(section.title)}</h2>\n<p>{escape(section.summary)}</p>"
    if section.reason is not None:
        yield f'<p class="reason"><b>Not shown:</b> {escape(section.reason)}</p>'
    for part in section.parts:
        if isinstance(part, Table):
            yield from _table(part, _link(files[part.name]) if files else "")
        elif isinstance(part, Plot):
            picture, caption = base64.b64encode(file_of(part.figure)).decode(), escape(part.caption)
            yield f'<figure><img alt="{caption}" src="data:image/png;base64,{picture}">'
            file = files.get(id(part))
            link = f" {_link(file)}" if file else ""
            yield f"<figcaption>{caption}{link}</figcaption></figure>"
        else:
            yield f"<p>{escape(str(part))}</p>"


def _link(file: Path) -> str:
    return f'<a href="{quote(file.name, errors="surrogateescape")}">{file.suffix[1:].upper()}</a>'


def _table(table: Table, link: str) -> Iterator[str]:
    if not table.shown:
        yield f"<figure><figcaption>{escape(table.caption)} {link}</figcaption></figure>"
        return
    columns = [list(values[:MOST_ROWS_SHOWN]) for values in table.columns.values()]
    kinds = [' class="text"' if any(isinstance(v, str) for v in each) else "" for each in columns]
    yield '<figure><div class="scroll"><table>\n<thead><tr>'
    for name, kind in zip(table.columns, kinds, strict=True):
        yield f"<th{kind}>{escape(name)}</th>"
    yield "</tr></thead>\n<tbody>"
    for row in zip(*columns, strict=True):
        cells = (f"<td{kind}>{_cell(value)}</td>" for value, kind in zip(row, kinds, strict=True))
        yield f"<tr>{''.join(cells)}</tr>"
    rows = len(next(iter(table.columns.values())))
    cut = f" The first {MOST_ROWS_SHOWN} of {rows:,} rows." if rows > MOST_ROWS_SHOWN else ""
    yield f"</tbody></table></div>\n<figcaption>{escape(table.caption)}{cut} {link}</figcaption>"
    yield "</figure>"


def _cell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float | np.floating):
        return "&ndash;" if value is None else escape(str(value))
    if math.isnan(value):
        return "&ndash;"
    size = abs(float(value))
    if 0 < size < 0.001 or size >= 1e9:
        return f"{value:.1e}"
    return f"{value:,.{3 if size < 10 else 2 if size < 100 else 1}f}"
