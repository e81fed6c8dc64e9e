"""Time the decision against a loop over scikit-learn, and each option that came with it. Run by `make bench`."""

import argparse
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from study_speed import measure_run
from timing import measure_cpu_seconds

import infocut
from infocut.study import analyze_study

PREVALENCE, THRESHOLD_PROBABILITY, RESAMPLE_COUNT = 0.1, 0.2, 2000
PEER_ROW_BUDGET = 5_000_000  # the peer is timed on fewer resamples of a large sample, and scaled up
RUN_COUNT = 5  # of each command, whose best time is taken
SUBJECT_OPTIONS = {"score": "score", "status": "status", "prevalence": PREVALENCE}
ADDITIONS = {
    "none": {},
    "`--threshold-probability`": {"threshold_probability": THRESHOLD_PROBABILITY},
    "`--threshold-step`": {"threshold_step": 0.1},
    "`--zone-thresholds`": {"zone_thresholds": {"score": ">=0,>=2"}},
    "`--by`": {"by": "region"},
}
PLANS = {
    "--min-efficiency=0.9": {"min_efficiency": 0.9},
    "--min-efficiency=0.999": {"min_efficiency": 0.999},
    "--interval-width=auc=0.3": {"interval_width": ("auc", 0.3)},
    "--interval-width=auc=0.005": {"interval_width": ("auc", 0.005)},
    "--interval-width=sensitivity=0.2": {"interval_width": ("sensitivity", 0.2)},
}


def draw_study(row_count):
    rng = np.random.default_rng(row_count)
    is_case = rng.random(row_count) < 0.3
    return rng.normal(1.5 * is_case), is_case


def bootstrap_with_peer(scores, is_case, resample_count):
    """Return the apparent net benefit, and each resample's optimism."""
    rng, odds = np.random.default_rng(0), THRESHOLD_PROBABILITY / (1 - THRESHOLD_PROBABILITY)
    cases, noncases = scores[is_case], scores[~is_case]
    labels = np.arange(len(scores)) < len(cases)

    def compute_net_benefit(tpp, fpp):
        return PREVALENCE * tpp - (1 - PREVALENCE) * fpp * odds

    def find_optimum(class_scores):
        fpp, tpp, thresholds = roc_curve(labels, np.concatenate(class_scores))
        net_benefits = compute_net_benefit(tpp, fpp)
        return thresholds[net_benefits.argmax()], net_benefits.max()

    optimism = []
    for _ in range(resample_count):
        threshold, value = find_optimum([rng.choice(group, len(group)) for group in (cases, noncases)])
        optimism.append(value - compute_net_benefit(np.mean(cases >= threshold), np.mean(noncases >= threshold)))
    return find_optimum([cases, noncases])[1], optimism


def decide(scores, is_case):
    sample = infocut.Predictor.from_scores(scores, is_case)
    return infocut.select_strategy(sample, THRESHOLD_PROBABILITY, prevalence=PREVALENCE, rng=0)


def compare_with_peer():
    print("| rows | scikit-learn | infocut | ratio |\n|---|---|---|---|")
    for row_count in 2000, 100_000:
        study, count = draw_study(row_count), min(RESAMPLE_COUNT, PEER_ROW_BUDGET // row_count)
        np.testing.assert_allclose(decide(*study).incremental_net_benefit.apparent, bootstrap_with_peer(*study, 0)[0])
        peer = measure_cpu_seconds(partial(bootstrap_with_peer, *study, count)) * RESAMPLE_COUNT / count
        ours = measure_cpu_seconds(partial(decide, *study))
        print(f"| {row_count:,} | {peer:.1f} s | {1000 * ours:.0f} ms | {peer / ours:.0f} |", flush=True)


def create_command(command, file, options):
    values = {name: next(iter(value.values())) if isinstance(value, dict) else value for name, value in options.items()}
    return ["-m", "infocut", command, *file, *(f"--{name.replace('_', '-')}={value}" for name, value in values.items())]


def time_commands(*runs):
    """Return the best wall time of each (python, arguments), which take turns."""
    return np.min([[measure_run(*run)[0] for run in runs] for _ in range(RUN_COUNT)], axis=0)


def time_options(row_counts):
    print(f"\n| `threshold` with | {' | '.join(f'{n:,} rows: Python | command' for n in row_counts)} |")
    for name, addition in ADDITIONS.items():
        cells, options = [], SUBJECT_OPTIONS | addition
        for file in (f"{row_count}.csv" for row_count in row_counts):
            cells.append(measure_cpu_seconds(partial(analyze_study, file, **options)))
            cells.extend(time_commands((sys.executable, create_command("threshold", [file], options))))
        print(f"| {name} | {' | '.join(f'{seconds:.2f} s' for seconds in cells)} |", flush=True)


def time_published_tables():
    for row_count in 10, 10_000:
        thresholds = np.linspace(0, 1, row_count + 2)[1:-1]
        rates = {"t": thresholds, "tpp": 1 - thresholds**3, "tnp": thresholds}
        pd.DataFrame(rates).round(6).to_csv("published.csv", index=False)
        options = {"score": "t", "sensitivity": "tpp", "specificity": "tnp", "cases": 10**6, "noncases": 10**6}
        options |= {"rule": ">=", "prevalence": PREVALENCE}
        python = measure_cpu_seconds(partial(analyze_study, "published.csv", **options))
        (command,) = time_commands((sys.executable, create_command("threshold", ["published.csv"], options)))
        print(f"| a published table of {row_count:,} rows | {python:.2f} s | {command:.2f} s |", flush=True)


def time_reports(row_counts, baseline):
    print("\n| report | baseline, without a decision | now, with one | ratio |\n|---|---|---|---|")
    for row_count in row_counts:
        plain = create_command("report", [f"{row_count}.csv"], SUBJECT_OPTIONS)
        before, now = time_commands((baseline, plain), (sys.executable, [*plain, "--threshold-probability=0.2"]))
        print(f"| {row_count:,} rows | {before:.2f} s | {now:.2f} s | {now / before:.2f} |", flush=True)


def time_plans(small_report):
    print("\n| `sample-size` | subjects | Python | command | small reports |\n|---|---|---|---|---|")
    for flag, target in PLANS.items():
        plan_size = partial(infocut.plan_sample_size, auc=0.8, prevalence=0.2, **target)
        command = [*create_command("sample-size", [], {"auc": 0.8, "prevalence": 0.2}), flag]
        plan, python = plan_size(), measure_cpu_seconds(plan_size, 1)
        seconds, report = (measure_run(sys.executable, arguments)[0] for arguments in (command, small_report))
        size = plan.n_cases + plan.n_noncases
        print(f"| `{flag}` | {size:,} | {python:.1f} s | {seconds:.1f} s | {seconds / report:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, default=Path(sys.executable), help="another installation's Python")
    baseline_python, sizes = parser.parse_args().baseline.absolute(), (1000, 1_000_000)
    compare_with_peer()
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        for size in sizes:
            scores, is_case = draw_study(size)
            columns = {"score": scores, "status": is_case.astype(int), "region": np.arange(size) % 4}
            pd.DataFrame(columns).to_csv(f"{size}.csv", index=False)
        time_reports(sizes, baseline_python)
        time_plans(create_command("report", ["1000.csv"], SUBJECT_OPTIONS))
        time_options(sizes)
        time_published_tables()
