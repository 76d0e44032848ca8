"""Where a result may be written: anywhere but over the files that it was made from."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from planted.io.atomic import PathLike, replacing

if TYPE_CHECKING:
    from planted.results import Outcome

FILE_OPTIONS = ("blocks", "group", "vertices", "covariates", "coordinates")


def output(result: "Outcome", path: PathLike) -> AbstractContextManager[Path]:
    """A temporary path that becomes `path` once it is written whole."""
    inputs = [result.input.get("source"), *option_files(result).values()]
    return replacing(path, [os.path.expanduser(name) for name in inputs if name])


def option_files(result: "Outcome") -> dict[str, str]:
    """The options of the run that were given as files."""
    values = {name: result.settings.get(name) for name in FILE_OPTIONS}
    return {name: value for name, value in values.items() if isinstance(value, str)}


def write_text(result: "Outcome", text: str, path: PathLike) -> None:
    with output(result, path) as temporary:
        temporary.write_text(text, encoding="utf-8")
