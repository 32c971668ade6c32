import numpy as np
import pytest

from ecogaze import reports
from ecogaze.reports import Plot, Report, Section, Table

AWKWARD = '<b id="x">a & $\\b_^$'


def report_of(*parts, reason=None):
    return Report(AWKWARD, AWKWARD, [Section(AWKWARD, AWKWARD, parts, reason)])


def test_names_stay_text_in_prose_tables_and_figures(tmp_path):
    figure, (left, right) = reports.new_figure(1, 2, height_in=2)
    left.bar([AWKWARD], [1], label=AWKWARD)
    left.legend()
    right.loglog([1, 100], [1, 100])
    table = Table("t", AWKWARD, {AWKWARD: [AWKWARD]})
    report = report_of(AWKWARD, table, Plot(AWKWARD, figure), reason=AWKWARD)
    page = reports.write_report(report, tmp_path / "r.html")[0].read_text()
    assert "<b id" not in page
    assert page.count("&lt;b id=&quot;x&quot;&gt;a &amp; ") == 13
    assert 'src="data:image/png;base64,' in page
    assert "http" not in page.split("base64,")[0]


def test_a_long_table_is_cut_on_the_page_and_whole_in_its_file(tmp_path):
    columns = {"n": np.arange(500), "p": np.r_[np.nan, 1e-7, np.full(498, 0.12345)]}
    page, table = reports.write_report(report_of(Table("t", "", columns)), tmp_path / "r.html")
    assert table == tmp_path / "r.t.csv"
    assert len(table.read_text().splitlines()) == 501
    for text in ["The first 200 of 500 rows", "<td>&ndash;</td>", ">1.0e-07<", ">0.123<"]:
        assert text in page.read_text()


def test_a_table_never_replaces_an_input(tmp_path):
    recording = tmp_path / "r.gaze.csv"
    recording.write_text("precious")
    report = report_of(Table("gaze", "", {"n": [1]}))
    with pytest.raises(ValueError, match="is an input"):
        reports.write_report(report, tmp_path / "r.html", [recording])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(("name", "columns"), [("../t", {"n": [1]}), ("t", {"a": [1], "b": []})])
def test_malformed_tables_are_refused(name, columns):
    with pytest.raises(ValueError, match="table"):
        Table(name, "", columns)


def test_a_rewritten_report_leaves_no_table_of_the_old_one(tmp_path):
    kept, gone, read = (Table(name, "", {"n": [1]}) for name in ("kept", "gone", "read"))
    reports.write_report(report_of(kept, gone, read), tmp_path / "r é.html")
    (tmp_path / "copy.html").write_bytes((tmp_path / "r é.html").read_bytes())
    reports.write_report(report_of(), tmp_path / "copy.html")
    assert (tmp_path / "r é.gone.csv").exists()
    reports.write_report(report_of(kept), tmp_path / "r é.html", [tmp_path / "r é.read.csv"])
    assert {file.name for file in tmp_path.glob("*.csv")} == {"r é.kept.csv", "r é.read.csv"}


def test_an_edited_table_or_a_damaged_record_removes_nothing(tmp_path):
    edited, plain = (Table(name, "", {"n": [1]}) for name in ("edited", "plain"))
    reports.write_report(report_of(edited), tmp_path / "r.html")
    (tmp_path / "r.edited.csv").write_text("n,remark\n1,mine\n")
    reports.write_report(report_of(plain), tmp_path / "r.html")
    for record in (tmp_path / ".ecogaze").iterdir():
        record.write_text("[1")
    reports.write_report(report_of(), tmp_path / "r.html")
    assert {file.name for file in tmp_path.glob("*.csv")} == {"r.edited.csv", "r.plain.csv"}


def test_a_table_does_not_replace_other_data_of_its_name(tmp_path):
    theirs = tmp_path / "bus.fixations.csv"
    theirs.write_text("observer,start_s,duration_s,x,y\n")
    for _ in range(2):
        report = report_of(Table("fixations", "", {"n": [1]}))
        page, table = reports.write_report(report, tmp_path / "bus.html")
        assert table.name == "bus.fixations-2.csv"
        assert f'href="{table.name}"' in page.read_text()
        page.unlink()
    assert theirs.read_text().startswith("observer")


def test_minor_ticks_of_log_axes_are_plain_numbers():
    figure, (axes,) = reports.new_figure()
    axes.plot([0.3, 1.5], [1, 2])
    reports.log_axes(axes, "x")
    figure.draw_without_rendering()
    assert "0.6" in [label.get_text() for label in axes.get_xticklabels(minor=True)]


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_figures_are_written_on_request_and_go_with_their_page(tmp_path, kind, start):
    plots = [Plot(AWKWARD, reports.new_figure()[0]) for _ in range(2)]
    plots[0].figure.suptitle(AWKWARD)
    page, *files = reports.write_report(report_of(*plots), tmp_path / "r.html", figures=kind)
    assert [file.name for file in files] == [f"r.figure1.{kind}", f"r.figure2.{kind}"]
    for file in files:
        assert (file.read_bytes()[: len(start)], file.name in page.read_text()) == (start, True)
    reports.write_report(report_of(*plots), page)
    assert not any(file.exists() for file in files)


def test_a_page_ends_with_its_methods_and_cites_only_what_they_name(tmp_path):
    report = Report("NSS", "", [], ["fixations are EyeMMV's", AWKWARD])
    page = reports.write_report(report, tmp_path / "r.html")[0].read_text()
    methods = page.rpartition("<h2>Methods</h2>")[2]
    assert "Fixations are EyeMMV&#x27;s. &lt;b id" in methods
    assert (methods.count("Krassanakis"), methods.count('class="reference"')) == (2, 1)
