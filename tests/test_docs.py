"""Every example in the manual and in the docstrings runs."""

import doctest
import re
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import matplotlib
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).resolve().parents[1]
PAGES = {str(page.relative_to(ROOT)): page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("src/planted/**/*.py"))
    if re.search(r"^\s*>>> ", path.read_text("utf-8"), re.MULTILINE)
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("name", [name for name, page in PAGES.items() if "```python" in page.read_text("utf-8")])
def test_a_pages_examples_run_in_order(name, monkeypatch):
    text = PAGES[name].read_text("utf-8")
    examples = list(EXAMPLE.finditer(text))
    assert len(examples) == text.count("```python"), "an example is indented or left open"
    script = ModuleType("example")  # Dataclasses look their module up by name.
    monkeypatch.setitem(sys.modules, "example", script)
    for example in examples:
        # The blank lines make a traceback give the line of the page.
        code = "\n" * text.count("\n", 0, example.start(1)) + example[1]
        exec(compile(code, str(PAGES[name]), "exec"), vars(script))


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples_give_what_they_show(name):
    failed, attempted = doctest.testmod(import_module(name), verbose=False)
    assert attempted
    assert not failed


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    prose = re.sub(r"```.*?```|`[^`]*`", "", PAGES[name].read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert not [target for target in targets if not (PAGES[name].parent / target).exists()]


def test_the_reference_names_every_flag_of_detect():
    from planted.cli.detect import command

    text = PAGES["docs/api.md"].read_text("utf-8") + PAGES["docs/formats.md"].read_text("utf-8")
    flags = [flag for option in command.params for flag in option.opts + option.secondary_opts]
    assert not [flag for flag in flags if flag.startswith("--") and not re.search(f"{flag}[ `]", text)]
