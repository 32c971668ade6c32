import numpy as np
import pytest

from ecogaze import demo


@pytest.mark.parametrize("name", ["gaze.csv", "scene.mp4"])
def test_the_demo_spares_files_that_it_did_not_write(cli, tmp_path, name):
    (tmp_path / name).write_text("my own work")
    assert "no earlier output of ecogaze demo" in cli("demo", "-o", tmp_path).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my own work"]


def test_the_demo_can_be_run_again(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "SIZE", (64, 48))
    monkeypatch.setattr(demo, "DURATION_S", 1)
    monkeypatch.setattr(demo, "scene_frames", lambda: np.zeros((demo.FPS, 48, 64, 3), np.uint8))
    assert cli("demo", "-o", tmp_path, "--model", "none").status == 1
    assert not any(tmp_path.iterdir())
    assert [cli("demo", "-o", tmp_path, "--model", "paper").status for _ in range(2)] == [0, 0]


def test_the_made_up_experiment_replaces_only_itself(cli, tmp_path):
    command = "demo", "--experiment", "-o", tmp_path / "study"
    assert "--seed does not apply" in cli(*command, "--seed", 2).err
    assert [len(cli(*command).out.splitlines()) for _ in range(2)] == [10, 10]
    (tmp_path / "study" / "p01.asc").write_text("mine")
    assert "needs a new or empty folder" in cli(*command).err
    assert (tmp_path / "study" / "p01.asc").read_text() == "mine"
