"""The geometry paper's asymptotic statements: its phase diagram and the conditions of Theorems 1 to 4."""

import math
from dataclasses import dataclass
from typing import Literal

from planted.errors import real_number, whole_number
from planted.theory import checks


@dataclass(frozen=True)
class Phase:
    """A region of Figure 1. `basis` says what is proved there and what is conjectured."""

    name: Literal["easy", "hard", "impossible", "boundary"]
    basis: str


@dataclass(frozen=True)
class Condition:
    """A theorem's `conclusion` follows if `expression`, worth `value` here, behaves as `needs` says.

    `part` is a letter, by which a conclusion names the other conditions of its theorem that it rests on.
    """

    theorem: int
    expression: str
    value: float
    needs: str
    conclusion: str
    part: str = "a"


def phase(alpha: float, beta: float) -> Phase:
    """Where d = n^alpha and k = n^beta lie in Figure 1, as n grows with q fixed.

    Detection is impossible above max(2 beta, 6 beta - 3), as Theorems 1 and 2 give; the paper's Section 1.2
    misprints this line.
    """
    alpha, beta = real_number("alpha", alpha, 0), real_number("beta", beta, 0, 1)
    counting, scanning, rounding = 6 * beta - 3, 2 * beta, 1e-12
    if alpha < counting - rounding:
        return Phase("easy", "proved: the triangle test succeeds (Theorem 2)")
    if alpha > max(counting, scanning) + rounding:
        return Phase("impossible", "proved: no test succeeds (Theorem 1)")
    if counting + rounding < alpha < scanning - rounding:
        basis = "the exhaustive scan succeeds (Theorem 2); that no fast test does is conjectured (Theorem 3)"
        return Phase("hard", basis)
    return Phase("boundary", "logarithmic factors decide, and the theorems leave them open")


def conditions(n: int, k: int, d: int, q: float, p: float | None = None, degree: int = 3) -> list[Condition]:
    """The expressions in the hypotheses of Theorems 1 to 3, or of Theorem 4 if the density `p` is not q.

    Theorem 3 is about polynomials in the edges of `degree` D. The theorems are asymptotic and leave their constants
    open, so no value here is a guarantee.
    """
    n, k = whole_number("n", n, 3, checks.LARGEST), whole_number("k", k, 2, n)
    q, degree = checks.density(q), whole_number("degree", degree, 0)
    if p is not None and real_number("p", p, q, 1) != q:
        contrast = k * (p - q) ** 2 / (q * (1 - q) * math.log(n))
        return [Condition(4, "k (p-q)^2 / (q (1-q) log n)", contrast, "-> inf", "the edge scan succeeds")]
    q, d = checks.sphere(q, d)
    signal, log_k, log_n, size = k**6 / (n**3 * d), math.log(k), math.log(n), k / math.sqrt(n)
    strong, bounded = "no test's risk tends to 0", "the low-degree norm stays bounded"
    weak, reach = "with (a), no test beats a guess", degree * math.log(log_n) / log_n
    return [
        Condition(1, "d / (k log k)^2", d / (k * log_k) ** 2, "-> inf", f"with (b), {strong}", "a"),
        Condition(1, "d n^3 / (k^6 log^2 k)", 1 / (signal * log_k**2), "-> inf", f"with (a), {strong}", "b"),
        Condition(2, "k^6 / (n^3 d)", signal, "-> inf", "the triangle test succeeds", "a"),
        Condition(2, "k^2 / (d log^2 n)", k**2 / (d * log_n**2), "> C", "the scan succeeds", "b"),
        Condition(3, "k / sqrt(n)", size, "<= n^-eps", f"with (d), {bounded}", "a"),
        Condition(3, "k^6 log^3 d / (n^3 d)", signal * math.log(d) ** 3, "<= n^-eps", f"with (c, d), {bounded}", "b"),
        Condition(3, "k / sqrt(n)", size, ">= c > 0", f"with (b, d), {bounded}", "c"),
        Condition(3, "D log log n / log n", reach, "<= C(eps)", f"with (a) or (b, c), {bounded}", "d"),
        Condition(3, "k^6 / (n^3 d)", signal, "-> inf", "the low-degree norm diverges, for D >= 3", "e"),
        Condition(1, "d n^3 / k^6", 1 / signal, "over some f(k) = omega(log^2 k) -> inf", weak, "c"),
    ]
