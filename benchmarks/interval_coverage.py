"""Measure how often each 95% interval that infocut prints holds the truth. Run by `make coverage`."""

import argparse
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from infocut import (
    InputError,
    Predictor,
    auc_interval,
    best_threshold,
    bootstrap,
    count_estimates,
    misclassification_cost,
)

MODELS = {
    "weak binormal": (stats.norm(0.8), stats.norm()),
    "strong binormal": (stats.norm(2.5), stats.norm()),
    "narrow cases": (stats.norm(1, 0.5), stats.norm()),
    "wide cases": (stats.norm(2, 2), stats.norm()),
    "inverse gamma": (stats.invgamma(3, scale=20), stats.invgamma(6, scale=20)),
    "nearly separated": (stats.weibull_min(10, scale=20), stats.chi2(6)),
}
SIZES = [(25, 25), (30, 70), (200, 200)]
PREVALENCES = [0.02, 0.3, "sample"]
COST = misclassification_cost(false_negative=5)
CRITERIA = {
    "information": {"criterion": "information"},
    "youden": {"criterion": "youden"},
    "psep": {"criterion": "psep"},
    "cost": {"criterion": COST},
    "information, sensitivity >= 0.9": {"criterion": "information", "min_sensitivity": 0.9},
    "youden, specificity >= 0.9": {"criterion": "youden", "min_specificity": 0.9},
}


def covers_truth(estimate, truth, key):
    return estimate.low <= (COST.measure(truth) if key == "cost" else getattr(truth, key)) <= estimate.high


def measure_setting(name, sizes, prevalence, repetitions, seed, criteria):
    rng, (cases, noncases) = np.random.default_rng(seed), MODELS[name]
    model = Predictor.from_distributions(cases, noncases)
    p = sizes[0] / sum(sizes) if prevalence == "sample" else prevalence
    optima = {label: best_threshold(model, prevalence=p, **options).ties for label, options in CRITERIA.items()}
    hits = defaultdict(list)
    for _ in range(repetitions):
        n = rng.binomial(sum(sizes), p) if prevalence == "sample" else sizes[0]
        scores = np.r_[cases.rvs(n, random_state=rng), noncases.rvs(sum(sizes) - n, random_state=rng)]
        sample = Predictor.from_scores(scores, np.arange(len(scores)) < n)
        area = auc_interval(sample)
        hits["AUC", "auc"].append(area.low <= model.auc <= area.high)

        fixed = optima["information"][0]
        _, tp, fp, fn, tn = sample.counts(fixed)
        truth = model.table(fixed, p)
        options = {"prevalence": prevalence, "rng": rng, "n_draws": 4000, "extra": {"cost": COST.measure}}
        for key, e in count_estimates(tp=tp, fp=fp, fn=fn, tn=tn, **options).items():
            hits["fixed threshold", key].append(covers_truth(e, truth, key))

        for label, criterion_options in criteria.items():
            try:
                boot = bootstrap(sample, prevalence=prevalence, n_resamples=400, rng=rng, **criterion_options)
            except InputError:
                continue  # nothing is printed
            low, high = boot.interval
            hits[label, "threshold"].append(
                any(low <= t <= high for t in np.clip(optima[label], min(scores), max(scores)))
            )
            truth = model.table(boot.best.threshold, p)
            for key, e in boot.estimates.items():
                hits[label, key].append(covers_truth(e, truth, key))
    return [(*key, name, sizes, prevalence, np.mean(hit)) for key, hit in hits.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=1000)
    parser.add_argument("--only", default="", help="keep the criteria whose label holds this text")
    args = parser.parse_args()
    repetitions, criteria = (
        args.repetitions,
        {label: options for label, options in CRITERIA.items() if args.only in label},
    )
    settings = list(product(MODELS, SIZES, PREVALENCES))
    results = Parallel(-1)(
        delayed(measure_setting)(*setting, repetitions, i, criteria) for i, setting in enumerate(settings)
    )
    columns = ["rule", "interval", "model", "sizes", "prevalence", "coverage"]
    frame = pd.DataFrame([row for rows in results for row in rows], columns=columns)
    groups = frame.groupby(["rule", "interval"], sort=False).coverage
    worst = frame.loc[groups.idxmin()].assign(mean=groups.mean().to_numpy()).rename(columns={"coverage": "lowest"})
    print(f"{len(settings)} settings, {repetitions} samples each. Each row shows the setting with the lowest coverage.")
    print(worst.to_string(index=False, float_format="{:.3f}".format))
    raise SystemExit(int(worst.lowest.min() < 0.9))
