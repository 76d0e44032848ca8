"""GML. NetworkX refuses files that repeat an edge or a label, which published ones do."""

import html
import re
from collections.abc import Iterator
from typing import Any

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import to_network
from planted.io.formats.declared import Declared, typed
from planted.io.options import ReadOptions
from planted.io.source import Source
from planted.text import quoted

_ENTRY = re.compile(r'(?:\s|#[^\n]*+)*+(?:(\])|([A-Za-z_][\w.-]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)|(\S)|\Z)')


def read_gml(source: Source, options: ReadOptions) -> Data:
    found, graphs = Declared(), 0
    for path, fields in _lists(source.text(options.encoding)):
        if path == ("graph", "node"):
            found.add_vertex(_take(fields, "id"), fields)
        elif path == ("graph", "edge"):
            found.add_edge(_take(fields, "source"), _take(fields, "target"), fields)
        elif path == ("graph",):
            found.directed = _take(fields, "directed") == "1"
            graphs += 1
    if graphs != 1:
        raise InputError(f"a GML file must hold one graph; it holds {graphs}")
    return to_network(found.edges(options, weights=("weight", "value")), options)


def _take(fields: dict[str, Any], name: str) -> str | None:
    """Remove a key that the format defines, and give its text. `ID` stands for `id` only where that is absent."""
    key = name if name in fields else next((key for key in fields if key.lower() == name), None)
    return None if key is None else str(fields.pop(key))


def _lists(text: str) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each bracketed list of the top two levels as it closes: the keys that lead to it, and its values."""
    path: list[str] = []
    fields: list[dict[str, Any]] = [{}]
    for entry in _ENTRY.finditer(text):
        close, key, value, stray = entry.groups()
        if stray or (close and not path):
            at = entry.end() - 1
            line = text.count("\n", 0, at) + 1
            raise InputError(f"line {line} is not GML, from {quoted(text[at : at + 50].splitlines()[0])}")
        if value == "[":
            path.append(key.lower())
            fields.append({})
        elif close:
            if len(path) <= 2:
                yield tuple(path), fields[-1]
            del path[-1], fields[-1]
        elif key:
            is_text = value[0] == '"' or key.lower() in ("label", "name")
            fields[-1].setdefault(key, _unescape(value.strip('"')) if is_text else typed(value))
    if path:
        raise InputError(f"it is damaged or incomplete: the list {quoted(path[-1])} is never closed")


def _unescape(text: str) -> str:
    """Only complete entities: the `&copy=1` of an address is no copyright sign."""
    return re.sub(r"&#?\w{1,31};", lambda entity: html.unescape(entity[0]), text) if "&" in text else text
