"""GraphML and GEXF, of any version or namespace. Entities are refused and nothing is fetched."""

import io
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from planted.data import Data
from planted.errors import InputError
from planted.io.declared import Declared
from planted.io.edges import to_network
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged


def read_xml(source: Source, options: ReadOptions) -> Data:
    found = Declared(options)
    titles: dict[str | None, dict[str | None, str]] = {"node": {}, "edge": {}}
    defaults: dict[str | None, dict[str, str | None]] = {"node": {}, "edge": {}}
    for tag, element in _elements(source.raw):
        if tag in ("key", "attributes"):  # GraphML declares one attribute at a time, and GEXF many.
            owner = element.get("for", element.get("class"))
            for key in element if tag == "attributes" else [element]:
                name = (key.get("attr.name") or key.get("title") or key.get("id") or "").lower()
                for kind in {owner} & titles.keys() or titles.keys():
                    titles[kind][key.get("id")] = name
                    defaults[kind][name] = key.findtext("{*}default")
        elif tag in ("node", "edge"):
            values = {**defaults[tag], **_values(element, titles[tag]), **element.attrib}
            if tag == "node":
                label = values.get("label") or values.get("name")
                found.add_vertex(element.get("id"), label, values.get("bipartite", values.get("type")))
            else:
                found.add_edge(element.get("source"), element.get("target"), values.get(found.weight_name.lower()))
                found.directed |= element.get("type") == "directed" or element.get("directed") == "true"
            element.clear()
        elif tag == "graph":
            found.directed |= element.get("edgedefault", element.get("defaultedgetype")) == "directed"
        elif tag == "hyperedge":
            raise InputError("it has hyperedges; list them as vertex and hyperedge pairs, a two-mode table")
    graphs = sum(_tag(child) == "graph" for child in element)
    if graphs != 1:
        raise InputError(f"a GraphML or GEXF file must hold one graph; it holds {graphs}")
    return to_network(found.edges(), options)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _elements(raw: bytes) -> Iterator[tuple[str, Element]]:
    """Each element once it is complete; the root comes last."""
    elements = iterparse(io.BytesIO(raw if raw[:1] not in b" \t\r\n" else raw.lstrip()))
    while True:
        with damaged("XML"):
            try:
                event = next(elements, None)
            except DefusedXmlException as error:
                raise InputError("it declares XML entities, which are never expanded; remove them") from error
        if event is None:
            return
        yield _tag(event[1]), event[1]


def _values(element: Element, titles: dict[str | None, str]) -> dict[str, str | None]:
    values = {}
    for child in element.iter():
        tag = _tag(child)
        if tag == "data":
            values[titles.get(child.get("key"), child.get("key", ""))] = child.text and child.text.strip()
        elif tag == "attvalue":
            values[titles.get(child.get("for", child.get("id")), "")] = child.get("value")
        elif tag == "NodeLabel":  # yEd's label.
            values["label"] = child.text and child.text.strip()
    return values
