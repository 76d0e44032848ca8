import re

from click.testing import CliRunner

from planted.cli import main


def test_the_demo_finds_the_group_that_it_hid(tmp_path):
    done = CliRunner().invoke(main, ["demo", "--report", str(tmp_path / "demo.html")], catch_exceptions=False)
    text = " ".join(done.stdout.split())
    assert done.exit_code == 0
    assert "Structure found" in text
    assert float(re.search(r"\(F1 ([\d.]+)\)", text)[1]) >= 0.9
    assert "Positions in group 1" in (tmp_path / "demo.html").read_text("utf-8")
