"""Test helpers, models typed from the papers, and slow, obvious oracles that share no code with the package."""

import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import mpmath as mp
import numpy as np
from scipy import stats

lazy from infocut.paper.build.update import update_outputs
lazy from infocut.paper.build.workspace import lock_project

ROOT = Path(__file__).parents[1]
FAULTS = ROOT / "tests/data/faults"
FIELD_STUDY_ARGUMENTS = [
    ROOT / "examples/simulated_fields.csv",
    "--score",
    "risk_score",
    "--status",
    "outcome",
    "--case",
    "diseased",
]
INFOCUT = [sys.executable, "-m", "infocut"]
mp.mp.dps = 60

CUSTOM_SCENARIO = """scenarios:
  mine:
    title: $a_b^$ <b>
    cases: {family: gamma, a: 4, scale: 1e-3}
    noncases: {family: weibull_min, c: 1.5, scale: 2e-3}
"""

PAIRS = {
    "scenario-1": (stats.lognorm(0.3, scale=np.exp(2.5)), stats.lognorm(0.4, scale=np.exp(2.0))),
    "scenario-2": (stats.chi2(10), stats.chi2(7)),
    "scenario-3": (stats.invgamma(3, scale=20), stats.invgamma(6, scale=20)),
    "scenario-4": (stats.weibull_min(10, scale=20), stats.chi2(6)),
    "example-1": (stats.norm(0.8), stats.norm()),
    "example-3": (stats.norm(1, 0.5), stats.norm()),
    "example-4": (stats.norm(2, 2), stats.norm()),
    "example-5": (stats.norm(1.134, 1.704), stats.norm()),
}


def run_cli_process(*arguments, **options):
    """Run the command line in a process of its own."""
    return subprocess.run([*INFOCUT, *map(str, arguments)], capture_output=True, text=True, **options)


def start_cli_process(*arguments, **options):
    """Start the command line in a process of its own, without waiting for it."""
    return subprocess.Popen(
        [*INFOCUT, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {timeout} s"
        time.sleep(0.05)


def build_project(root, **options):
    """Build a project in this process, and return the numbers of executed and selected runs."""
    with lock_project(root) as workspace:
        return update_outputs(workspace, **options)


def write_probe(root, code, *other_lessons):
    """Make the grid a lesson named probe, whose second cell is ``code``, followed by ``other_lessons``."""
    (root / "notebooks/probe.py").write_text(f'# %% tags=["parameters"]\nlevel = 1\n\n# %%\n{code}\n')
    grid = ["probe: {parameters: {level: 7}}", *(f"{name}: {{}}" for name in other_lessons)]
    (root / "params/grid.yaml").write_text("\n".join(grid))


def read_outputs(root):
    """Return the bytes of each executed notebook and figure. A leftover staging directory raises."""
    paths = (path for pattern in ("figures/**/*.*", "notebooks/executed/*", ".staging*") for path in root.glob(pattern))
    return {path: path.read_bytes() for path in paths if path.name != "README.md"}


def replace_in_file(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def compute_exact_information(tpp, fpp, prevalence):
    """Equation 1 in 60 digits."""
    tpp, fpp, p = (mp.mpf(x.numerator) / x.denominator for x in map(Fraction, (tpp, fpp, prevalence)))
    rows = [(p * tpp, (1 - p) * fpp), (p * (1 - tpp), (1 - p) * (1 - fpp))]
    return sum(
        c * mp.log(c / (sum(row) * prior)) for row in rows for c, prior in zip(row, (p, 1 - p), strict=True) if c
    )


def compute_exact_criteria(tpp, fpp, p):
    """The criteria of a table above the diagonal, in exact fractions where they are rational."""
    ppv = p * tpp / (p * tpp + (1 - p) * fpp)
    one_minus_npv = p * (1 - tpp) / (p * (1 - tpp) + (1 - p) * (1 - fpp))
    return {
        "youden": tpp - fpp,
        "psep": ppv - one_minus_npv,
        "information": Fraction(int(mp.nint(compute_exact_information(tpp, fpp, p) * 10**40)), 10**40),
        "cost": -(3 * p * (1 - tpp) + (1 - p) * fpp),
    }


def search_exhaustively(cases, noncases, criterion, prevalence, min_tpp=0):
    """The best value and all its thresholds, by trying every score. None if none beats chance."""
    values = {}
    for t in sorted({*cases, *noncases}):
        tpp, fpp = (Fraction(sum(s > t for s in group), len(group)) for group in (cases, noncases))
        if tpp > fpp and tpp >= min_tpp:
            values[t] = compute_exact_criteria(tpp, fpp, Fraction(prevalence))[criterion]
    best = max(values.values(), default=None)
    return None if best is None else (best, [t for t, value in values.items() if value == best])
