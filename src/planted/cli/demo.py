"""`planted demo`."""

from typing import TYPE_CHECKING

import click

from planted.cli.console import progress_bar
from planted.cli.output import bold, echo, show, text_width
from planted.errors import whole_number
from planted.io.atomic import check_output

if TYPE_CHECKING:
    from planted.results import Result

_N, _K, _D, _Q = 600, 80, 3, 0.5


@click.command("demo")
@click.option("--seed", type=int, default=0, show_default=True, help="Another seed hides another group.")
@click.option("--report", metavar="OUT.html", help="Write a self-contained page with pictures.")
def command(seed: int, report: str | None) -> None:
    """Hide a group in a graph, find it, and compare with the truth."""
    whole_number("the seed", seed, 0)
    outputs = {} if report is None else {"report": report}
    for path in outputs.values():
        check_output(path)
    _say(
        "The puzzle",
        f"In a random network of {_N} vertices, {_K} get hidden positions on a sphere in {_D} dimensions and "
        f"are joined to each other when they are close. Every pair, inside the group or not, is still joined "
        f"with probability {_Q:g}, so neither degrees nor density give the group away. "
        "The search is told nothing.",
    )
    echo("")
    with progress_bar() as progress:
        from planted.api import detect
        from planted.models import PlantedGeometry

        sample = PlantedGeometry(n=_N, k=_K, d=_D, q=_Q).sample(rng=seed)
        result = detect(sample.data, rng=seed, progress=progress)
    show(result, outputs)
    echo("")
    _say("Against the truth", _comparison(result, set(sample.truth.members.tolist())))
    echo("\nNext, try your own data: planted detect FILE --report report.html")


def _say(heading: str, paragraph: str) -> None:
    echo(f"{bold(heading)}\n{click.wrap_text(paragraph, text_width(), '  ', '  ')}")


def _comparison(result: "Result", hidden: set[int]) -> str:
    if not result.groups:
        return f"The {len(hidden)} hidden members were not found."
    group = result.groups[0]
    right = len(hidden.intersection(group.indices))
    f1 = 2 * right / (len(hidden) + len(group.indices))
    dimension = "none was given" if group.dimension is None else f"the estimate is {group.dimension}"
    return (
        f"Group 1 holds {right} of the {len(hidden)} hidden members and {len(group.indices) - right} other "
        f"vertices (F1 {f1:.2f}). The true dimension is {_D}; {dimension}."
    )
