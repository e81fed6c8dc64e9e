"""CPU time against other tools on the same work, after checking that the answers agree. Run by `make bench`.

Our time starts from raw arrays, so it includes validation and sorting. The one argument is the Python of the
environment that holds benchmarks/peers.txt.
"""

import json
import shutil
import subprocess
import sys
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import roc_curve
from sklearn.tree import DecisionTreeClassifier
from timing import measure_cpu_seconds

from infocut import Predictor, best_cuts, best_threshold, bootstrap

SHAPES = ["continuous", "tied", "sorted", "rare cases", "useless"]
RESAMPLES = 2000
PEER_PYTHON = sys.argv[1]


def create_data(shape, n):
    rng = np.random.default_rng(n + SHAPES.index(shape))
    is_case = rng.random(n) < (0.01 if shape == "rare cases" else 0.3)
    scores = rng.normal(size=n) + is_case * (shape != "useless")
    order = scores.argsort() if shape == "sorted" else slice(None)
    return (scores.round(1) if shape == "tied" else scores)[order], is_case[order]


def run_peer(task, scores, is_case, *arguments):
    """Return a peer's answer and CPU seconds, from peer_worker.py in the peers' environment."""
    with TemporaryDirectory() as directory:
        data_path = Path(directory, "data.npz")
        np.savez(data_path, scores=scores, is_case=is_case)
        command = [PEER_PYTHON, Path(__file__).with_name("peer_worker.py"), task, data_path, *map(str, arguments)]
        return json.loads(subprocess.check_output(command))


def extrapolate_seconds(time_resamples, resamples):
    """A slow peer's time for 2,000 resamples, from two shorter runs whose costs must be in proportion."""
    if resamples == RESAMPLES:
        return time_resamples(RESAMPLES)
    for _ in range(3):
        short, long = time_resamples(resamples), time_resamples(2 * resamples)
        if 1.6 < long / short < 2.4:
            return min(short * 2, long) / (2 * resamples) * RESAMPLES
    raise SystemExit(f"The peer's cost is not linear: {short:.2f} s, then {long:.2f} s for twice the resamples.")


def time_auc(scores, is_case):
    def run_infocut():
        return Predictor.from_scores(scores, is_case).auc

    peer_auc, peer_seconds = run_peer("auc", scores, is_case)
    np.testing.assert_allclose(run_infocut(), peer_auc, rtol=1e-9)
    return measure_cpu_seconds(run_infocut), peer_seconds


def time_counts(scores, is_case):
    def run_infocut():
        return Predictor.from_scores(scores, is_case).counts()

    run_roc_curve = partial(roc_curve, is_case, scores, drop_intermediate=False)
    (fpp, tpp, _), actual = run_roc_curve(), run_infocut()
    np.testing.assert_allclose([actual.tp / actual.tp[0], actual.fp / actual.fp[0]], [tpp[::-1], fpp[::-1]])
    return measure_cpu_seconds(run_infocut), measure_cpu_seconds(run_roc_curve)


def run_bootstrap(scores, is_case, criterion):
    sample = Predictor.from_scores(scores, is_case)
    return bootstrap(sample, criterion, prevalence=sample.prevalence, n_resamples=RESAMPLES, rng=0).interval


def time_youden_bootstrap(scores, is_case):
    # The Kolmogorov-Smirnov distance is two-sided, so it is the better of the two directions' J.
    cumulative = Predictor.from_scores(scores, is_case).counts()
    distance = abs(cumulative.tp / cumulative.tp[0] - cumulative.fp / cumulative.fp[0]).max()

    def time_resamples(resamples):
        peer_distance, peer_seconds = run_peer("ks_bootstrap", scores, is_case, resamples)
        np.testing.assert_allclose(distance, peer_distance, rtol=1e-9)
        return peer_seconds

    resamples = min(RESAMPLES, max(8, 2 * 10**6 // len(scores)))
    return measure_cpu_seconds(partial(run_bootstrap, scores, is_case, "youden")), extrapolate_seconds(
        time_resamples, resamples
    )


def time_information_bootstrap(scores, is_case):
    """pROC has no information criterion, so it resamples its own "best" point, Youden's, which is less work."""
    with TemporaryDirectory() as directory:
        np.c_[scores, is_case].T.tofile(Path(directory, "data"))

        def run(resamples):
            script = Path(__file__).with_name("proc.R")
            command = ["Rscript", script, Path(directory, "data"), str(len(scores)), str(resamples)]
            return [float(word) for word in subprocess.check_output(command, text=True).split()]

        value = best_threshold(Predictor.from_scores(scores, is_case), "youden", prevalence=0.5).value
        np.testing.assert_allclose(value, run(2)[0], rtol=1e-9)
        peer_seconds = extrapolate_seconds(
            lambda resamples: run(resamples)[1], min(RESAMPLES, 4 * 10**6 // len(scores))
        )
    return measure_cpu_seconds(partial(run_bootstrap, scores, is_case, "information")), peer_seconds


def time_three_levels(scores, is_case):
    """The tree is greedy, so the answers need not agree."""
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=3)
    infocut_seconds = measure_cpu_seconds(
        lambda: best_cuts(Predictor.from_scores(scores, is_case), 3, prevalence="sample")
    )
    return infocut_seconds, measure_cpu_seconds(partial(tree.fit, scores[:, None], is_case), 1)


def time_cluster_bootstrap(scores, is_case):
    """Clusters of five neighbouring rows. The peer weights each row by how often its cluster is drawn."""
    field, rng = np.arange(len(scores)) // 5, np.random.default_rng(0)

    def run_infocut():
        sample = Predictor.from_scores(scores, is_case, clusters=field, lower_is_case=False)
        return bootstrap(sample, "youden", prevalence=0.3, n_resamples=RESAMPLES, rng=0).interval

    def run_peer_loop(resamples):
        for _ in range(resamples):
            drawn = np.bincount(rng.integers(field[-1] + 1, size=field[-1] + 1), minlength=field[-1] + 1)
            fpp, tpp, _ = roc_curve(is_case, scores, sample_weight=drawn[field])
            np.argmax(tpp - fpp)

    peer_seconds = extrapolate_seconds(
        lambda resamples: measure_cpu_seconds(partial(run_peer_loop, resamples), 2), max(10, 200_000 // len(scores))
    )
    return measure_cpu_seconds(run_infocut, 2), peer_seconds


def format_cell(infocut_seconds, peer_seconds, target_ratio):
    ratio = peer_seconds / infocut_seconds
    return f"{ratio:,.1f}{'*' if ratio < target_ratio else ''} ({infocut_seconds * 1000:.0f} ms)"


def has_proc():
    command = ["Rscript", "-e", "library(pROC)"]
    return shutil.which("Rscript") and not subprocess.run(command, capture_output=True).returncode


WORKLOADS = [
    ("AUC", "scors", time_auc, {10**6: 3, 10**7: 5}),
    ("All counts", "scikit-learn", time_counts, {10**6: 5}),
    ("Youden bootstrap", "rapidstats", time_youden_bootstrap, {10**3: 20, 10**5: 300, 10**6: 1500}),
    ("Three levels", "scikit-learn", time_three_levels, {10**6: 10}),
    ("Cluster bootstrap", "scikit-learn", time_cluster_bootstrap, {2000: 20, 10**5: 20}),
    ("Information bootstrap", "pROC", time_information_bootstrap, {10**3: 50, 10**5: 1000}),
]

if __name__ == "__main__":
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn")))
    print("The versions of scors and rapidstats are in benchmarks/peers.txt.")
    print("Times faster than the peer, with our CPU milliseconds. * marks a ratio below the goal.")
    print("Above 1e3 rows a peer's bootstrap is timed on fewer resamples, checked to be linear, and scaled.\n")
    print("| work | peer | rows | goal | " + " | ".join(SHAPES) + " |\n" + "|---" * (4 + len(SHAPES)) + "|")
    for name, peer, work, target_ratios in WORKLOADS:
        if peer == "pROC" and not has_proc():
            print("\nR's pROC is not installed, so its rows are left out.")
            continue
        for n, target_ratio in target_ratios.items():
            times = [work(*create_data(shape, n)) for shape in SHAPES]
            cells = [
                format_cell(infocut_seconds, peer_seconds, target_ratio) for infocut_seconds, peer_seconds in times
            ]
            print(f"| {name} | {peer} | {n:,} | {target_ratio:,} | " + " | ".join(cells) + " |", flush=True)
