"""The reproduction: its scenarios, claims, build and book. The names that lessons import load on first use."""

lazy from .claims import compare, tabulate_verdicts, verdicts
lazy from .display import key, mark, outer_labels, panels, round_marks, show, title, use_theme
lazy from .forecast import CASES, FORECAST, NONCASES, describe_explorable, explorable
lazy from .formatting import (
    answer,
    check_prose,
    fields,
    listed,
    num,
    outcome,
    pct,
    plain,
    reads,
    say,
    tabulate,
    with_margins,
)
lazy from .project import project_root
lazy from .scenarios import PREVALENCES, load_groups, load_scenario, load_scenarios

__all__ = [
    "CASES",
    "FORECAST",
    "NONCASES",
    "PREVALENCES",
    "answer",
    "check_prose",
    "compare",
    "describe_explorable",
    "explorable",
    "fields",
    "key",
    "listed",
    "load_groups",
    "load_scenario",
    "load_scenarios",
    "mark",
    "num",
    "outcome",
    "outer_labels",
    "panels",
    "pct",
    "plain",
    "project_root",
    "reads",
    "round_marks",
    "say",
    "show",
    "tabulate",
    "tabulate_verdicts",
    "title",
    "use_theme",
    "verdicts",
    "with_margins",
]
