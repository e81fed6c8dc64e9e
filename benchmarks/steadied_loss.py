"""The information that the steadied threshold loses, over what the sample's optimum loses. Run by `make coverage`.

None of these models was used to set the steadied threshold's guards.
"""

from itertools import product

import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from infocut.simulation import information_kept

SIZES, PREVALENCES, REPETITIONS = [100, 250, 500], [0.2, 0.5], 300


def create_mixture(means, sigmas, first_weight):
    parts = [stats.Normal(mu=mean, sigma=sigma) for mean, sigma in zip(means, sigmas, strict=True)]
    return stats.Mixture(parts, weights=[first_weight, 1 - first_weight])


MODELS = {
    ("smooth", "logistic"): (stats.logistic(2), stats.logistic()),
    ("smooth", "gamma"): (stats.gamma(6), stats.gamma(3)),
    ("smooth", "Gumbel"): (stats.gumbel_r(1.5, 1.3), stats.gumbel_r()),
    ("smooth", "beta"): (stats.beta(5, 3), stats.beta(3, 4)),
    ("smooth", "narrow cases"): (stats.norm(1.1, 0.7), stats.norm()),
    ("awkward", "hidden cases"): (create_mixture([0, 3.5], [1, 0.6], 0.4), stats.norm()),
    ("awkward", "mimics"): (stats.norm(2.5, 0.8), create_mixture([0, 2.8], [0.7, 0.7], 0.8)),
    ("awkward", "twin peaks"): (create_mixture([1.5, 4.5], [0.5, 0.5], 0.5), create_mixture([0, 3], [0.5, 0.5], 0.55)),
    ("awkward", "cases start abruptly"): (stats.pareto(2), stats.lognorm(0.8)),
    ("awkward", "non-cases stop abruptly"): (stats.norm(1, 0.6), stats.uniform(-1, 2)),
}


def measure_loss_ratio(model, size, prevalence):
    kept = information_kept(*MODELS[model], size=size, prevalence=prevalence, repetitions=REPETITIONS)
    empirical, steadied, _ = (1 - kept).mean(axis=0)
    return *model, steadied / empirical


if __name__ == "__main__":
    rows = Parallel(-1)(delayed(measure_loss_ratio)(*setting) for setting in product(MODELS, SIZES, PREVALENCES))
    frame = pd.DataFrame(rows, columns=["kind", "model", "ratio"])
    for by in "model", "kind":
        print(frame.groupby(by, sort=False).ratio.agg([stats.gmean, "max"]).round(2), end="\n\n")
    print("The goals: a geometric mean of at most 0.5 on smooth models, and at most 1.6 on any awkward one.")
