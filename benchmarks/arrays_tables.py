"""Tables of observations by variables that hold nothing, and are awkward in the ways that real ones are.

Each function takes its settings and then a generator.
"""

import numpy as np
from scipy import signal, sparse
from scipy.spatial.distance import pdist, squareform


def gaussian(shape, rng):
    return rng.standard_normal(shape)


def rare_flags(rows, measured, flags, rng):
    """Measurements beside yes-or-no columns that are true in one row of 50."""
    return np.c_[rng.standard_normal((rows, measured)), rng.random((rows, flags)) < 0.02]


def genotypes(shape, rng):
    """0, 1 or 2 copies of an allele whose frequency is between 0.005 and 0.5."""
    return rng.binomial(2, 0.005 * 100 ** rng.random(shape[1]), shape).astype(float)


def shuffled_digits(rows, rng):
    """The 8 x 8 images of digits that come with scikit-learn, with each pixel shuffled on its own."""
    from sklearn.datasets import load_digits

    return rng.permuted(load_digits().data, axis=0)[:rows]


def mostly_zero(shape, rng):
    """About five Gaussian entries a row."""
    return rng.standard_normal(shape) * (rng.random(shape) < 5 / shape[1])


def mostly_zero_sparse(shape, rng):
    return sparse.random_array(shape, density=5 / shape[1], rng=rng, data_sampler=rng.standard_normal, format="csr")


def coded_gaps(shape, rng):
    """One cell in 200 is -999."""
    return np.where(rng.random(shape) < 0.005, -999, rng.standard_normal(shape))


def unlike_units(shape, rng):
    """Skewed columns whose means and units span nine powers of ten."""
    return (rng.exponential(size=shape) + 3) * 10 ** rng.uniform(-4, 5, shape[1])


def ratings(shape, rng):
    """Answers from 1 to 5, to questions that range from easy to hard to agree with."""
    return np.clip(np.round(rng.uniform(1.5, 4.5, shape[1]) + 1.2 * rng.standard_normal(shape)), 1, 5)


def overdispersed_counts(shape, rng):
    """Negative binomial counts, with depths that span a factor of 10 and means a factor of 1,000."""
    means = np.outer(10 ** rng.uniform(-0.5, 0.5, shape[0]), 10 ** rng.uniform(-1.5, 1.5, shape[1]))
    return rng.negative_binomial(3, 3 / (3 + means)).astype(float)


def autoregressive(shape, phi, rng):
    """Independent series down the first mode, x_t = phi x_(t-1) + e_t. A pair of phis gives each series its own."""
    steps = rng.standard_normal((shape[0] + 50, *shape[1:]))
    if np.ndim(phi):
        columns = zip(rng.uniform(*phi, shape[1]), steps.T, strict=True)
        return np.array([signal.lfilter([1], [1, -own], column) for own, column in columns]).T[50:]
    return signal.lfilter([1], [1, -phi], steps, axis=0)[50:]


def moving_average(shape, rng):
    """Independent series, each the sum of its last five steps."""
    return signal.lfilter(np.ones(5), [1], rng.standard_normal((shape[0] + 5, shape[1])), axis=0)[5:]


def filtered_noise(shape, moving, recursive, rng):
    """Independent ARMA series, with these coefficients on earlier steps and on earlier values."""
    steps = rng.standard_normal((shape[0] + 100, shape[1]))
    return signal.lfilter([1, *moving], [1, *-np.array(recursive)], steps, axis=0)[100:]


def without_batch_means(shape, batches, rng):
    values = rng.standard_normal(shape).reshape(batches, -1, shape[1])
    return (values - values.mean(axis=1, keepdims=True)).reshape(shape)


def regressed(shape, covariates, rng):
    """The residuals of a regression on covariates that are not given."""
    basis = np.linalg.qr(np.c_[np.ones(shape[0]), rng.standard_normal((shape[0], covariates))])[0]
    values = rng.standard_normal(shape)
    return values - basis @ (basis.T @ values)


def in_batches(shape, batches, rng):
    """Row i is in batch i modulo `batches`, and each batch has means of its own."""
    return rng.standard_normal(shape) + 3 * rng.standard_normal((batches, shape[1]))[np.arange(shape[0]) % batches]


def transposed(draw, rng):
    return draw(rng).T


def distances(points, dimension, metric, rng):
    return squareform(pdist(rng.standard_normal((points, dimension)), metric))


def hollow_covariances(variables, samples, rng):
    """Those of variables whose scales span a factor of 10, with a zero diagonal."""
    matrix = np.cov(rng.standard_normal((variables, samples)) * 10 ** rng.random((variables, 1)))
    np.fill_diagonal(matrix, 0)
    return matrix


def correlations_less_a_pair(variables, samples, rng):
    matrix = np.corrcoef(rng.standard_normal((variables, samples)))
    matrix[1, 2] = matrix[2, 1] = np.nan
    return matrix


def skewed_symmetric(n, law, rng):
    values = rng.lognormal(size=(n, n)) if law == "lognormal" else rng.poisson(0.065, (n, n)).astype(float)
    return np.triu(values) + np.triu(values, 1).T


def some_walks(shape, walks, rng):
    """A few random walks among columns of white noise."""
    values = rng.standard_normal(shape)
    values[:, :walks] = values[:, :walks].cumsum(axis=0)
    return values


def loud_rows(shape, rng):
    """Skewed noise of mean zero, in rows whose scales span a factor of 10."""
    return (rng.exponential(size=shape) - 1) * 10 ** rng.random((shape[0], 1))
