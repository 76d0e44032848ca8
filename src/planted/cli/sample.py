"""`planted sample`."""

import json
from dataclasses import asdict
from typing import Any

import click

from planted.cli.console import announce_compiling, note
from planted.cli.parameters import PerModel

_SCHEMA = 1


@click.command("sample")
@click.option("-o", "--output", required=True, metavar="FILE", help="Its ending picks the format.")
@click.option("--truth", metavar="FILE", help="Where the truth goes.  [default: FILE.truth.json]")
@click.option("--null", is_flag=True, help="Draw the same model with nothing hidden.")
@click.option("--seed", type=int, help="Repeat an earlier draw.  [default: a new one, which is shown]")
def _sample(
    kind: Any, parameters: dict[str, Any], output: str, truth: str | None, null: bool, seed: int | None
) -> None:
    """Draw data from a model into a file that `planted detect` reads, with the truth beside it.

    \b
    planted sample planted-geometry --n 1000 --k 80 --d 4 -o graph.csv
    planted sample spiked-tensor --n 60 --beta 3 -o tensor.npy
    """
    from planted import io
    from planted.engine import Run
    from planted.io.atomic import check_output, replacing

    announce_compiling()
    model = kind(**parameters).null() if null else kind(**parameters)
    seed, truth = Run.start(seed).seed, truth or f"{output}.truth.json"
    if check_output(output) == check_output(truth):
        raise click.UsageError("--truth must name another file than --output")
    sample = model.sample(rng=seed)
    stored = {"schema": _SCHEMA, "model": model.name, "parameters": asdict(model), "seed": seed}
    with replacing(truth) as temporary:
        temporary.write_text(json.dumps(stored | vars(sample.truth), default=lambda array: array.tolist()) + "\n")
        io.write(sample.data, output)
    note(f"Wrote {output} and {truth} (seed {seed}).")


command = PerModel(_sample)
