"""The plain words for groups and verdicts. Those for tests, nulls and kinds of data come from the registry."""

from pathlib import PurePath

from planted import registry
from planted.results import Group, Outcome, Result
from planted.text import count, figure, p_equals, printable, series

KINDS = {
    "geometric": "Members behave like points on {space}, joined when they are close.",
    "dense": "Members are tied more strongly than the null expects.",
    "unclear": "The group stands out, but not for its density, and no geometry clearly describes it best.",
    "faction": "Members are on good terms with each other, and on bad terms with any faction that they oppose.",
    "heavy": "The ties among the members are heavier than their strengths explain.",
}

ARRAY_KINDS = KINDS | {
    "geometric": "The cells among these rows behave like the nearness of points on {space}.",
    "dense": "The cells of this block are shifted together, further than noise explains.",
}

EXTENTS = {
    "whole": "The structure runs through the whole {data} in one shape. It is not a group within it.",
    "diffuse": "The clustering is diffuse: most of it lies outside any group that could be singled out.",
}

CAUTION = (
    "A significant group is not proof of coordination: shared interests, places or roles leave the same "
    "marks. Its p-value is for the group as a whole, not for any one member."
)

EVIDENCE = "Evidence e pays for every set that could have been tried: the null gives as much at most 1/e of the time."

ACCURACY = {"exact": "", "bound": ", an upper bound", "approximate": ", approximate", None: ""}


def strength(found: Group | Result, alpha: float) -> str:
    """Such as "p = 0.01" or "p < 1e-12, approximate; log10 e = 83". Evidence is shown only beside a finding."""
    evidence = (
        f"; log10 e = {figure(found.log10_evalue)}" if (found.log10_evalue or 0) > 0 and found.pvalue <= alpha else ""
    )
    return p_equals(found.pvalue, alpha) + (ACCURACY[found.accuracy] if found.pvalue < 1 else "") + evidence


def is_array(result: Outcome) -> bool:
    return result.input.get("kind") in ("matrix", "tensor")


def is_table(result: Result) -> bool:
    return result.input.get("kind") == "two-mode"


def origin(found_by: str) -> str:
    """How a group came to be tested, to follow "It was"."""
    if found_by in ("group", "name"):
        return "named beforehand"
    if found_by == "communities":
        return "proposed as a fitted community"
    return f"found by the {found_by} test" if registry.detector(found_by) else f"found by {found_by}"


def about(test: str) -> str:
    """What a test looks at. A user's own has only its name."""
    entry = registry.detector(test)
    return entry.about if entry else ""


def null_keeps(null: str) -> str:
    return registry.NULLS[null].keeps if null in registry.NULLS else ""


def null_sentence(result: Result) -> str:
    """What the data were compared with."""
    entry = registry.NULLS.get(result.null)
    account = entry and entry.sentences.get(result.input.get("kind", "graph"), entry.keeps)
    return f"The null is {printable(result.null)}{f': {account}' if account else ''}."


def headline(result: Result) -> str:
    finding = "Structure found" if result.detected else "Nothing found"
    return f"{finding} ({strength(result, result.alpha)})"


def verdict(result: Result) -> str:
    explains = registry.NULLS[result.null].explains if result.null in registry.NULLS else "the null explains"
    level = f"at level {result.alpha:g}"
    if result.detected:
        return f"There is more structure than {explains}, {level}."
    return f"There is no evidence, {level}, of more structure than {explains}."


def source_name(result: Outcome) -> str | None:
    source = result.input.get("source")
    return printable(PurePath(source).name) if source else None


def data_phrase(result: Outcome) -> str:
    """Such as "a network of 34 vertices, 78 edges and 45 triangles"."""
    facts = result.input
    if is_array(result):
        return f"a {facts['kind']} of shape {' x '.join(f'{side:,}' for side in facts['shape'])}"
    nouns = {
        "vertices": ("vertex", "vertices"),
        "rows": ("row", "rows"),
        "columns": ("column", "columns"),
        "events": ("event", "events"),
        "accounts": ("account", "accounts"),
        "items": ("item", "items"),
        "edges": ("edge", "edges"),
        "negative": ("negative edge", "negative edges"),
        "mutual": ("mutual pair", "mutual pairs"),
        "triangles": ("triangle", "triangles"),
        "four_cycles": ("four-cycle", "four-cycles"),
    }
    counts = [count(facts[key], *noun) for key, noun in nouns.items() if facts.get(key) is not None]
    return f"a {registry.PLANS[facts.get('kind', 'graph')].noun} of {series(counts)}"


def mode_names(result: Result) -> list[str]:
    """What each factor of a component runs along."""
    order = len(result.components[0].factors) if result.components else 0
    return ["rows", "columns"][:order] if order <= 2 else [f"mode {mode + 1}" for mode in range(order)]
