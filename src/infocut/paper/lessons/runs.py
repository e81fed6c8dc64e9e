"""The runs that params/grid.yaml asks for, checked against the notebook sources before any kernel starts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from nbformat import NotebookNode
from pydantic import Field, JsonValue

from ...errors import InputError, suggest
from .. import yaml_files
from ..claims import load_claims
from ..scenarios import Name, load_groups
from ..yaml_files import Entry
from .numbering import assign_numbers, bind_figure_numbers
from .pages import Lesson, create_page
from .sources import read_source


class _GridEntry(Entry):
    for_each: Literal["scenarios", "examples"] | None = None
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    only_for: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    """One execution of one source. A lesson's leading run teaches, and its others are sheets of results."""

    name: str
    lesson: Lesson
    parameters: dict[str, Any]
    scenario_title: str
    notebook: NotebookNode

    @property
    def is_leading(self) -> bool:
        return self.name == self.lesson.leading_run_name


def _check_parameters(location: str, parameters: dict[str, Any], defaults: dict[str, Any]) -> None:
    """papermill only warns of a parameter that the notebook does not have, and takes any value."""
    for key, value in parameters.items():
        if key not in defaults:
            raise InputError(f"{location}.{key}: the notebook has no such parameter.{suggest(key, defaults)}")
        expected_type = type(defaults[key])
        is_number = expected_type in (int, float) and (expected_type is float or "threshold" in key)
        if defaults[key] is not None and type(value) not in ((int, float) if is_number else (expected_type,)):
            raise InputError(f"{location}.{key}: expected a value like {defaults[key]!r}, not {value!r}.")
        prevalences = np.ravel(value).tolist() if "prevalence" in key and value is not None else []
        if not all(isinstance(p, float) and 0 < p < 1 for p in prevalences):
            raise InputError(f"{location}.{key}: a prevalence lies between 0 and 1, not {value!r}.")


def _expand_parameters(
    location: str, entry: _GridEntry, defaults: dict[str, Any], groups: dict[str, Any]
) -> dict[str, Any]:
    """Return each run's parameters, by the suffix of its name."""
    scenarios = groups.get(entry.for_each or "", {})
    _check_parameters(f"{location}.parameters", entry.parameters, defaults)
    for name, extra in entry.only_for.items():
        if name not in scenarios:
            raise InputError(f"{location}.only_for.{name}: not in the for_each list.{suggest(name, scenarios)}")
        _check_parameters(f"{location}.only_for.{name}", extra, defaults)
    if entry.for_each:
        _check_parameters(f"{location}.for_each", {"scenario": ""}, defaults)
        return {
            f"--{name}": {"scenario": name, **entry.parameters, **entry.only_for.get(name, {})} for name in scenarios
        }
    known = [name for entries in groups.values() for name in entries]
    if (chosen := str(entry.parameters.get("scenario", ""))) and chosen not in known:
        raise InputError(f"{location}.parameters.scenario: no such scenario.{suggest(chosen, known)}")
    return {"": entry.parameters}


def load_runs(root: Path) -> list[Run]:
    """Return every run in reading order, once all three params files have been checked."""
    path, groups = root / "params" / "grid.yaml", load_groups(root)
    titles = {name: scenario.title for entries in groups.values() for name, scenario in entries.items()}
    load_claims(root, titles)
    lessons, planned = [], []
    for stem, entry in yaml_files.read_yaml(path, dict[Name, _GridEntry], as_text=False).items():
        file, location = root / "notebooks" / f"{stem}.py", f"{path}: {stem}"
        if not file.exists():
            others = [other.stem for other in file.parent.glob("*.py")]
            raise InputError(f"{location}: there is no notebooks/{file.name}.{suggest(stem, others)}")
        source, defaults = read_source(file)
        if runs := _expand_parameters(location, entry, defaults, groups):
            default_suffix = f"--{defaults.get('scenario')}"
            lessons.append(
                Lesson(stem, source, stem + (default_suffix if default_suffix in runs else next(iter(runs))))
            )
            planned += [(stem + suffix, lessons[-1], parameters) for suffix, parameters in runs.items()]
    numbers = assign_numbers({lesson.stem: lesson.source for lesson in lessons})
    for lesson in (lesson for lesson in lessons if lesson.stem in numbers):
        lesson.number = numbers[lesson.stem]
        bind_figure_numbers(lesson.source, lesson.number)
    return [
        Run(
            name,
            lesson,
            parameters,
            title,
            create_page(lesson, lessons, None if name == lesson.leading_run_name else title),
        )
        for name, lesson, parameters in planned
        for title in [titles.get(parameters.get("scenario", ""), "")]
    ]
