"""Each fault, planted in a scratch copy, must make `make test` fail in the named tests. Run by `make mutants`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support import ROOT, replace_in_file


class Mutant(NamedTuple):
    path: str
    old: str
    new: str
    tests: str  # the part of the suite that must detect it


MATHS, STUDY = "src/infocut/maths", "src/infocut/study"
STUDY_TESTS, GUARD_TESTS = (
    "tests/study/test_analysis.py",
    "tests/maths/inference/test_bootstrap.py::test_bagged_threshold_applies_documented_guards",
)
AGREEMENT_TESTS = "tests/study/test_agreement.py"
MUTANTS = {
    "verdict from the estimate and not its interval": Mutant(
        f"{MATHS}/decision.py", "if gain.low > 0", "if gain.value > 0", "tests/maths/test_decision.py"
    ),
    "sample size planned for half of studies": Mutant(
        f"{MATHS}/inference/sample_size.py",
        "ASSURANCE = 0.8",
        "ASSURANCE = 0.5",
        "tests/maths/inference/test_sample_size.py",
    ),
    "step ignored by the search": Mutant(
        f"{STUDY}/marker.py", "search_sample = _round_sample(", "_ = _round_sample(", "tests/study/test_verdict.py"
    ),
    "0.2% error in information": Mutant(
        f"{MATHS}/table.py",
        "return np.maximum(self.prev",
        "return 1.002 * np.maximum(self.prev",
        "tests/maths/test_table.py",
    ),
    "changed scenario": Mutant("params/scenarios.yaml", "df: 7", "df: 7.5", "tests/paper/test_params.py"),
    "source edited and not rebuilt": Mutant(
        "notebooks/binormal-2-bayes.py", "A grower rings", "A grower calls", "tests/paper/lessons/test_executed.py"
    ),
    "wrong number in the prose": Mutant(
        "notebooks/binormal-3.3-separation.py",
        "from 64% up to",
        "from 94% up to",
        "tests/paper/lessons/test_lessons.py::test_lesson_follows_edited_parameters",
    ),
    "changed plotted curve": Mutant(
        "src/infocut/plots/curves.py",
        "ax.plot(x, y,",
        "ax.plot(x, 0.99 * y,",
        "notebooks/executed/binormal-3.1-roc.ipynb",
    ),
    "confidence_level ignored": Mutant(
        f"{MATHS}/inference/bootstrap.py",
        "best, confidence_level, prevalence",
        "best, 0.95, prevalence",
        "tests/maths/inference/test_bootstrap.py::test_confidence_level_sets_every_interval",
    ),
    "PSEP not corrected": Mutant(
        f"{MATHS}/inference/optimism.py",
        "self.correct_measure(TPP), self.correct_measure(TNP)",
        "self.apparent.tpp, self.apparent.tnp",
        "tests/maths/inference/test_bootstrap.py::test_lazy_bootstrap_matches_plain_bootstrap_distribution",
    ),
    "--seed ignored by the bootstrap": Mutant(
        f"{STUDY}/marker.py", "options.resamples, rng=options.seed", "options.resamples, rng=0", STUDY_TESTS
    ),
    "partial AUC over the wrong range": Mutant(
        f"{STUDY}/marker.py", "(options.partial_auc, 1)", "(0, options.partial_auc)", STUDY_TESTS
    ),
    "ROC band and cross with swapped axes": Mutant(
        f"{STUDY}/report/figures.py",
        'self.curve.fpp, self.curve.tpp, "tnp", "tpp"',
        'self.curve.tpp, self.curve.fpp, "tpp", "tnp"',
        STUDY_TESTS,
    ),
    "jackknife guard removed": Mutant(
        f"{MATHS}/sample/clusters.py",
        "max(variance, float(np.sum((jackknifed_cases + jackknifed_noncases) ** 2)))",
        "variance",
        "tests/maths/inference/test_clusters.py",
    ),
    "zone's share complemented": Mutant(
        f"{MATHS}/inference/zones.py", "float(table.joint[0]", "1 - float(table.joint[0]", STUDY_TESTS
    ),
    "subgroup's optimism added": Mutant(
        f"{MATHS}/inference/subgroups.py",
        "table.tpp - corrections[0]",
        "table.tpp + corrections[0]",
        STUDY_TESTS,
    ),
    "subgroups ignore clusters": Mutant(
        f"{MATHS}/inference/subgroups.py", "if clusters is not None:", "if False:", STUDY_TESTS
    ),
    "Higher and Lower swapped": Mutant(
        f"{STUDY}/output/messages.py",
        "'Lower' if sample.lower_is_case else 'Higher'",
        "'Higher' if sample.lower_is_case else 'Lower'",
        STUDY_TESTS,
    ),
    "subgroup's sensitivity and specificity swapped": Mutant(
        f"{STUDY}/output/tables.py",
        'group.estimates[rate]) for rate in ("tpp", "tnp")',
        'group.estimates[rate]) for rate in ("tnp", "tpp")',
        STUDY_TESTS,
    ),
    "steadied threshold crosses valleys": Mutant(
        f"{MATHS}/inference/bagging.py", "indices[losses > VALLEY_DEPTH]", "indices[:0]", GUARD_TESTS
    ),
    "steadied threshold lands in a valley": Mutant(
        f"{MATHS}/inference/bagging.py", " & ~in_valley", "", AGREEMENT_TESTS
    ),
    "zones do not share a rule's estimates": Mutant(
        f"{MATHS}/inference/zones.py", "rule_estimates or {}", "{}", AGREEMENT_TESTS
    ),
    "correction passes chance": Mutant(
        f"{MATHS}/inference/optimism.py",
        "youden / optimism if",
        "1.0 if",
        "tests/maths/inference/test_bootstrap.py::test_correction_stops_at_chance",
    ),
    "steadied threshold ignores sharp edges": Mutant(
        f"{MATHS}/inference/bagging.py", "if _is_at_edge(fn, tn, best) else", "if False else", GUARD_TESTS
    ),
    "steadied threshold ignores its cost limit": Mutant(
        f"{MATHS}/inference/bagging.py", "else MAX_LOSS)", "else np.inf)", GUARD_TESTS
    ),
}


def run_tests(tests, mutant=None):
    """Run `make test` on some tests in a scratch copy of the project, with ``mutant`` planted in it."""
    with TemporaryDirectory() as directory:
        shutil.copytree(ROOT, directory, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
        if mutant:
            replace_in_file(Path(directory, mutant.path), mutant.old, mutant.new)
        environment = os.environ | {
            "PYTHONPATH": f"{directory}/src",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        command = ["make", "test", "BIN=", "READY=", f"ARGS=--maxfail=1 --tb=no {tests}"]
        return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


if __name__ == "__main__":
    control = run_tests(" ".join(sorted({mutant.tests for mutant in MUTANTS.values()})))
    if control.returncode:
        raise SystemExit(f"The tests fail with no fault planted.\n{control.stdout[-1000:]}{control.stderr[-1000:]}")
    for name, mutant in MUTANTS.items():
        process = run_tests(mutant.tests, mutant)
        failure = re.search(r"^FAILED (\S+)", process.stdout, re.MULTILINE)
        if not (process.returncode and failure):
            raise SystemExit(f"No test failed for: {name}.\n{process.stdout[-1000:]}{process.stderr[-1000:]}")
        print(f"{name}: detected by {failure[1]}", flush=True)
