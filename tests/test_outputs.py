"""What a command may replace."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import ecogaze
from ecogaze._base import provenance
from ecogaze._base.outputs import Writer, check_folder, whole_file, whole_folder, writing_as

WATCHED = ["people.csv", "--video", "v.mp4"]
SIMULATE = ["simulate", "v.mp4", "--observers", 2]
# Each ends in a file that it writes.
COMMANDS = {
    "simulate": [*SIMULATE, "-o", "out.csv"],
    "overlay": [*SIMULATE, "-o", "g.csv", "--overlay", "out.mp4"],
    "convert": ["convert", "people.csv", "-o", "out.parquet"],
    "events": ["events", *WATCHED, "-o", "out.csv"],
    "array": ["density", *WATCHED, "-o", "out.npy"],
    "picture": ["density", *WATCHED, "-o", "out.png"],
    "render": ["render", *WATCHED, "-o", "out.mp4"],
    "score": ["score", "spectral-residual", *WATCHED, "-o", "out.csv"],
    "fit": ["fit", *WATCHED, "--unlabelled", "-o", "out.json"],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    ecogaze.video.write_video("v.mp4", rng.integers(0, 256, (30, 48, 64), np.uint8), 10)
    x, y = rng.uniform(5, 40, (2, 40)).repeat(15, 1) + rng.normal(0, 0.2, (2, 600))
    time_s, observer = np.tile(np.arange(150) / 50, 4), np.arange(4).repeat(150)
    ecogaze.write_gaze(ecogaze.Gaze(time_s, x, y, observer, size=(64, 48)), "people.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_command_replaces_its_own_output_and_needs_force_for_any_other(cli, command):
    output = Path(command[-1])
    for earlier in ("foreign", "edited"):
        output.write_text(earlier)
        before, refused = contents(), cli(*command)
        assert (refused.status, "--force" in refused.err, contents()) == (1, True, before)
        output.chmod(0o600)
        mode = output.stat().st_mode
        assert [cli(*command, *force).status for force in (["--force"], [])] == [0, 0]
        assert (output.stat().st_size > 100, output.stat().st_mode) == (True, mode)


@pytest.mark.parametrize(
    "command",
    [
        ["density", "people.csv", "--fps", 10, "-o", "v.mp4"],
        [*SIMULATE, "-o", "people.csv"],
        [*SIMULATE, "-o", "copy.csv"],
        ["events", "people.csv", "-o", "copy.csv"],
        ["fit", "people.csv", "--fps", 10, "-o", "copy.json"],
        ["fit", "copy.csv", "--fps", 10, "-o", "people.json"],
    ],
)
def test_videos_recordings_and_sidecars_are_kept(cli, command):
    assert cli("convert", "people.csv", "-o", "copy.csv").status == 0
    before = contents()
    assert "--force" in cli(*command).err
    assert contents() == before


def test_force_never_replaces_an_input(cli):
    assert "is an input" in cli("render", *WATCHED, "-o", "v.mp4", "--force").err


def test_a_simulation_is_known_wherever_it_came_from_until_it_is_edited(cli):
    ecogaze.write_gaze(ecogaze.simulate("v.mp4", 2).gaze, "g.csv")
    assert cli(*SIMULATE, "-o", "g.csv").status == 0
    sidecar = Path("g.json")
    sidecar.write_text(json.dumps(json.loads(sidecar.read_text()) | {"remark": "mine"}))
    assert "g.json has been changed" in cli(*SIMULATE, "-o", "g.csv").err


def test_an_empty_file_and_a_moved_folder_need_no_force(cli):
    Path("a").mkdir()
    Path("a/out.npy").touch()
    assert cli("density", *WATCHED, "-o", "a/out.npy").status == 0
    shutil.copytree("a", "b")
    assert cli("density", *WATCHED, "-o", "b/out.npy").status == 0


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_side_file_never_replaces_a_foreign_or_edited_one(cli, force):
    Path("out.videos.csv").write_text("mine")
    for _ in range(2):
        assert "the new one is out.videos-2.csv" in cli(*COMMANDS["score"], *force).err
    with Path("out.videos-2.csv").open("a") as table:
        table.write("a remark")
    assert "the new one is out.videos-3.csv" in cli(*COMMANDS["score"], *force).err
    assert Path("out.videos.csv").read_text() == "mine"
    assert Path("out.videos-2.csv").read_text().endswith("a remark")


def test_a_folder_is_replaced_only_as_it_was_written(cli):
    command = ["density", *WATCHED, "-o", "maps"]
    assert [cli(*command).status for _ in range(2)] == [0, 0]
    assert len(list(Path("maps").iterdir())) == 30
    with writing_as(Writer("density")), pytest.raises(ValueError, match="holds an input"):
        check_folder("maps", ["maps/000001.png"])
    Path("maps/notes.txt").write_text("mine")
    before = contents()
    assert "new or empty" in cli(*command, "--force").err
    assert contents() == before


@pytest.mark.skipif(sys.platform == "win32", reason="has no such modes")
def test_the_draft_of_a_private_output_is_private_too():
    Path("private").mkdir(0o750)
    Path("people.csv").chmod(0o640)
    for whole, name, mode in [(whole_file, "people.csv", 0o640), (whole_folder, "private", 0o750)]:
        with whole(name) as draft:
            assert draft.stat().st_mode & 0o077 == 0
        assert Path(name).stat().st_mode & 0o777 == mode


def test_the_digest_of_a_large_file_reaches_its_end(monkeypatch):
    monkeypatch.setattr(provenance, "_PIECE_BYTES", 4)
    digests = set()
    for content in (b"a" * 6400, b"a" * 6401, b"a" * 6300 + b"b" * 100):
        Path("large").write_bytes(content)
        digests.add(provenance.digest_of(Path("large")))
    assert len(digests) == 3
