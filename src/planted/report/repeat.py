"""The command and the Python call that repeat a run."""

import shlex
from pathlib import PurePath
from typing import Any

from planted.io.options import OPPOSITES
from planted.report.files import option_files
from planted.results import Outcome, Result

_FLAGS = {"kind": "as", "rng": "seed"}
_MOST_ITEMS = 12


def command(result: Outcome, verb: str = "detect") -> str | None:
    """None if the data, or an option, was an object in memory and not a file."""
    source, settings = result.input.get("source"), _settings(result)
    if source in (None, "the stream") or any(map(_is_object, settings, settings.values())):
        return None
    file = _file(source)
    arguments = ["planted", verb, f"./{file}" if file.startswith("-") and file != "-" else file]
    for name, value in settings.items():
        flag = _FLAGS.get(name, name.replace("_", "-"))
        if value is False:
            arguments.append("--" + OPPOSITES.get(name, f"no-{flag}"))
        else:
            arguments += [f"--{flag}"] if value is True else [f"--{flag}", str(value)]
    return shlex.join(arguments)


def call(result: Outcome, verb: str = "detect") -> str:
    """Long lists and the user's own code are not spelled out: `result.settings` holds them."""
    arguments = ["data" if command(result) is None else repr(_file(result.input["source"]))]
    for name, value in _settings(result).items():
        long = _is_object(name, value) and (isinstance(value, str) or len(value) > _MOST_ITEMS)
        arguments.append(f"{name}=result.settings[{name!r}]" if long else f"{name}={value!r}")
    return f"planted.{verb}({', '.join(arguments)})"


def _is_object(name: str, value: Any) -> bool:
    return isinstance(value, list | dict) or (name in ("null", "test") and value.startswith("<"))


def _settings(result: Outcome) -> dict[str, Any]:
    settings = result.settings | ({"alpha": result.alpha} if isinstance(result, Result) else {}) | {"rng": result.seed}
    settings |= {name: _file(path) for name, path in option_files(result).items()}
    columns = settings.get("columns")
    if isinstance(columns, list) and not any("," in str(column) for column in columns):
        settings["columns"] = ",".join(map(str, columns))
    return settings


def _file(title: str) -> str:
    """A page is passed on, so it names a file without the folders of its maker's machine."""
    path = PurePath(title)
    return "-" if title == "standard input" else path.name if path.is_absolute() else title
