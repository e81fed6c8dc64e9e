"""How often `select_strategy` says "test", beside how often the apparent optimum shows a gain. Run by `make coverage`.

Whether any threshold pays is found from the distributions by brute force, without the package.
"""

import argparse
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from infocut import InputError, Predictor, select_strategy

MAX_FALSE_RATE, MIN_POWER, MARGIN_STANDARD_ERRORS = 0.05, 0.75, 2
RESAMPLE_COUNT, CORRELATION, ROUNDING_ERROR = 400, 0.6, 1e-12
HOOKED = stats.norm(1.134, 1.704), stats.norm()
LOGISTIC = stats.logistic(1), stats.logistic()  # its likelihood ratio lies between 1 / e and e
EXPONENTIAL = stats.expon(scale=2), stats.expon()  # and this one's is at least 1 / 2


class Population(NamedTuple):
    kind: str
    cases: object
    noncases: object
    prevalence: float
    threshold_probability: float


class Design(NamedTuple):
    n_cases: int
    n_noncases: int
    category_count: int = 0
    cluster_size: int = 1
    estimates_prevalence: bool = False


NO_GAIN_POPULATIONS = [
    Population("useless marker", stats.norm(), stats.norm(), 0.3, 0.3),
    Population("useless marker", stats.norm(), stats.norm(), 0.1, 0.2),
    Population("useless marker", stats.norm(), stats.norm(), 0.3, 0.25),
    Population("bounded likelihood ratio", *LOGISTIC, 0.1, 0.235),
    Population("bounded likelihood ratio", *LOGISTIC, 0.5, 0.265),
    Population("bounded likelihood ratio", *EXPONENTIAL, 0.3, 0.175),
    Population("hook", *HOOKED, 0.35, 0.2),
    Population("hook", stats.norm(1, 0.5), stats.norm(), 0.1, 0.35),
]
DESIGNS = {
    "25 + 25": Design(25, 25),
    "40 + 60": Design(40, 60),
    "200 + 300": Design(200, 300),
    "five categories": Design(40, 60, category_count=5),
    "40 clusters of 5": Design(80, 120, cluster_size=5),
    "200, prevalence estimated": Design(100, 100, estimates_prevalence=True),
}
POWER_SETTING = Population("AUC 0.86", stats.norm(np.sqrt(2) * stats.norm.ppf(0.86)), stats.norm(), 0.1, 0.2), "40 + 60"


def compute_greatest_gain(population):
    """Return the greatest incremental net benefit of any threshold."""
    _, cases, noncases, p, t = population
    thresholds, odds = np.linspace(-40, 40, 80_001), t / (1 - t)
    net_benefits = p * cases.sf(thresholds) - (1 - p) * noncases.sf(thresholds) * odds
    return net_benefits.max() - max(p - (1 - p) * odds, 0)


def draw_sample(population, design, rng):
    size, n_cases = design.n_cases + design.n_noncases, design.n_cases
    if design.estimates_prevalence:
        n_cases = rng.binomial(size, population.prevalence)
    is_case, clusters = np.arange(size) < n_cases, np.arange(size) // design.cluster_size
    noise = np.sqrt(CORRELATION) * rng.normal(size=size)[clusters] + np.sqrt(1 - CORRELATION) * rng.normal(size=size)
    quantiles = stats.norm.cdf(noise)
    scores = np.where(is_case, population.cases.ppf(quantiles), population.noncases.ppf(quantiles))
    if design.category_count:
        scores = population.cases.ppf(np.linspace(0, 1, design.category_count + 1)[1:-1]).searchsorted(scores)
    return Predictor.from_scores(
        scores, is_case, clusters=clusters if design.cluster_size > 1 else None, lower_is_case=False
    )


def measure_setting(population, design_name, repetitions, seed):
    rng, design, outcomes = np.random.default_rng(seed), DESIGNS[design_name], []
    prevalence = "sample" if design.estimates_prevalence else population.prevalence
    for _ in range(repetitions):
        try:
            sample = draw_sample(population, design, rng)
        except InputError:
            continue  # it lacks a class
        decision = select_strategy(
            sample, population.threshold_probability, prevalence=prevalence, n_resamples=RESAMPLE_COUNT, rng=rng
        )
        shows_gain = decision.incremental_net_benefit.apparent > ROUNDING_ERROR
        outcomes.append([decision.strategy == "test", decision.strategy == decision.default, shows_gain])
    return population.kind, design_name, *np.mean(outcomes, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1000)
    repetitions = parser.parse_args().repetitions
    for population in NO_GAIN_POPULATIONS:
        if (gain := compute_greatest_gain(population)) > ROUNDING_ERROR:
            raise SystemExit(f"A threshold gains {gain:g} in {population}")
    settings = [*product(NO_GAIN_POPULATIONS, DESIGNS), POWER_SETTING]
    rows = Parallel(-1)(delayed(measure_setting)(*setting, repetitions, seed) for seed, setting in enumerate(settings))
    frame = pd.DataFrame(rows, columns=["population", "design", "test", "default", "apparent gain"])
    no_gain, power = frame[:-1], frame.iloc[-1]
    print(f"{len(no_gain)} settings in which no threshold pays, {repetitions} studies each.")
    for key in "population", "design":
        summary = no_gain.groupby(key, sort=False)[["test", "default", "apparent gain"]].agg(["min", "max"])
        print(summary.to_string(float_format="{:.3f}".format), end="\n\n")
    print(f"Where the test pays:\n{power.to_string()}")
    margin = MARGIN_STANDARD_ERRORS * np.sqrt(MAX_FALSE_RATE * (1 - MAX_FALSE_RATE) / repetitions)
    raise SystemExit(int(no_gain.test.max() > MAX_FALSE_RATE + margin or power.test < MIN_POWER))
