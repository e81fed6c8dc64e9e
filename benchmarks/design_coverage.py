"""Coverage of the 95% intervals with clusters, tied scores, zones and subgroups. Run by `make coverage`."""

import argparse
from collections import defaultdict

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats

from infocut import InputError, Predictor, auc_interval, best_threshold, bootstrap, delong_test
from infocut.maths.inference.subgroups import estimate_subgroup
from infocut.maths.inference.zones import estimate_levels, plan_conventional_zones, plan_informative_zones
from infocut.maths.validation import Prevalence

SHIFT, SECOND_SHIFT, PREVALENCE, CORRELATION = 1.2, 0.8, 0.3, 0.6
FINE, TIED, ORDINAL = np.linspace(-6, 7, 13001), np.arange(-6, 7, 0.5), np.array([-0.5, 0.3, 1.0, 1.7, 9])
MIN_GATED_CLUSTERS = 30  # clusters
# The possible scores, the number of fields, the visits to each, and whether a field's state changes between visits.
DESIGNS = {
    "continuous, 100 subjects": (FINE, 100, [1], False),
    "tied, 100 subjects": (TIED, 100, [1], False),
    "five categories, 100 subjects": (ORDINAL, 100, [1], False),
    "30 clusters of 5": (FINE, 30, [5], False),
    "30 clusters of 1 to 15": (FINE, 30, [1, 2, 3, 4, 15], False),
    "30 clusters of 5, state by visit": (FINE, 30, [5], True),
    "100 clusters of 5, tied": (TIED, 100, [5], False),
    "15 clusters of 5": (FINE, 15, [5], False),
}
CRITERIA = {
    "information": {"criterion": "information"},
    "rule out": {"criterion": "specificity", "min_sensitivity": 0.9},
    "rule in": {"criterion": "sensitivity", "min_specificity": 0.9},
}
ZONES = {
    "three levels": lambda sample: plan_informative_zones(sample, PREVALENCE),
    "rule-out and rule-in levels": lambda sample: plan_conventional_zones(sample, 0.9, 0.9).selector,
}


def create_population(values, shift):
    """Normal scores that are rounded up to the next of some values, as an all but endless sample."""
    shares = [np.diff(stats.norm.cdf(values, mean), prepend=0) for mean in (shift, 0)]
    is_case = np.repeat([True, False], len(values))
    return Predictor.from_scores(np.tile(values, 2), is_case, weights=np.round(1e8 * np.concatenate(shares)))


def draw_study(values, n_fields, visits, state_by_visit, rng):
    field = np.repeat(np.arange(n_fields), np.resize(visits, n_fields))

    def draw_correlated_noise(correlation):
        subject_effect, shared = rng.normal(size=len(field)), rng.normal(size=n_fields)[field]
        return np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * subject_effect

    is_case = draw_correlated_noise(CORRELATION if state_by_visit else 1) < stats.norm.ppf(PREVALENCE)
    scores = [
        values[values.searchsorted(draw_correlated_noise(CORRELATION) + shift * is_case)]
        for shift in (SHIFT, SECOND_SHIFT)
    ]
    return *scores, is_case, field


def run_trial(truth, optima, difference, design, rng):
    """Yield each interval's name, and whether it holds the truth."""
    scores, second, is_case, field = draw_study(*design, rng)
    clusters = field if len(field) > design[1] else None
    sample = Predictor.from_scores(scores, is_case, clusters=clusters, lower_is_case=False)

    def check_coverage(label, estimates, threshold):
        table = truth.table(threshold, PREVALENCE)
        return [
            (label, key, estimate.low <= getattr(table, key) <= estimate.high) for key, estimate in estimates.items()
        ]

    area, paired = auc_interval(sample), delong_test(scores, second, is_case, clusters=clusters)
    yield "AUC", "", area.low <= truth.auc <= area.high
    yield "difference of AUCs", "", paired.low <= difference <= paired.high
    fixed = optima["information"]
    yield from check_coverage("fixed threshold", sample.estimates(fixed, PREVALENCE, rng=rng), fixed)

    for label, plan in ZONES.items():
        selector = plan(sample)
        if len(selector(*sample.get_negative_rates()[1:], PREVALENCE)) == 2:
            thresholds, levels = estimate_levels(sample, selector, Prevalence(PREVALENCE), 100, rng)
            table = truth.table(np.r_[-np.inf, thresholds, np.inf], PREVALENCE)
            for level, ratio in zip(levels, np.diff(table.fnp) / np.diff(table.tnp), strict=True):
                yield label, "likelihood ratio", level.likelihood_ratio.low <= ratio <= level.likelihood_ratio.high

    for label, options in CRITERIA.items():
        boot = bootstrap(sample, prevalence=PREVALENCE, n_resamples=400, rng=rng, **options)
        chosen, (low, high) = boot.best.threshold, boot.interval
        yield f"threshold, {label}", "", low <= np.clip(optima[label], scores.min(), scores.max()) <= high
        yield from check_coverage(f"chosen rule, {label}", boot.estimates, chosen)
        if label == "information":
            half = field % 2 == 0
            rows, ones = (scores[half], is_case[half]), np.ones(half.sum())
            fields = None if clusters is None else field[half] // 2
            if 0 < rows[1].sum() < half.sum():
                group = estimate_subgroup(*rows, ones, fields, chosen, boot.estimates, Prevalence(PREVALENCE), rng)
                yield from check_coverage("subgroup", group.estimates, chosen)


def measure_design(name, repetitions, seed):
    rng, design, hits = np.random.default_rng(seed), DESIGNS[name], defaultdict(list)
    truth = create_population(design[0], SHIFT)
    optima = {
        label: best_threshold(truth, prevalence=PREVALENCE, **options).threshold for label, options in CRITERIA.items()
    }
    difference = truth.auc - create_population(design[0], SECOND_SHIFT).auc
    for _ in range(repetitions):
        try:
            for *key, hit in run_trial(truth, optima, difference, design, rng):
                hits[tuple(key)].append(hit)
        except InputError:
            continue  # nothing more is printed for this sample
    return [(*key, name, design[1] >= MIN_GATED_CLUSTERS, np.mean(hit)) for key, hit in hits.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repetitions", type=int, default=400)
    repetitions = parser.parse_args().repetitions
    results = Parallel(-1)(delayed(measure_design)(name, repetitions, seed) for seed, name in enumerate(DESIGNS))
    columns = ["interval", "measure", "design", "promised", "coverage"]
    frame = pd.DataFrame([row for rows in results for row in rows], columns=columns)
    groups = frame.groupby(["promised", "interval"], sort=False).coverage
    worst = frame.loc[groups.idxmin()].assign(mean=groups.mean().to_numpy()).rename(columns={"coverage": "lowest"})
    print(f"{len(DESIGNS)} designs, {repetitions} samples each. Each row shows the design with the lowest coverage.")
    print(worst.to_string(index=False, float_format="{:.3f}".format))
    raise SystemExit(int(worst.lowest[worst.promised].min() < 0.9))
