"""Wall time and peak memory of each interface on small and large inputs. Run by `make bench`, on Linux or macOS."""

import os
import subprocess
import sys
import time
import timeit
from pathlib import Path
from tempfile import TemporaryDirectory

CREATE_DATA = """
import numpy as np, polars as pl
for n in 100, 10**5, 10**6, 10**7:
    rng = np.random.default_rng(n)
    case = rng.random(n) < 0.3
    frame = pl.DataFrame({"a": rng.lognormal(case), "b": rng.normal(0.7 * case).round(3), "status": case.astype(int)})
    frame = frame.with_columns(lot=np.arange(n) // 5, region=np.arange(n) // 5 % 4) if n <= 10**6 else frame
    frame.write_csv(f"{n}.csv")
    if n == 10**5:
        import pandas as pd
        pd.DataFrame(frame.to_dict(as_series=False)).to_excel(f"{n}.xlsx", index=False)
"""


def measure_command(label, *arguments):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed")
    memory = f"{usage.ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB"
    note = f"page of {Path('report.html').stat().st_size / 1e3:.0f} kB" if "report" in arguments else memory
    print(f"| {label} | {time.perf_counter() - start:.2f} s | {note} |", flush=True)


def time_python_calls(n):
    import numpy as np

    import infocut
    from infocut.explorer import explore

    rng = np.random.default_rng(0)
    case = rng.random(n) < 0.3
    a, b, field = rng.lognormal(case), rng.normal(case), np.arange(n) // 5

    def create_sample(**options):
        return infocut.Predictor.from_scores(a, case, **options)

    work = {
        "paired test": lambda: infocut.delong_test(a, b, case),
        "binormal fit": lambda: infocut.fit_binormal(create_sample()),
        "bootstrap": lambda: infocut.bootstrap(create_sample(), prevalence=0.1, rng=0).interval,
        "bootstrap, with steadied": lambda: infocut.bootstrap(create_sample(), prevalence=0.1, rng=0).summary(),
        "near-optimal ranges": lambda: infocut.best_threshold(create_sample(), prevalence=0.1).near(),
        "six levels": lambda: infocut.best_cuts(create_sample(), 6, prevalence=0.1),
        "net benefit": lambda: create_sample().table(1, 0.1).net_benefit(np.linspace(0, 0.9, 100)),
        "`information_score`": lambda: infocut.information_score(case, a > 1, prevalence=0.1),
        "AUC interval with clusters": lambda: infocut.auc_interval(create_sample(clusters=field)),
        "PROC plot to PNG": lambda: infocut.plot_proc(create_sample(), 0.1).figure.savefig("proc.png"),
        "explorer page": lambda: explore({"Mine": create_sample()}),
    }
    return {label: min(timeit.repeat(call, number=1, repeat=3)) for label, call in work.items()}


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        subprocess.run([sys.executable, "-c", CREATE_DATA], check=True)  # apart, so that its memory is not counted
        print("| work | wall time | peak memory or size |\n|---|---|---|")
        measure_command("`infocut --help`", "-m", "infocut", "--help")
        options = ["--score", "a", "--status", "status", "--prevalence", "0.1"]
        for command in "threshold", "report":
            for n in 100, 10**6, 10**7:
                measure_command(f"`{command}`, {n:,} rows", "-m", "infocut", command, f"{n}.csv", *options)
        threshold = ["-m", "infocut", "threshold", *options]
        measure_command("`threshold`, xlsx, 100,000 rows", *threshold, "100000.xlsx")
        for extra in "--score b", "--zones", "--by region", "--cluster lot":
            for n in 100, 10**6:
                measure_command(f"`threshold {extra}`, {n:,} rows", *threshold, f"{n}.csv", *extra.split())
        small, large = time_python_calls(100), time_python_calls(10**6)
        print("\n| in Python, from raw arrays | 100 rows | 1,000,000 rows |\n|---|---|---|")
        for label in small:
            print(f"| {label} | {1000 * small[label]:,.1f} ms | {1000 * large[label]:,.0f} ms |")
