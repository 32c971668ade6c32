from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

import ecogaze
from ecogaze.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)


@pytest.fixture(scope="session")
def shared():
    """The folder of real clips, recordings and reference values beside the project."""
    if not SHARED.is_dir():
        pytest.skip("../shared is absent")
    return SHARED


@pytest.fixture(params=ecogaze.runtime.vector_paths())
def vector_path(request):
    """Runs the test once on each vector path of this machine."""
    before = ecogaze.runtime.vector_path()
    ecogaze.runtime.set_vector_path(request.param)
    yield request.param
    ecogaze.runtime.set_vector_path(before)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
