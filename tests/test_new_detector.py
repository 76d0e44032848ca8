"""The worked example in docs/architecture.md, as it stands there."""

import re
import shlex
import sys
from pathlib import Path

from click.testing import CliRunner

from planted import registry, searches
from planted.cli import main

PAGE = (Path(__file__).resolve().parents[1] / "docs" / "architecture.md").read_text("utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]


def test_one_file_and_one_line_add_a_detector(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ego.py").write_text(block("python"))
    monkeypatch.setattr(searches, "__path__", [*searches.__path__, str(tmp_path)])
    monkeypatch.setattr(registry, "DETECTORS", [*registry.DETECTORS, *eval(block("diff")[1:], vars(registry))])
    lines = (shlex.split(line)[1:] for line in block("sh").splitlines())
    _, found, power = runs = [CliRunner().invoke(main, line, catch_exceptions=False) for line in lines]
    del sys.modules["planted.searches.ego"]
    assert [run.exit_code for run in runs] == [0, 0, 0]
    summary = " ".join(found.stdout.split())
    assert "Structure found" in summary
    assert "the vertex in most triangles" in summary
    assert re.search(r"Group 1: \d+ members, dense .* found by the ego test", summary)
    assert re.search(r"(?i)power\s+1(\.0+)?\s", power.stdout)
