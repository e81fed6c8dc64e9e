"""The declared versions are the ones that are tested."""

import tomllib
from importlib.metadata import version

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOCK = [Requirement(line) for line in (ROOT / "requirements.lock").read_text().splitlines()]
LOCKED_VERSIONS = {requirement.name: str(requirement.specifier).removeprefix("==") for requirement in LOCK}


def test_lock_has_one_version_of_each_library():
    assert len(LOCKED_VERSIONS) == len(LOCK) and not any("python_full_version" in str(entry.marker) for entry in LOCK)


def test_lower_bounds_equal_locked_versions():
    declared = map(Requirement, sum(PROJECT["optional-dependencies"].values(), PROJECT["dependencies"]))
    bounds = {
        canonicalize_name(requirement.name): [
            clause.version for clause in requirement.specifier if clause.operator == ">="
        ]
        for requirement in declared
        if requirement.name != PROJECT["name"]
    }
    assert bounds == {name: [LOCKED_VERSIONS[name]] for name in bounds}


def test_installed_numpy_is_locked_version():
    assert version("numpy") == LOCKED_VERSIONS["numpy"], "seeded draws change between releases: install the lock"
