"""Time and memory of large studies, against another installation if one is given. Run by `make bench`."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

CREATE_DATA = """
import numpy as np, openpyxl, pandas as pd
rng = np.random.default_rng(0)
for name, row_count, marker_count, blank_share in [
    ("wide", 10**5, 50, 0), ("blanks", 10**5, 50, 0.02), ("small", 1000, 50, 0), ("long", 10**6, 2, 0)
]:
    is_case = rng.random(row_count) < 0.3
    scores = rng.normal(np.outer(is_case, rng.uniform(0.5, 2, marker_count))).round(4)
    scores[rng.random(scores.shape) < blank_share] = np.nan
    table = pd.DataFrame(scores).add_prefix("m").assign(y=is_case.astype(int))
    table.to_csv(f"{name}.csv", index=False)
for name, row_count, marker_count, address, value in [
    ("plain", 200, 19, "A1", "y"), ("note", 200, 19, "A1048576", "end"), ("formula", 10**5, 4, "E5", "=1+1")
]:
    book = openpyxl.Workbook()
    book.active.append(["y", *(f"m{index}" for index in range(marker_count))])
    for index in range(row_count):
        book.active.append([index % 2, *rng.normal(index % 2, 1, marker_count).round(4).tolist()])
    book.active[address] = value
    book.save(f"{name}.xlsx")
"""
CALLABLE_CRITERION = """
import numpy as np, infocut
is_case = np.arange(10**5) % 3 == 0
sample = infocut.Predictor.from_scores(np.random.default_rng(0).normal(is_case), is_case)
infocut.bootstrap(sample, lambda table: table.{}, prevalence=0.1, rng=0).interval
"""


def create_command(command, file, marker_count=1, *options):
    scores = [word for index in range(marker_count) for word in ("--score", f"m{index}")]
    return ["-m", "infocut", command, file, *scores, "--status", "y", "--prevalence", "0.1", *options]


# Each workload's arguments, and how many runs its best time is taken from.
WORKLOADS = {
    **{
        f"`threshold`, {count} markers of 100,000 rows": (create_command("threshold", "wide.csv", count), 1)
        for count in (10, 25, 50)
    },
    "the same with 2% of scores blank": (create_command("threshold", "blanks.csv", 50), 1),
    "`report`, 50 markers of 1,000 rows": (create_command("report", "small.csv", 50), 1),
    "bootstrap of a callable Youden's J, 100,000 rows": (["-c", CALLABLE_CRITERION.format("youden")], 1),
    "bootstrap of a callable information, 100,000 rows": (["-c", CALLABLE_CRITERION.format("information")], 1),
    "xlsx of 200 rows": (create_command("threshold", "plain.xlsx"), 5),
    "the same with a note in the sheet's last row": (create_command("threshold", "note.xlsx"), 5),
    "xlsx of 100,000 rows with an unused formula": (create_command("threshold", "formula.xlsx"), 2),
    "`threshold`, 1,000,000 rows": (create_command("threshold", "long.csv"), 7),
    "refusing `--by` on a continuous column of those": (create_command("threshold", "long.csv", 1, "--by", "m1"), 3),
}


def measure_run(python, arguments):
    """Return the wall time in seconds, and the peak memory in MB."""
    start_time = time.perf_counter()
    process = subprocess.Popen([python, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != (2 if "--by" in arguments else 0):
        raise SystemExit(f"Unexpected exit status of: {python} {arguments}")
    return time.perf_counter() - start_time, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, help="the Python of another installation of infocut")
    parser.add_argument("--only", default="", help="run the workloads whose names contain this text")
    args = parser.parse_args()
    pythons = [*([args.baseline.absolute()] if args.baseline else []), sys.executable]
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        subprocess.run([sys.executable, "-c", CREATE_DATA], check=True)
        print(
            "| work | baseline | now | speed-up |\n|---|---|---|---|" if args.baseline else "| work | now |\n|---|---|"
        )
        for name, (arguments, run_count) in WORKLOADS.items():
            if args.only not in name:
                continue
            runs = [[measure_run(python, arguments) for python in pythons] for _ in range(run_count)]
            best = [min(results) for results in zip(*runs, strict=True)]
            cells = [f"{seconds:.2f} s, {memory:,.0f} MB" for seconds, memory in best]
            cells[-1] += f", page of {Path('report.html').stat().st_size / 1e6:.1f} MB" if "report" in arguments else ""
            cells += [f"{best[0][0] / best[1][0]:.2f}"] if args.baseline else []
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
