"""Subcommands and options made from the signatures of models, so that a new model needs no code here."""

import inspect
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from types import UnionType
from typing import Any, cast, get_args, get_origin

import click

_MOST_VALUES = 100_000

_MEANINGS = {
    "n": "The number of vertices, or of rows.",
    "k": "The size of the hidden group.",
    "d": "The dimension of the hidden points.",
    "q": "The density of edges.",
    "p": "The density inside the group.",
    "beta": "The spike's strength.",
    "others": "The strengths of more spikes.",
    "order": "The number of modes.",
    "shape": "The sides, as in 30x40x50.",
    "shift": "How far the group's entries are raised, in noise spreads.",
    "width": "The number of columns in the group.",
    "alpha": "The level of the test.",
    "power": "The power to reach in the inverse questions.",
    "degree": "The degree of the low-degree norm, at most 9.",
    "seed": "The seed for what has to be simulated.",
}


def models() -> Mapping[str, Any]:
    from planted.models import MODELS

    return MODELS


class PerModel(click.Group):
    """A group with one subcommand for each of `subjects()`, which loads only when it is needed.

    A subcommand has the subject's parameters as options and then those of `template`, whose callback gets
    the subject, a dict of the parameters, and its own options. With `lists`, a parameter takes many values.
    """

    def __init__(
        self,
        template: click.Command,
        subjects: Callable[[], Mapping[str, Any]] = models,
        *,
        lists: bool = False,
    ) -> None:
        super().__init__(template.name, help=template.help, options_metavar="", subcommand_metavar="MODEL [OPTIONS]")
        self.template, self.subjects, self.lists = template, subjects, lists

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.subjects())

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in self.subjects() and not ctx.resilient_parsing:
            ctx.fail(f"MODEL must be one of {', '.join(self.subjects())}; got {args[0]!r}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Models"):
            formatter.write_dl([(name, _summary(subject)) for name, subject in self.subjects().items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        subject = self.subjects().get(cmd_name)
        if subject is None:
            return None
        signature = inspect.signature(subject).parameters
        options = [_option(each, self.lists, inspect.getdoc(subject) or "") for each in signature.values()]

        def run(**given: Any) -> None:
            parameters = {name: given.pop(name) for name in signature}
            chosen = {name: value for name, value in parameters.items() if value is not None}
            cast(Callable[..., None], self.template.callback)(subject, chosen, **given)

        return click.Command(
            cmd_name,
            params=[*options, *self.template.params],
            callback=run,
            help=_summary(subject),
            epilog=self.help,
        )


def _summary(subject: Any) -> str:
    return " ".join((inspect.getdoc(subject) or "").split("\n\n")[0].replace("`", "").split())


def _option(parameter: inspect.Parameter, lists: bool, description: str) -> click.Option:
    name, kind, default = parameter.name, parameter.annotation, parameter.default
    kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
    meaning = "" if f"n^{name}" in description else _MEANINGS.get(name, "")  # There it is an exponent.
    if default not in (parameter.empty, None, ()):
        meaning += f"  [default: {default}]"
    flag = f"--{name.replace('_', '-')}"
    return click.Option([flag], type=_Values(kind, lists), required=default is parameter.empty, help=meaning)


class _Values(click.ParamType):  # type: ignore[type-arg]  # Older Click takes no type argument.
    """One value of a parameter's type, or with `lists` any number of them."""

    def __init__(self, kind: Any, lists: bool) -> None:
        self.kind, self.lists = kind, lists
        plain = {int: "integer", float: "number", bool: "boolean", str: "text"}
        self.name = plain[kind] + "s" * lists if kind in plain else "AxBx..."

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            if not self.lists:
                return _parsed(value, self.kind)
            return list(dict.fromkeys(each for part in value.split(",") for each in _range(part, self.kind)))
        except (ValueError, ArithmeticError):
            ranges = f", as 1,2,5 or FIRST:LAST:STEP or FIRST:LAST:xFACTOR (at most {_MOST_VALUES:,})"
            self.fail(f"expected {self.name}{ranges * self.lists}; got {value!r}", param, ctx)


def _parsed(text: str, kind: Any) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_parsed(part, get_args(kind)[0]) for part in text.replace(",", "x").split("x"))
    if kind is int:
        number = Decimal(text)  # 1e12 is whole.
        if number != number.to_integral() or not math.isfinite(number):
            raise ValueError(text)
        return int(number)
    return click.BOOL.convert(text, None, None) if kind is bool else kind(text)


def _range(text: str, kind: Any) -> list[Any]:
    """Decimal arithmetic keeps 0.1:0.3:0.1 at exactly three values."""
    if ":" not in text:
        return [_parsed(text, kind)]
    first, last, step = text.split(":")
    values = [Decimal(first)]
    while values[-1] <= Decimal(last):
        values.append(values[-1] * Decimal(step[1:]) if step.startswith("x") else values[-1] + Decimal(step))
        if values[-1] <= values[-2] or len(values) > _MOST_VALUES + 1:
            raise ValueError(text)
    if len(values) == 1:
        raise ValueError(text)
    return [round(value) if kind is int else float(value) for value in values[:-1]]
