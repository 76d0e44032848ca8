"""Results from `planted detect --json` of release 0.1.0. Users keep such files: never remake these."""

import json
from pathlib import Path

import pytest

from planted.errors import InputError
from planted.results import Result

STORED = Path(__file__).with_name("stored")


def assert_only_empty_fields_were_added(old, new):
    if isinstance(old, dict):
        assert [new[key] for key in new.keys() - old.keys()] == [None] * (len(new) - len(old))
        for key, value in old.items():
            assert_only_empty_fields_were_added(value, new[key])
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_only_empty_fields_were_added(*pair)
    else:
        assert old == new


@pytest.mark.parametrize("name", ["network", "matrix"])
def test_a_stored_result_opens_whole(name, tmp_path):
    path = STORED / f"{name}.json"
    result = Result.load(path)
    result.write_json(tmp_path / "again.json")
    old, new = json.loads(path.read_bytes()), json.loads((tmp_path / "again.json").read_bytes())
    assert (old.pop("schema"), new.pop("schema")) == (1, 2)
    assert_only_empty_fields_were_added(old, new)
    assert Result.load(tmp_path / "again.json") == result
    assert str(result).startswith(f"Read {name}.")
    assert "Structure found" in result.to_html()


def test_stored_findings_can_be_exported():
    members = Result.load(STORED / "network.json").members()
    assert members.select("kind", "dimension").unique().rows() == [("geometric", 2)]
    assert members["x2"].null_count() == 0
    assert Result.load(STORED / "matrix.json").factors()["mode"].to_list() == [1] * 20 + [2] * 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema": 3}', "not a result of schema 1"),
        ("[]", "not a result of schema 1"),
        ('{"schema": 1, "tests": [{}]}', "incomplete or altered"),
        ('{"schema": 1, "dete', "cannot read a result"),
    ],
)
def test_anything_else_is_refused(text, message, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Result.load(tmp_path / "other.json")
