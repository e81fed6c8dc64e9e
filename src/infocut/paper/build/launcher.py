"""Run a kernel's module, named by the first argument, as `python -m` would, but with a shorter start-up.

Imports take about half of a build's time, and these settings remove a third of that.
"""

import gc
import runpy
import sys
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec

GC_THRESHOLD = 1_000_000  # allocations between collections. The default scans each imported module many times
UNUSED_SUBMODULES = ("numpy.f2py", "numpy.testing")  # SciPy imports them only to copy NumPy's namespace


def defer_import(name: str) -> None:
    """Register a submodule whose code runs when one of its attributes is first used."""
    package, _, attribute = name.rpartition(".")
    if (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(import_module(package), attribute, module)


if __name__ == "__main__":
    gc.set_threshold(GC_THRESHOLD)
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # ipykernel then starts without its debugger
    for name in UNUSED_SUBMODULES:
        defer_import(name)
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
