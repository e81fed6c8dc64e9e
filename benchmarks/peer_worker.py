"""Time scors or rapidstats, which have no build for Python 3.15. peers.py runs this in their own environment.

Prints the answer and the CPU seconds as JSON. Start-up and loading the data are not timed.
"""

import json
import os
import sys

import numpy as np
import rapidstats
import scors
from timing import measure_cpu_seconds

os.environ["RUST_MIN_STACK"] = str(2**28)  # rapidstats' threads overflow their default stack on some inputs


def time_auc(scores, is_case):
    return scors.roc_auc(is_case, scores), measure_cpu_seconds(lambda: scors.roc_auc(is_case, scores))


def time_ks_bootstrap(scores, is_case, resample_count):
    def run_bootstrap():
        rapidstats.Bootstrap(iterations=resample_count, seed=0).max_ks(is_case, scores)

    return rapidstats.metrics.max_ks(is_case, scores), measure_cpu_seconds(run_bootstrap, 3)


if __name__ == "__main__":
    task, data_path, *arguments = sys.argv[1:]
    time_task = {"auc": time_auc, "ks_bootstrap": time_ks_bootstrap}[task]
    data = np.load(data_path)
    print(json.dumps(time_task(data["scores"], data["is_case"], *map(int, arguments))))
