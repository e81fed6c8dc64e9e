"""Give nbval's kernels the build's isolation, and check the numbers in each figure while nbval runs its notebook."""

import json
import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import nbval.kernel
import pandas as pd
import pytest

from infocut.paper.build.kernels import create_scratch_directory, get_connection_options, prepare_isolated_environment
from infocut.paper.build.publishing import read_build_metadata

_stack = ExitStack()
_scratch = _stack.enter_context(create_scratch_directory())  # one for each worker of xdist
_numbers = _scratch / "numbers"
os.environ.update(prepare_isolated_environment(_scratch), INFOCUT_NUMBERS=str(_numbers))
os.environ.pop("INFOCUT_FIGURES", None)
nbval.kernel.KernelManager = partial(nbval.kernel.KernelManager, **get_connection_options(_scratch))


def pytest_unconfigure():
    _stack.close()


def pytest_ignore_collect(collection_path):
    """Skip a reader's own notebooks among the executed ones."""
    return (collection_path.suffix == ".ipynb" and not read_build_metadata(collection_path)) or None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """After a notebook's last cell, what it has just plotted must be what is committed in figures/data."""
    result = yield
    if item.path.suffix == ".ipynb":
        notebook = json.loads(item.path.read_bytes())
        if item.cell.execution_count == sum(cell["cell_type"] == "code" for cell in notebook["cells"]):
            for name in notebook["metadata"].get("infocut", {}).get("figures", []):
                if name.endswith(".csv"):
                    fresh, committed = pd.read_csv(_numbers / Path(name).name), pd.read_csv(item.config.rootpath / name)
                    pd.testing.assert_frame_equal(fresh, committed, rtol=1e-5, atol=1e-6, obj=name)
    return result
