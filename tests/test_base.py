"""The pieces that every layer shares."""

import errno
import pickle
import platform
import re
from pathlib import Path

import numpy as np
import pytest

from ecogaze import FormatError, FrameClock, runtime
from ecogaze._base.outputs import check_outputs, whole_file, whole_folder


def test_a_format_error_crosses_processes():
    assert str(pickle.loads(pickle.dumps(FormatError("a.csv", "bad", 3)))) == "a.csv, line 3: bad"


def test_a_frames_rounded_start_falls_in_that_frame():
    clock = FrameClock.regular(30000 / 1001, 1000)
    assert clock.frame_of(clock.start_s.round(6)).tolist() == list(range(1000))
    assert clock.frame_of([np.nan, clock.duration_s]).tolist() == [-1, -1]


@pytest.mark.parametrize("whole", [whole_file, whole_folder])
def test_an_interrupted_output_leaves_nothing(whole, tmp_path):
    with pytest.raises(KeyboardInterrupt), whole(tmp_path / "out"):
        raise KeyboardInterrupt
    assert not any(tmp_path.iterdir())


def test_outputs_never_replace_inputs_each_other_or_full_folders(tmp_path):
    (source := tmp_path / "in.csv").write_text("kept")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(ValueError, match="is an input"):
        check_outputs([tmp_path / "link.csv"], [source])
    with pytest.raises(ValueError, match="two outputs"):
        check_outputs([tmp_path / "a", tmp_path / "b" / ".." / "a"])
    with pytest.raises(ValueError, match="new or empty"), whole_folder(tmp_path):
        pass
    assert source.read_text() == "kept"


def test_a_thread_limit_ends_with_its_block():
    before = runtime.thread_count()
    with runtime.use_threads(7):
        assert (runtime.thread_count(), runtime.thread_count(3)) == (7, 3)
    assert runtime.thread_count() == before


@pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="reads x86 flags"
)
def test_the_vector_paths_are_those_that_linux_finds():
    flags = set(re.search(r"^flags\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)[1].split())
    avx2 = {"avx2", "fma", "bmi1", "bmi2", "popcnt"}
    avx512 = avx2 | {"avx512f", "avx512bw", "avx512dq", "avx512vl"}
    needs = {"baseline": set(), "avx2": avx2, "avx512": avx512}
    assert list(runtime.vector_paths()) == [path for path in needs if needs[path] <= flags]


def test_info_names_the_vector_path(cli, vector_path):
    assert f"vector path: {vector_path}\n" in cli("info").out


@pytest.mark.parametrize(
    "arguments", [["nonsense"], ["simulate"], ["simulate", "none.mp4", "-o", "x"]]
)
def test_a_wrong_command_gets_one_line(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.err.count("\n")) == (2, 1)


def test_no_picture_goes_into_a_folder_of_frames(tmp_path):
    (tmp_path / "1.png").touch()
    for name in ("1.png", "plot.PNG"):
        with pytest.raises(ValueError, match="among the input's frames"):
            check_outputs([tmp_path / name], [tmp_path])
    check_outputs([tmp_path / "gaze.csv", tmp_path / "plots" / "1.png"], [tmp_path])
    with pytest.raises(ValueError, match="is not a folder"):
        check_outputs([tmp_path / "1.png" / "new" / "gaze.csv"])


@pytest.mark.parametrize("named", [False, True])
def test_a_full_disk_is_reported_under_the_outputs_name(tmp_path, named):
    with pytest.raises(OSError, match=r"out\.csv"), whole_file(tmp_path / "out.csv") as draft:
        raise OSError(errno.ENOSPC, "No space left on device", draft if named else None)


def test_a_thread_that_cannot_start_gets_one_line(cli, monkeypatch):
    def refuse():
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(runtime, "vector_path", refuse)
    assert cli("info").err == "ecogaze: not enough memory for another thread; try fewer --threads\n"
