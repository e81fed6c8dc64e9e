"""One interface to SciPy's two kinds of continuous distribution, with tails that neither round nor underflow."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.integrate import tanhsinh

from ...errors import InputError

type Function = Callable[[np.ndarray], np.ndarray]

SMALL_TAIL = 1e-5  # above this, even a tail found as 1 - cdf has eleven digits
UNDERFLOW = 1e-290  # below this, a tail is about to lose its digits
PROBED_TAILS = np.array([1e-6, 1e-9, 1e-12])
RELATIVE_TOLERANCE = 1e-8  # the relative error that a tail may have
ABSOLUTE_TOLERANCE = 1e-14
MIN_LOG_DENSITY = -1e12  # beyond this log density the integrand is rounding noise, and an area of 1 is right to 1e-12


@contextmanager
def suppress_float_warnings() -> Iterator[None]:
    """Silence the overflow that is expected when distributions are probed to the end of floating point."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@dataclass(frozen=True)
class Distribution:
    """The functions of a continuous distribution, and the ends of its support."""

    logpdf: Function
    cdf: Function
    sf: Function
    ppf: Function
    isf: Function
    low: float
    high: float

    @classmethod
    def from_scipy(cls, source: Any, name: str) -> Self:
        """Wrap a frozen distribution, such as ``stats.norm(1, 2)``, or a random variable: ``stats.Normal()``."""
        is_random_variable = hasattr(source, "iccdf")
        is_discrete = any("Discrete" in kind.__name__ for kind in type(source).__mro__)
        is_unfrozen = isinstance(source, type) or getattr(source, "shapes", None)
        if not hasattr(source, "logpdf") or not hasattr(source, "support") or is_discrete or is_unfrozen:
            raise InputError(f"{name} must be a continuous scipy.stats distribution, such as stats.norm(1, 2).")
        sf, ppf, isf = (
            (source.ccdf, source.icdf, source.iccdf) if is_random_variable else (source.sf, source.ppf, source.isf)
        )
        with suppress_float_warnings():
            low, high = source.support()
            if np.ndim(ppf(0.5)) or not (low < high and np.isfinite(ppf(0.5))):
                raise InputError(f"{name} has impossible parameters: each must be one number within its range.")
            if not np.isfinite(source.logpdf(ppf(np.linspace(0.1, 0.9, 9)))).any():
                raise InputError(f"{name} must be a continuous distribution with a density.")
            if source.cdf(ppf(0.5) + 1e4 * (ppf(0.6) - ppf(0.3))) > 1.5:
                raise InputError(f"{name} is circular, and scores lie on a line: for vonmises, use vonmises_line.")
        return cls(source.logpdf, source.cdf, sf, ppf, isf, float(low), float(high))

    @cached_property
    def mirrored(self) -> Distribution:
        """The distribution of minus the score."""

        def reflect(function: Function) -> Function:
            return lambda x: function(-x)

        logpdf, sf, cdf = map(reflect, (self.logpdf, self.cdf, self.sf))
        return Distribution(logpdf, cdf, sf, lambda p: -self.isf(p), lambda p: -self.ppf(p), -self.high, -self.low)

    @cached_property
    def _is_tail_accurate(self) -> bool:
        """Whether SciPy's own upper tail falls, over short intervals far out, by the density's integral."""
        if self.high not in (0, np.inf):
            return True  # beside any other end the scores themselves are too coarse to tell
        start, stop = self.isf(PROBED_TAILS), self.isf(0.9 * PROBED_TAILS)
        is_usable = (self.low < start) & (start < stop) & (stop < self.high)
        start, stop = start[is_usable], stop[is_usable]
        integral = tanhsinh(self.logpdf, start, stop, log=True, minlevel=4, maxlevel=6)
        error = abs(np.log(self.sf(start) - self.sf(stop)) - integral.integral.real)
        return bool(is_usable.any() and (error < RELATIVE_TOLERANCE)[integral.success].all())

    def compute_upper_tail(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return P(score > x) and its logarithm, for a vector ``x``. Tails that SciPy rounds are integrated."""
        rate = np.array(self.sf(x), dtype=float)
        log, is_small = np.log(rate), ~(rate > SMALL_TAIL) & (x < self.high)
        if not is_small.any():
            return rate, log
        has_underflowed = ~(rate > UNDERFLOW)
        is_complement = 1 - (1 - rate) == rate  # true of a tail that SciPy computed as 1 - cdf
        indices = np.flatnonzero(is_small & (has_underflowed | is_complement | (not self._is_tail_accurate)))
        if indices.size:
            integral, has_converged = self._integrate_tail(x[indices])
            # An accurate tail has only rounding error, so an integral that disagrees has missed a distant mode.
            agrees = (abs(np.exp(integral) - rate[indices]) < ABSOLUTE_TOLERANCE) | (not self._is_tail_accurate)
            is_better = (integral > -np.inf) & (has_underflowed[indices] | (has_converged & agrees))
            log[indices[is_better]] = integral[is_better]
            rate[indices[is_better]] = np.exp(integral[is_better])
        return rate, log

    def compute_lower_tail(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return P(score <= x) and its logarithm."""
        return self.mirrored.compute_upper_tail(-x)

    def _integrate_tail(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the logarithm of the density's integral above x, and whether its estimated error is small.

        It is taken in units of the length over which the density decays, so that it is near 1 on any scale.
        A plain ``tanhsinh(log=True)`` keeps only five digits where the scale is 1e-9.
        """
        log = np.array(self.logpdf(x), dtype=float)
        has_density, has_converged = np.isfinite(log), np.zeros(len(x), bool)
        x, start = x[has_density], log[has_density]
        distance_to_end = self.high - x
        max_length = np.minimum(np.minimum(abs(x - self.ppf(np.array(0.5))), distance_to_end), x - self.low)
        step = 1e-4 * max_length
        length = np.fmin(step / abs(start - self.logpdf(x + step)), max_length)

        def compute_scaled_density(u: np.ndarray, x: np.ndarray, start: np.ndarray, length: np.ndarray) -> np.ndarray:
            return np.exp(self.logpdf(x + u * length) - start)

        end = np.where(distance_to_end > 1e3 * length, np.inf, distance_to_end / length)
        area = tanhsinh(compute_scaled_density, 0, end, args=(x, start, length), minlevel=4, maxlevel=6, rtol=1e-12)
        has_converged[has_density] = area.error < RELATIVE_TOLERANCE * area.integral
        log[has_density] = start + np.log(
            length * np.where((area.integral > 0) & (start > MIN_LOG_DENSITY), area.integral, 1)
        )
        return np.where(has_density, log, -np.inf), has_converged
