"""The spectral paper's table of second-moment thresholds."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from planted import theory
from planted.experiments.papers.study import COLOURS, GREY, Study, panels

_PRINTED = {2: 1.0, 3: 1.398841, 4: 1.566974, 5: 1.67676, 6: 1.757589, 10: 1.955118, 100: 2.595874}


def measure(_: Study) -> pl.DataFrame:
    rows = [(k, beta, theory.beta_2nd(k), theory.lambda_2nd(k), theory.noise_norm(k)) for k, beta in _PRINTED.items()]
    return pl.DataFrame(rows, ["order", "printed_beta_2nd", "beta_2nd", "lambda_2nd", "mu"], orient="row")


def draw(table: pl.DataFrame) -> Figure:
    figure, (curves, rates) = panels("Thresholds of the symmetric model", "The rate function at order $k=3$")
    orders = np.arange(2, 101)
    lower, upper = ([limit(k) for k in orders.tolist()] for limit in (theory.beta_2nd, theory.noise_norm))
    curves.fill_between(orders, lower, upper, color="#eeeeee", linewidth=0)
    curves.plot(orders, upper, color=COLOURS[1])
    curves.plot(orders, lower, color=COLOURS[0])
    curves.plot(
        table["order"],
        table["printed_beta_2nd"],
        "o",
        color="black",
        label="the paper's table",
        clip_on=False,
    )
    curves.plot(orders, np.sqrt(np.log(orders / 2)), ":", color=GREY, label=r"$\sqrt{\log(k/2)}$")
    curves.text(2.3, 3.65, r"above $\mu_k$, the operator norm detects", color=COLOURS[1], fontsize=9)
    below = r"below $\beta_k^{\mathrm{2nd}}$, no test is reliable"
    curves.text(24, 1.93, below, color=COLOURS[0], fontsize=9, rotation=14, ha="center", va="center")
    ticks = [2, 3, 5, 10, 30, 100]
    curves.set(xscale="log", xlim=(2, 100), ylim=(0, 4), xlabel="order $k$", ylabel=r"strength $\beta$")
    curves.set_xticks(ticks, list(map(str, ticks)))
    curves.legend(loc="lower right")
    overlaps, critical = np.linspace(0, 0.99, 300), theory.beta_2nd(3)
    for beta, name, colour in (
        (1.5, "1.5", 1),
        (critical, rf"\beta_3^{{\mathrm{{2nd}}}}={critical:.4f}", 0),
        (1.3, "1.3", 2),
    ):
        rates.plot(
            overlaps,
            theory.symmetric_rate(overlaps, beta, 3),
            color=COLOURS[colour],
            label=rf"$\beta={name}$",
        )
    rates.axhline(0, color=GREY, linewidth=0.6)
    rates.set(xlim=(0, 1), ylim=(-0.1, 0.1), xlabel="overlap $u$", ylabel=r"$F_\beta(u)$")
    rates.legend(loc="upper left")
    return figure
