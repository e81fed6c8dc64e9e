"""Time the build against a plain loop of papermill commands, and against another release. Run by `make bench`.

CPU time includes the kernels, and so needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat

from infocut.paper.lessons.runs import load_runs

BASELINE_ROUNDS = 2  # of a full build by each release in turn


def get_child_cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def time_commands(label, commands, **options):
    """Run the commands in sequence, print a table row, and return their CPU seconds."""
    wall_start, cpu_start = time.perf_counter(), get_child_cpu_seconds()
    for command in commands:
        subprocess.run(list(map(str, command)), check=True, capture_output=True, **options)
    cpu_seconds = get_child_cpu_seconds() - cpu_start
    print(f"| {label} | {time.perf_counter() - wall_start:.1f} s | {cpu_seconds:.1f} s |", flush=True)
    return cpu_seconds


def time_build(label, python, root, *options):
    return time_commands(label, [[python, "-m", "infocut", "reproduce", root, *options]])


def time_plain_loop(root):
    """Execute each run with the papermill command, one at a time, saving the same figures."""
    commands = []
    for run in load_runs(root):
        nbformat.write(run.notebook, root / f"{run.name}.ipynb")
        parameters = ["-y", json.dumps(run.parameters)]
        commands.append([sys.executable, "-m", "papermill", f"{run.name}.ipynb", "out.ipynb", *parameters])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"INFOCUT_FIGURES": str(root / "plain"), "PATH": path}
    time_commands(f"plain papermill loop, {len(commands)} runs", commands, cwd=root, env=environment)


def compare_with_baseline(baseline_python, directory):
    """Alternate the two releases' full builds, so that both meet the same load on the machine."""
    ratios = []
    for _ in range(BASELINE_ROUNDS):
        baseline = time_build("everything, baseline", baseline_python, directory / "baseline", "--force")
        ratios.append(time_build("everything", sys.executable, directory / "project", "--force") / baseline)
    print(f"\nCPU time over the baseline's: median {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="PYTHON", help="the Python of an environment that has another release")
    baseline_python = parser.parse_args().baseline
    print("| work | wall time | CPU time |\n|---|---|---|")
    with TemporaryDirectory() as directory:
        root = Path(directory, "project")
        time_build("everything", sys.executable, root)
        time_build("nothing changed", sys.executable, root)
        with (root / "notebooks/binormal-2-bayes.py").open("a") as file:
            file.write("\n# %% [markdown]\n# An edit.\n")
        time_build("one lesson edited", sys.executable, root)
        time_plain_loop(root)
        if baseline_python:
            compare_with_baseline(baseline_python, Path(directory))
