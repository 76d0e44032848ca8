"""What theory says of one model, as a list of facts. `planted theory` prints these."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from planted import theory
from planted.errors import InputError, real_number, whole_number
from planted.experiments.estimates import Simulated, estimate_low_degree_norm_squared, estimate_signed_moment
from planted.theory import checks


class Fact(NamedTuple):
    """`key` names the value in JSON. `basis` says how far it can be trusted."""

    key: str
    label: str
    value: Any
    basis: str = "exact"


Facts = Iterator[Fact]

_PROVED = "proved bound"
_NORMAL = "normal approximation"


def gnq(n: int, q: float = 0.5, alpha: float = 0.05) -> Facts:
    """The signed-triangle statistic T in G(n,q)."""
    _, variance, third, fourth = theory.triangle_null_cumulants(n, q)
    yield Fact("null_variance", "variance of T under G(n,q)", variance)
    yield Fact("null_third_cumulant", "its third cumulant", third)
    yield Fact("null_fourth_cumulant", "its fourth cumulant", fourth)
    critical = theory.triangle_critical_value(n, q, alpha)
    yield Fact("critical_value", f"critical value of T at level {alpha:g}", critical, "gamma approximation")


def planted_geometry(
    n: int,
    k: int | None = None,
    d: int | None = None,
    q: float = 0.5,
    p: float | None = None,
    alpha: float = 0.05,
    power: float = 0.9,
    degree: int = 5,
    seed: int = 0,
) -> Facts:
    """Moments, power, bounds and phase. Leave out k or d to ask how far it can go."""
    if k is None and d is None:
        raise InputError("give k, d or both: with one of them, the other's limit is worked out")
    if p is not None and p != q:
        if k is None:
            raise InputError("give k when p differs from q, since density then decides and d does not")
        yield from planted_dense(n, k, p, q)
        return
    if k is not None and d is not None:
        checks.planted(n, whole_number("k", k, 3, whole_number("n", n, 3)), d, q)
    if d is not None:
        yield from _sphere(q, d)
    yield from gnq(n, q, alpha)
    if k is not None and d is not None:
        yield from _triangle_test(n, k, d, q, alpha)
    reach = f"for the triangle test's power {power:g}"
    if d is not None:
        yield Fact("smallest_k", f"smallest k {reach}", theory.smallest_group(n, d, q, power, alpha), _NORMAL)
    if k is not None:
        yield Fact("largest_d", f"largest d {reach}", theory.largest_dimension(n, k, q, power, alpha), _NORMAL)
    if k is not None and d is not None:
        norm = estimate_low_degree_norm_squared(n, k, d, q, degree, rng=seed)
        yield from _simulated("low_degree_norm_squared", f"squared norm of L to degree {degree}", norm)
        yield from _likelihood(n, k, d, q)
        yield from phase(math.log(d, n), math.log(k, n))
        yield from _conditions(n, k, d, q, None, degree)


def geometric(n: int, d: int | None = None, q: float = 0.5, alpha: float = 0.05, power: float = 0.9) -> Facts:
    """Planted geometry with k = n. Leave out d to ask how large it can be."""
    return planted_geometry(n, n, d, q, alpha=alpha, power=power)


def planted_dense(n: int, k: int, p: float, q: float = 0.5) -> Facts:
    """The edge scan's threshold and the condition of Theorem 4."""
    conditions = list(_conditions(n, k, 2, q, real_number("p", p, checks.density(q), 1)))
    if p == q:
        raise InputError(f"p must be above q={q:g}; got {p:g}")
    yield Fact("scan_threshold", "edges among k vertices at which the scan rejects", math.comb(k, 2) * (p + q) / 2)
    yield from conditions


def planted_clique(n: int, k: int, q: float = 0.5) -> Facts:
    """The edge scan's threshold and the condition of Theorem 4, at p = 1."""
    return planted_dense(n, k, 1.0, q)


def phase(alpha: float, beta: float) -> Facts:
    """Easy, hard or impossible, for d = n^alpha and k = n^beta."""
    found = theory.phase(alpha, beta)
    yield Fact("dimension_exponent", "alpha = log d / log n", alpha)
    yield Fact("size_exponent", "beta = log k / log n", beta)
    yield Fact("phase", "phase as n grows", found.name, found.basis)


def moment(edges: str, d: int, q: float = 0.5, seed: int = 0) -> Facts:
    """The signed moment of any small graph, given as 0-1,1-2,2-0."""
    pairs = [edge.strip().split("-") for edge in edges.split(",")]
    yield from _simulated("signed_moment", "signed moment", estimate_signed_moment(pairs, q, d, rng=seed))


def goe(n: int, alpha: float = 0.05, power: float = 0.9) -> Facts:
    """The top eigenvalue's critical value, and the weakest spike that it finds."""
    critical = theory.eigenvalue_critical_value(n, alpha)
    yield Fact("critical_value", f"critical top eigenvalue at level {alpha:g}", critical, "Tracy-Widom limit")
    if n >= 20:
        weakest = theory.weakest_spike(n, power, alpha)
        yield Fact("weakest_beta", f"weakest beta for its power {power:g}", weakest, "numerical")


def spiked_goe(n: int, beta: float | None = None, alpha: float = 0.05, power: float = 0.9) -> Facts:
    """Power, limits, risks and bounds. Leave out beta to ask how weak it can be."""
    yield from goe(n, alpha, power)
    if beta is None:
        return
    if n >= 20:
        yield Fact("power", "power of the top eigenvalue", theory.eigenvalue_power(n, beta, alpha), "numerical")
    top, (overlap, _) = theory.spike_limits(beta)
    yield Fact("top_eigenvalue", "top eigenvalue", top, "limit")
    yield Fact("squared_overlap", "squared overlap of its vector", overlap, "limit")
    yield Fact("trace_test_risk", "risk of the trace test", theory.trace_risk(beta))
    yield Fact("optimal_limit_risk", "least risk of a spectral test", theory.optimal_limit_risk(beta), "limit")
    yield Fact("second_moment_limit", "second moment as n grows", theory.second_moment_limit(beta), "limit")
    yield from _second_moment(lambda: theory.symmetric_second_moment(n, beta), "spectral test")


def hidden_clique(n: int, k: int | None = None, shift: float = 1.0, alpha: float = 0.05, power: float = 0.9) -> Facts:
    """What eigenvalues can show of k raised rows. Leave out k to ask how small it can be."""
    unit = math.sqrt(whole_number("n", n, 20)) / real_number("shift", shift, 0, strict=True)
    beta = None if k is None else whole_number("k", k, 2, n) / unit
    if beta is not None:
        yield Fact("beta", "beta = shift k / sqrt(n)", beta)
    yield Fact("spectral_threshold", "k below which no spectral test is reliable", unit, "proved limit")
    yield Fact("message_passing_threshold", "k that message passing needs", unit / math.sqrt(math.e), "limit")
    smallest = math.ceil(theory.weakest_spike(n, power, alpha) * unit)
    label = f"smallest k for the top eigenvalue's power {power:g}"
    yield Fact("smallest_k", label, smallest if smallest <= n else None, "numerical")
    yield from spiked_goe(n, beta, alpha, power)


def spiked_matrix(rows: int, columns: int, beta: float) -> Facts:
    """Limits of the top singular value and vectors, and the second moment."""
    aspect = whole_number("rows", rows, 2) / whole_number("columns", columns, 2)
    top, (left, right) = theory.spike_limits(beta, aspect)
    yield Fact("noise_edge", "top singular value of the noise", theory.spike_limits(0, aspect).top, "limit")
    yield Fact("top_singular_value", "top singular value", top, "limit")
    yield Fact("row_squared_overlap", "squared overlap along the rows", left, "limit")
    yield Fact("column_squared_overlap", "squared overlap along the columns", right, "limit")
    yield from _second_moment(lambda: theory.asymmetric_second_moment((rows, columns), beta))


def spiked_tensor(n: int | None = None, beta: float | None = None, order: int = 3) -> Facts:
    """The thresholds for this order; with n, the unfolding's; with beta too, the second moment."""
    yield Fact("beta_2nd", "beta below which no test is reliable", theory.beta_2nd(order), "proved limit")
    yield Fact("lambda_2nd", "the same for the asymmetric model", theory.lambda_2nd(order), "proved limit")
    yield Fact("noise_norm", "mu, the operator norm of the noise", theory.noise_norm(order), "limit")
    if n is None:
        if beta is not None:
            raise InputError("give n as well as beta")
        return
    yield Fact("unfolding_threshold", "beta that unfolding needs", theory.unfolding_threshold(n, order), "heuristic")
    if beta is not None:
        if order > 2:
            overlap = theory.unfolding_squared_overlap(n, order, beta)
            yield Fact("squared_overlap", "squared overlap from unfolding along one mode", overlap, "heuristic")
        strength = real_number("beta", beta, 0)
        yield from _second_moment(lambda: theory.symmetric_second_moment(n, strength, order))


def asymmetric_tensor(shape: tuple[int, ...], beta: float) -> Facts:
    """The second moment, and for equal sides the thresholds. beta is the paper's lambda."""
    second = theory.asymmetric_second_moment(shape, beta)
    if len(set(shape)) == 1:
        unfolding = theory.unfolding_threshold(shape[0], len(shape), symmetric=False)
        yield Fact(
            "lambda_2nd",
            "beta below which no test is reliable",
            theory.lambda_2nd(len(shape)),
            "proved limit",
        )
        yield Fact("unfolding_threshold", "beta that unfolding needs", unfolding, "heuristic")
    yield from _second_moment(lambda: second)


SHEETS: dict[str, Callable[..., Facts]] = {
    sheet.__name__.replace("_", "-"): sheet
    for sheet in (
        gnq, planted_geometry, geometric, planted_dense, planted_clique, phase, moment,
        goe, spiked_goe, hidden_clique, spiked_matrix, spiked_tensor, asymmetric_tensor,
    )
}  # fmt: skip


def _sphere(q: float, d: int) -> Facts:
    yield Fact("cap_threshold", "cap threshold t", theory.cap_threshold(*checks.sphere(q, d)))
    values = theory.kernel_eigenvalues(q, d, 3)[1:].tolist()
    yield Fact("kernel_eigenvalues", "kernel eigenvalues of degree 1 to 3", values)
    yield Fact("signed_triangle_moment", "signed moment of a triangle", theory.cycle_moment(q, d, 3))
    yield Fact("signed_four_cycle_moment", "signed moment of a 4-cycle", theory.cycle_moment(q, d, 4))


def _triangle_test(n: int, k: int, d: int, q: float, alpha: float) -> Facts:
    mean, variance = theory.triangle_planted_moments(n, k, d, q)
    yield Fact("planted_mean", "mean of T with the group", mean)
    yield Fact("planted_variance", "its variance", variance)
    yield Fact("power", "power of the triangle test", theory.triangle_power(n, k, d, q, alpha), _NORMAL)
    yield Fact("power_bound", "its power is at least", theory.triangle_power_bound(n, k, d, q, alpha), _PROVED)
    yield Fact("risk", "its risk at half the planted mean", theory.triangle_risk(n, k, d, q), _NORMAL)
    yield Fact("risk_bound", "that risk is at most", theory.triangle_risk_bound(n, k, d, q), _PROVED)


def _likelihood(n: int, k: int, d: int, q: float) -> Facts:
    if k > 1e6:
        return
    second = theory.second_moment_bound(n, k, d, q)
    with suppress(theory.NoFormula):
        yield Fact("second_moment", "second moment of L", theory.second_moment(n, k, d, q))
        if n <= 7:
            yield Fact("optimal_risk", "least risk of any test", theory.optimal_risk(n, k, d, q))
    if second < 500:  # Beyond this the bound rounds to nothing.
        yield Fact("risk_lower_bound", "no test has a risk below (eq. 72)", theory.risk_lower_bound(second), _PROVED)


def _conditions(n: int, k: int, d: int, q: float, p: float | None, degree: int = 3) -> Facts:
    for each in sorted(theory.conditions(n, k, d, q, p, degree), key=lambda each: (each.theorem, each.part)):
        key, label = f"theorem_{each.theorem}{each.part}", f"Theorem {each.theorem} ({each.part}): {each.expression}"
        yield Fact(key, label, each.value, f"asymptotic; {each.needs}: {each.conclusion}")


def _simulated(key: str, label: str, found: Simulated) -> Facts:
    yield Fact(key, label, found.value, "simulated" if found.error else "exact")
    if found.error:
        yield Fact(f"{key}_error", "its standard error", found.error, "simulated")


def _second_moment(compute: Callable[[], float], test: str = "test") -> Facts:
    spectra = " of the spectra" * (test != "test")
    label = f"second moment of L{spectra}"
    try:
        second = compute()
    except InputError as error:
        yield Fact("second_moment", label, None, f"not computed: {error}")
        return
    yield Fact("second_moment", label, second)
    yield Fact(
        "total_variation_bound",
        f"total variation{spectra} is at most",
        theory.total_variation_bound(second),
        _PROVED,
    )
    yield Fact("risk_lower_bound", f"no {test} has a risk below", theory.risk_lower_bound(second), _PROVED)
