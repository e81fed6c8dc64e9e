"""Record each run's inputs and outputs, so that a build can skip the runs that would not change."""

import json
import os
import sys
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..inputs import PACKAGE_DIRECTORY, SCENARIO_PREFIX, Fingerprints, hash_file, hash_json
from ..lessons.runs import Run
from ..scenarios import load_scenarios
from .traceability import is_traceable

CACHE_FILE = ".infocut-built.json"  # never committed, so a fresh clone executes everything
DISTRIBUTION_FILES = ("RECORD", "METADATA", "PKG-INFO")  # any of which may be missing


def _hash_software() -> str:
    """Return a fingerprint of what every run depends on: Python, the installed libraries and the build's own code.

    The package's other modules are inputs of the runs that import them.
    """
    build_modules = [PACKAGE_DIRECTORY / "__init__.py", *(PACKAGE_DIRECTORY / "paper").rglob("*.py")]
    modules = {str(path): hash_file(path) for path in build_modules}
    libraries = {hash_json([library.read_text(name) for name in DISTRIBUTION_FILES]) for library in distributions()}
    return hash_json([sys.version, os.environ.get("PYTHONPATH"), sorted(libraries), modules])


class Cache:
    """The records of one project's runs."""

    def __init__(self, root: Path) -> None:
        self._root, self._software, self._scenarios = root, _hash_software(), load_scenarios(root)
        self._hash_file = cache(hash_file)
        try:
            stored = json.loads((root / CACHE_FILE).read_bytes())
            self._records: dict[str, Any] = stored["runs"] if stored["root"] == str(root) else {}
        except OSError, ValueError, KeyError, TypeError:
            self._records = {}
        self.earlier_output_hashes = {
            file_hash for record in self._records.values() for file_hash in record["outputs"].values()
        }

    def _hash_recipe(self, run: Run) -> str:
        cells = [(cell.cell_type, cell.source, cell.metadata) for cell in run.notebook.cells]
        return hash_json([self._software, cells, run.parameters])

    def _get_fingerprint(self, name: str) -> str | None:
        if name.startswith(SCENARIO_PREFIX):
            scenario = self._scenarios.get(name.removeprefix(SCENARIO_PREFIX))
            return scenario.fingerprint if scenario else None
        return self._hash_file(self._root / name)

    def is_current(self, run: Run) -> bool:
        """Return whether a run is traceable, and its recipe, inputs and outputs are all as recorded."""
        record = self._records.get(run.name)
        if not record or record["recipe"] != self._hash_recipe(run) or not record["is_traceable"]:
            return False
        fingerprints = record["inputs"] | record["outputs"]
        return all(self._get_fingerprint(name) == recorded for name, recorded in fingerprints.items())

    def add_record(self, run: Run, inputs: Fingerprints, outputs: dict[str, Path]) -> None:
        """Record a run. ``outputs`` are its staged files, by the names that they will have in the project."""
        self._records[run.name] = {
            "recipe": self._hash_recipe(run),
            "is_traceable": is_traceable(run.notebook, inputs),
            "inputs": inputs,
            "outputs": {name: hash_file(file) for name, file in outputs.items()},
        }

    def check_independence(self, executed_runs: list[Run]) -> None:
        """Raise `InputError` if a run that was just executed read a build's output, which may then change."""
        names = {name for record in self._records.values() for name in record["outputs"]}
        outputs = {os.path.normpath(self._root / name) for name in names}
        for run in executed_runs:
            if shared := outputs.intersection(map(os.path.normpath, self._records[run.name]["inputs"])):
                raise InputError(f"Notebook {run.name} reads {min(shared)}, which the build writes. Read a copy of it.")

    def save(self) -> None:
        (self._root / CACHE_FILE).write_text(json.dumps({"root": str(self._root), "runs": self._records}))
