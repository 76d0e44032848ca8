"""What there is to say about a result, as sections that the terminal and the HTML page lay out."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from planted.report import events, shapes, words
from planted.results import Component, Group, Outcome, Result
from planted.text import count, duration, figure, p_equals, percent, printable, probability, series

_LARGEST_ENTRIES = 5
_LEADING = 3
"""This many groups, or components, are described in the body of a summary."""
_IN_THE_TABLE, _IN_THE_REPORT = 20, 100


@dataclass(frozen=True)
class Grid:
    """A small table. `align` has "<" or ">" for each column."""

    header: list[str]
    align: str
    rows: list[list[str]]


@dataclass(frozen=True)
class Roster:
    """Users' labels, strongest first, with the evidence for each where there is any."""

    title: str
    labels: Sequence[Any]
    evidence: Sequence[float | None] = ()


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    text: list[str] = field(default_factory=list)
    grid: Grid | None = None
    rosters: list[Roster] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def reading(result: Outcome) -> str:
    source = words.source_name(result)
    return f"Read {source + ': ' if source else ''}{words.data_phrase(result)}."


def sections(result: Result) -> Iterator[Section]:
    """The verdict first, then the findings, then what they rest on."""
    yield Section("verdict", words.headline(result), _verdict(result))
    if len(result.groups) > 2:
        yield _overview(result)
    for number, group in enumerate(result.groups[:_LEADING], 1):
        yield _group(result, group, number)
    if result.components:
        yield _components(result)
    if result.tests:
        yield _evidence(result)
    if result.explained:
        yield _explained(result)
    if result.notes:
        yield Section("notes", "Notes", remarks=[printable(note) for note in result.notes])


def further_groups(result: Result) -> Iterator[Section]:
    """The next groups after those that `sections` describes."""
    for number, group in enumerate(result.groups[_LEADING:_IN_THE_REPORT], _LEADING + 1):
        yield _group(result, group, number)


def _verdict(result: Result) -> list[str]:
    text = [f"{words.verdict(result)} {words.null_sentence(result)}"]
    groups = [group for group in result.groups if not group.whole]
    parts = {"group": len(groups), "component": len(result.components)}
    found = [count(number, noun) for noun, number in parts.items() if number]
    data = "table" if words.is_table(result) else "network"
    findings = [words.EXTENTS[result.extent].format(data=data)] if result.extent in words.EXTENTS else []
    if found:
        listed = "found" if len(result.groups) > _IN_THE_TABLE else "listed below"
        findings.append(f"{series(found)} {'is' if sum(parts.values()) == 1 else 'are'} {listed}.")
    elif result.detected and not result.groups and not findings:
        findings.append(f"No {'component' if words.is_array(result) else 'group'} is singled out.")
    if result.shapes and result.extent != "whole":
        findings.append(
            shapes.comparison(result.shapes, shapes.is_clear(result.shapes, False), "As a whole, the network")
        )
    if groups and not words.is_array(result):
        findings.append(words.CAUTION)
    if not result.detected:
        findings.append("That does not show that nothing is there.")
    if result.reach and not found:
        findings.append(printable(result.reach.text))
    return [*text, " ".join(findings)] if findings else text


def _evidence(result: Result) -> Section:
    ruled = any(test.threshold is not None for test in result.tests)
    weighed = any(test.log10_evalue is not None for test in result.tests)
    header = [
        "test",
        "statistic",
        "z",
        *(["log10 e"] if weighed else []),
        "p-value",
        *(["midpoint rule"] if ruled else []),
        "looks at",
    ]
    rows = []
    for test in result.tests:
        z = "-" if test.z is None else figure(test.z) if abs(test.z) >= 100 else f"{test.z:.1f}"
        rule = f"{'rejects' if test.rejects else 'accepts'} at {figure(test.threshold)}"
        about = [words.about(test.name), f"size {test.size:,}" if test.size else ""]
        about.append(f"against {test.null}" if test.null != result.null else "")
        row = [test.name, figure(test.statistic), z, *([figure(test.log10_evalue)] if weighed else [])]
        row.append(probability(test.pvalue, result.alpha))
        rows.append(
            [*row, *(["-" if test.threshold is None else rule] if ruled else []), ", ".join(filter(None, about))]
        )
    remarks = []
    floors = [
        draws
        for test in result.tests
        if (draws := len(test.null_distribution)) and math.isclose(test.pvalue * (draws + 1), 1)
    ]
    if floors:
        floor = p_equals(1 / (floors[0] + 1), result.alpha)
        remarks.append(
            f"No null draw came as far out as the data, so {floor} is the smallest that {floors[0]:,} draws "
            "allow. More resamples can lower it."
        )
    if any(test.z is not None for test in result.tests):
        remarks.append("z says how far out the data lie, in standard deviations of the null.")
    if weighed:
        remarks.append(words.EVIDENCE)
    if result.detected and any(
        (test.log10_evalue or 0) < 0 < (test.z or 0) and test.pvalue == 1 for test in result.tests
    ):
        remarks.append("It is cautious, so a test can have a large z and no evidence; resamples would test that z.")
    if any(test.size and test.z and not test.null_distribution for test in result.tests):
        remarks.append("A search without null draws gives the z of its best set, which is large even in noise.")
    if len(result.tests) > 1:
        remarks.append("Each p-value allows for every test and size that was tried against its null.")
    methods = dict.fromkeys(test.calibration for test in result.tests)
    remarks.append(f"Calibration: {'; '.join(methods)}.")
    grid = Grid(header, "<>>>" + ">" * weighed + "<" * (1 + ruled), rows)
    return Section("evidence", "Evidence", grid=grid, remarks=[" ".join(remarks)])


def _explained(result: Result) -> Section:
    rows = [
        [step.null, figure(step.triangles), percent(step.share), words.null_keeps(step.null)]
        for step in result.explained
    ]
    rows.append(["observed", figure(result.input.get("triangles")), "", ""])
    grid = Grid(["null", "triangles", "explains", "takes as given"], "<>><", rows)
    remark = "Each share is of the triangles beyond what density expects, and includes that of the degrees."
    if all(step.share is None for step in result.explained):
        remark = "There is no clear excess over what density expects, so there are no shares of it."
    elif any(step.share is None for step in result.explained):
        remark += " A null that expects clearly more triangles than there are gets no share."
    return Section("explained", "What explains the triangles", grid=grid, remarks=[remark])


def _overview(result: Result) -> Section:
    shown = result.groups[:_IN_THE_TABLE]
    weighed = any(group.log10_evalue is not None for group in shown)
    measures = list(dict.fromkeys(key for group in shown for key in group.observed if _ratio(group, key)))
    rows = [
        [
            str(number),
            " x ".join(f"{len(side):,}" for side in (group.members, group.columns) if side is not None),
            group.kind + (f", d = {group.dimension:,}" if group.dimension else ""),
            *([duration(group.coaction.window) if group.coaction.window else "-"] if group.coaction else []),
            *(_ratio(group, key) or "-" for key in measures),
            *([figure(group.log10_evalue)] if weighed else []),
            probability(group.pvalue, result.alpha),
            group.null,
        ]
        for number, group in enumerate(shown, 1)
    ]
    names = [key.replace("_", "-") for key in measures]
    numbers = [*(["window"] if shown[0].coaction else []), *names, *(["log10 e"] if weighed else []), "p-value"]
    grid = Grid(["group", "size", "kind", *numbers, "against"], f"<><{'>' * len(numbers)}<", rows)
    remarks = [f"{series(names).capitalize()} are those inside the group, over what its null expects."] if names else []
    if weighed:
        remarks.append("Each group's evidence is what it has beyond the groups above it.")
    if more := len(result.groups) - len(shown):
        remarks.append(f"The result and its exports have {count(more, 'more group')}.")
    return Section("groups", "Groups", grid=grid, remarks=[" ".join(remarks)] if remarks else [])


def _ratio(group: Group, key: str) -> str | None:
    """Observed over expected, for counts. A mean has no natural zero, so it has no ratio.

    Where less than one is expected the ratio mostly measures how much less, so it is only said to exceed the count.
    """
    observed, expected = group.observed[key], group.expected.get(key)
    if key == "mean" or not expected:
        return None
    return f">{figure(observed)}x" if expected < 1 <= observed else f"{figure(observed / expected)}x"


def _effect(group: Group, key: str) -> str:
    difference = group.observed[key] - group.expected[key]
    return _ratio(group, key) or "+" * (difference >= 0) + figure(difference)


def _group(result: Result, group: Group, number: int) -> Section:
    nouns = ("row", "rows") if group.columns is not None or words.is_array(result) else ("member", "members")
    nouns, across = (("account", "accounts"), "item") if group.coaction else (nouns, "column")
    size = count(len(group.members), *nouns)
    rosters = [Roster(nouns[1].capitalize(), group.members, group.evidence)]
    if group.columns is not None:
        size += f" by {count(len(group.columns), across)}"
        rosters.append(Roster(f"{across.capitalize()}s", group.columns, group.column_evidence or ()))
    name = "Nearly all of the data" if group.whole else f"Group {number}"
    shape: str = group.kind if group.kind != "unclear" else "kind unclear"
    space = shapes.space_of(group)
    kinds = words.ARRAY_KINDS if words.is_array(result) else words.KINDS
    text = [] if group.coaction else [kinds[group.kind].format(space=space.words if space else "a sphere")]
    text += [f"They oppose group {group.opposes}."] if group.opposes else []
    if space:
        shape += f", dimension {group.dimension:,}" + (
            f" ({space.words})" if space.intrinsic <= 2 or group.space == "flat" else ""
        )
    if group.dimension_interval:
        low, high = group.dimension_interval
        span = f"is {figure(low)} to {figure(high)}" if low != high else "holds no other value"
        text.append(f"The 95% interval for the dimension {span}.")
    if group.shapes:
        text.append(shapes.comparison(group.shapes, shapes.is_clear(group.shapes, group.kind == "geometric")))
    how = words.origin(group.found_by)
    text.append(f"It was {how} and judged against {group.null}: {words.strength(group, result.alpha)}.")
    rows = [
        [key.replace("_", "-"), figure(observed), figure(group.expected[key]), _effect(group, key)]
        for key, observed in group.observed.items()
    ]
    grid = Grid(["inside", "observed", "expected", "effect"], "<>>>", rows) if rows else None
    paragraphs = [" ".join(text), *(events.account(group, result.alpha) if group.coaction else ())]
    return Section(f"group-{number}", f"{name}: {size}, {shape}", paragraphs, grid, rosters)


def _components(result: Result) -> Section:
    rows = [
        [
            str(number),
            figure(component.strength),
            percent(component.variance_share),
            " / ".join(f"{overlap:.2f}" for overlap in component.overlap),
            probability(component.pvalue, result.alpha),
        ]
        for number, component in enumerate(result.components, 1)
    ]
    grid = Grid(["component", "strength", "variance", "overlap", "p-value"], "<>>>>", rows)
    remark = (
        "A component is a rank-one pattern. Strength is in units of the noise, less its upward bias. "
        "Overlap is the expected agreement with the true factor along each side, from 0 to 1."
    )
    rosters = [
        roster
        for number, component in enumerate(result.components[:_LEADING], 1)
        for roster in _largest_entries(result, component, number)
    ]
    return Section("components", "Components", grid=grid, rosters=rosters, remarks=[remark])


def _largest_entries(result: Result, component: Component, number: int) -> Iterator[Roster]:
    for mode, (name, factor) in enumerate(zip(words.mode_names(result), component.factors, strict=True)):
        if mode == 0 or factor != component.factors[0]:
            ranked = heapq.nlargest(_LARGEST_ENTRIES, enumerate(factor), key=lambda entry: abs(entry[1]))
            labels = result.factor_labels(mode)
            yield Roster(f"Component {number}, heaviest in {name}", [labels[index] for index, _ in ranked])
