import dataclasses
import json

import pytest

from ecogaze import FormatError
from ecogaze.model import MODELS, default_parameters, load_parameters, save_parameters


@pytest.mark.parametrize("model", MODELS)
def test_parameters_survive_a_file(model, tmp_path):
    save_parameters(default_parameters(model), tmp_path / "p.json")
    assert load_parameters(tmp_path / "p.json") == default_parameters(model)


def test_a_typed_file_changes_only_what_it_names(tmp_path):
    typed = {"model": "paper", "shift": {"long_saccade": {"median_step_px": 100}}}
    (tmp_path / "p.json").write_text(json.dumps(typed), encoding="utf-8-sig")
    loaded, paper = load_parameters(tmp_path / "p.json"), default_parameters("paper")
    assert dataclasses.astuple(loaded.shift.long_saccade) == (1.72, 100)
    assert dataclasses.replace(loaded, shift=paper.shift) == paper


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"model": "paper",\n oops}', "line 2"),
        ("[" * 100_000, "not a JSON"),
        ("[]", '"model"'),
        ('{"model": "paper", "format": 3}', "format 3"),
        ('{"model": "paper", "patches": {"mots": 3}}', "mots"),
        ('{"model": "paper", "patches": {"most": 2.5}}', "most"),
        ('{"model": "paper", "patches": 3}', "patches"),
        ('{"model": "paper", "action": {"prior": [1, 1]}}', "3 values"),
        ('{"model": "paper", "shift": {"fixation": {"alpha": NaN}}}', "alpha must be finite"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "p.json").write_text(text)
    with pytest.raises(FormatError, match=cause):
        load_parameters(tmp_path / "p.json")
