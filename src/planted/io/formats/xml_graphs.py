"""GraphML and GEXF, of any version or namespace. Entities are refused and nothing is fetched."""

import io
import math
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import TIMES_MERGED, check_complete, to_network
from planted.io.formats.declared import Declared, typed
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged

_TIMES = {"start", "end", "startopen", "endopen", "timestamp", "timestamps", "intervals"}
_NUMERIC = ("int", "integer", "long", "short", "float", "double")


class _Schema:
    """The declared attributes of vertices, or of edges."""

    def __init__(self) -> None:
        self.keys: dict[str | None, tuple[str, str | None]] = {}
        self.defaults: dict[str, Any] = {}

    def declare(self, key: Element) -> None:
        name = key.get("attr.name") or key.get("title") or key.get("id") or ""
        self.keys[key.get("id")] = name, key.get("attr.type") or key.get("type")
        if (default := key.findtext("{*}default")) is not None:
            self.defaults |= [self.value(key.get("id"), default)]

    def value(self, key: str | None, text: str) -> tuple[str, Any]:
        name, kind = self.keys.get(key, (key or "", "double" if key == "weight" else None))
        text = text.strip()
        if kind == "boolean":
            return name, text.lower() in ("true", "1")
        return name, typed(text) if kind in _NUMERIC and name.lower() not in ("label", "name") else text

    def values(self, element: Element) -> dict[str, Any]:
        """Of a number that changes over time the largest in size is kept, so that an edge which ever was, is."""
        found: dict[str, Any] = {}
        for child in (*element, *element.iterfind("{*}attvalues/*")):
            text = child.get("value") if _tag(child) == "attvalue" else child.text if _tag(child) == "data" else None
            if text and text.strip():
                name, value = self.value(child.get("key", child.get("for", child.get("id"))), text)
                rivals = [found.get(name, value), value]
                found[name] = value if any(isinstance(x, str) for x in rivals) else max(rivals, key=abs)
        drawn = (label.text.strip() for label in element.iterfind("{*}data//{*}NodeLabel") if label.text)  # By yEd.
        if label := element.get("label") or next(filter(None, drawn), None):
            found["label"] = label
        own = {name: typed(element.attrib[name]) for name in ("weight", "kind") if name in element.attrib}
        return self.defaults | own | found


def read_xml(source: Source, options: ReadOptions) -> Data:
    found, schemas, timed = Declared(), {"node": _Schema(), "edge": _Schema()}, False
    declared = {"nodes": 0, "edges": 0}
    for tag, element in _elements(source.raw):
        timed = timed or tag in ("spell", "slice") or (tag != "graph" and not _TIMES.isdisjoint(element.attrib))
        if tag in ("key", "attributes"):  # GraphML declares one attribute at a time, and GEXF many.
            for owner, schema in schemas.items():
                if element.get("for", element.get("class", "all")) in (owner, "all"):
                    for key in element if tag == "attributes" else [element]:
                        schema.declare(key)
        elif tag == "node":
            found.add_vertex(element.get("id"), schemas[tag].values(element))
            element.clear()
        elif tag == "edge":
            found.add_edge(element.get("source"), element.get("target"), schemas[tag].values(element))
            found.directed |= element.get("type") == "directed" or element.get("directed") == "true"
            element.clear()
        elif tag == "graph":
            found.directed |= element.get("edgedefault", element.get("defaultedgetype")) == "directed"
        elif tag == "hyperedge":
            raise InputError("it has hyperedges; list them as vertex and hyperedge pairs, a two-mode table")
        for what in declared if tag in ("graph", *declared) else ():
            stated = typed(element.get("count" if tag == what else f"parse.{what}", ""))
            declared[what] = max(declared[what], stated if isinstance(stated, int) else 0)
    if (graphs := sum(_tag(child) == "graph" for child in element)) != 1:
        raise InputError(f"a GraphML or GEXF file must hold one graph; it holds {graphs}")
    check_complete(declared["nodes"], len(found.vertices), "vertices")
    check_complete(declared["edges"], len(found.first))
    found.notes += [TIMES_MERGED] if timed else []
    return to_network(found.edges(options, default_weight=1 if tag == "gexf" else math.nan), options)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _elements(raw: bytes) -> Iterator[tuple[str, Element]]:
    """Each element once it is complete; the root comes last."""
    with damaged("XML"):
        try:
            for _, element in iterparse(io.BytesIO(raw.lstrip())):
                yield _tag(element), element
        except DefusedXmlException as error:
            raise InputError("it declares XML entities, which are never expanded; remove them") from error
