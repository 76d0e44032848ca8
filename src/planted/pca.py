"""Principal components that choose their own number, as a scikit-learn transformer. It also works without that."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from planted.data import Array
from planted.engine import Run
from planted.errors import InputError, whole_number
from planted.io.limits import RUN_CELL_BYTES, check_cells
from planted.lowrank.factor_model import FactorModel
from planted.lowrank.factor_residual import Residual
from planted.lowrank.factor_terms import describe_factors, signs
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import singular_pairs
from planted.lowrank.variables import Variables, prepare_variables
from planted.runtime import single_threaded_blas
from planted.searches.factor_count import count_factors

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data

    _BASES: tuple[type, ...] = (ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator)
except ImportError:
    _BASES = ()


class SignalPCA(*_BASES):  # type: ignore[misc]
    """Keep the components of a matrix that are more than noise, as `detect` counts them.

    Rows are observations. Units do not matter, missing cells (NaN) are allowed, and counts, sparse or not, lose their
    rows' depths. The model is x = mean_ + scores @ components_ + noise, and the scores are its weighted least-squares
    estimates (Bartlett, 1937), in standard deviations of the noise.

    Args:
        alpha: The largest chance of keeping a component of pure noise.
        min_components, max_components: Limits on their number. A later step of a pipeline may need at least 1.
        random_state: A seed for the null draws.
        n_jobs: The number of threads; by default one a core.

    Attributes:
        n_components_: The number that were kept.
        components_: One row a component, in the data's units.
        mean_, scale_: Each variable's mean, and the standard deviation of its noise.
        explained_variance_ratio_: Each component's share of a variable's variance, averaged over the variables.
        pvalues_: Each component's p-value; 1 for those that only `min_components` kept.

    Example:
        >>> rng = np.random.default_rng(0)
        >>> x = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 30)) + rng.normal(size=(200, 30))
        >>> SignalPCA().fit_transform(x).shape
        (200, 2)
    """

    def __init__(
        self,
        alpha: float = 0.05,
        *,
        min_components: int = 0,
        max_components: int = 50,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.alpha = alpha
        self.min_components = min_components
        self.max_components = max_components
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        least = whole_number("min_components", self.min_components, 0)
        most = whole_number("max_components", self.max_components, max(least, 1))
        seed = self.random_state
        seed = seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed
        run = Run.start(seed, alpha=self.alpha, jobs=None if self.n_jobs == -1 else self.n_jobs)
        array = self._array(X, fitting=True)
        if not array.is_sparse:
            check_cells(array.values.shape, RUN_CELL_BYTES)
        p = array.values.shape[1]
        self.mean_, self.scale_ = _means(array.values), np.zeros(p)
        self._fences, self._depths = np.full(p, np.inf), None
        self.components_, self._weights = np.empty((0, p)), np.empty((p, 0))
        self.explained_variance_ratio_, self.pvalues_ = np.empty(0), np.empty(0)
        with single_threaded_blas():
            data = prepare_variables(array, "columns", None)
            if min(data.matrix.shape) >= 2:
                self._describe(array, *_factors(data, run, least, most))
        self.n_components_ = self._n_features_out = len(self.components_)
        return self

    def transform(self, X: Any) -> Reals:
        """Each row's scores. Cells that are missing, or as wild as any that the fit left out, are not used."""
        values = self._array(X, fitting=False).values
        if sparse.issparse(values):
            return np.asarray(values @ self._weights / self._levels(values) - self.mean_ @ self._weights)
        unused = ~(np.abs(values - self.mean_) < self._fences)
        values = np.where(unused, self.mean_, values)
        scores = (values / self._levels(values) - self.mean_) @ self._weights
        for row in np.flatnonzero(unused.any(axis=1)):  # The unused cells would have moved with the scores.
            lost = self.components_[:, unused[row]] @ self._weights[unused[row]]
            scores[row] = np.linalg.lstsq(np.eye(len(lost)) - lost.T, scores[row], rcond=1e-6)[0]
        return np.asarray(scores)

    def inverse_transform(self, X: Any) -> Reals:
        """The rows that have these scores and no noise; for counts, at the mean depth."""
        return np.asarray(self.mean_ + np.asarray(X, dtype=np.float64) @ self.components_)

    if not _BASES:

        def fit_transform(self, X: Any, y: Any = None) -> Reals:
            return self.fit(X).transform(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _array(self, values: Any, *, fitting: bool) -> Array:
        if _BASES:
            if not fitting:
                check_is_fitted(self)
            allowed = {"accept_sparse": "csr", "dtype": [np.float64, np.float32], "ensure_all_finite": "allow-nan"}
            return Array(validate_data(self, values, reset=fitting, **allowed))
        array = Array(values)
        if array.values.ndim != 2 or (not fitting and array.values.shape[1] != len(self.mean_)):
            raise InputError("SignalPCA needs a matrix, and in transform one with the columns that it was fitted to")
        return array

    def _levels(self, values: Any) -> Any:
        if self._depths is None:
            return 1.0
        levels = (values @ self._depths)[:, None]
        return np.where(levels > 0, levels, 1.0)

    def _describe(self, array: Array, fit: FactorModel, pvalues: list[float]) -> None:
        data, kept = fit.data, fit.data.kept[1]
        units, loadings = data.spreads / fit.gains, fit.loadings * signs(fit)
        self.components_, self._weights = np.zeros((fit.rank, len(self.mean_))), np.zeros((len(self.mean_), fit.rank))
        self.components_[:, kept], self._weights[kept] = loadings.T * units, loadings / units[:, None]
        self.scale_[kept] = fit.spreads()[1]
        self.pvalues_ = np.array(pvalues)
        self.explained_variance_ratio_ = np.array([c.variance_share for c in describe_factors(array, fit, pvalues)])
        if data.missing is not None and not array.is_sparse:
            cells = array.values[np.ix_(*data.kept)]
            self.mean_[kept] = _means(np.where(data.missing, np.nan, cells))
            self._fences[kept] = np.fmin.reduce(np.where(data.missing, np.abs(cells - self.mean_[kept]), np.inf))
        if data.counts:
            self._depths = np.isin(np.arange(len(self.mean_)), kept) / self.mean_[kept].sum()


def _means(values: Any) -> Reals:
    if sparse.issparse(values):
        return np.asarray(values.sum(axis=0, dtype=np.float64) / values.shape[0])
    return np.asarray(np.nansum(values / np.maximum(np.count_nonzero(~np.isnan(values), axis=0), 1), axis=0))


def _factors(data: Variables, run: Run, least: int, most: int) -> tuple[FactorModel, list[float]]:
    fit, pvalues = FactorModel.of(data), list[float]()
    if not fit.exhausted:
        count = count_factors(Residual.of(fit, run.stream("filter")), run, most)
        fit, pvalues = count.fit, count.pvalues
    if (more := min(least - fit.rank, min(fit.sides) - 1)) > 0:
        fit, pvalues = fit.extended(singular_pairs(fit.residual, more)[1], fit.phi), [*pvalues, *[1.0] * more]
    return fit, pvalues
