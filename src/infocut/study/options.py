"""What a user asks of their data, checked once. Every value is plain data, and nothing heavy is imported."""

from dataclasses import dataclass, field, fields, replace
from math import isclose
from numbers import Integral, Real
from typing import Any, Self

from ..errors import InputError, format_option, suggest

ROW_FLAGS = {
    "hidden": "is hidden or filtered out",
    "hidden-column": "is in a hidden column",
    "struck": "is struck out",
    "merged": "is merged with another cell, whose value it would repeat",
    "superscript": "has a superscript, which would be ignored",
    "limit": "has a number format that displays a < or > sign, which would be ignored",
    "formula": "holds a formula that was never calculated; a spreadsheet program does that if you save it again",
    "comment": "starts with #, like a comment",
    "summary": "looks like a total or another summary of the rows above it",
    "appended": "comes under a title within the table, so it may belong to another table",
}
CHOICES = {
    "decimal": ("point", "comma"),
    "hidden_rows": ("use", "skip"),
    "letter_case": ("keep", "ignore"),
    "cluster_scope": ("group", "study"),
    "criterion": ("information", "youden", "psep", "cost", "sensitivity", "specificity"),
    "unit": ("nats", "bits"),
    "rule": (">=", ">", "<=", "<"),
}
PUBLISHED_OPTIONS = ("sensitivity", "specificity", "cases", "noncases", "rule")
SUBJECT_OPTIONS = ("status", "case", "case_above", "count", "cluster", "by")
MIN_COST_RATIO, MAX_COST_RATIO = 1e-12, 1e12
MAX_CLASS_SIZE = 10**12


def resolve_cost_ratio(cost_ratio: float | None, threshold_probability: float | None) -> float | None:
    """Return the number of false alarms that are as bad as one missed case, from either way of stating it."""
    if threshold_probability is not None:
        if cost_ratio is not None:
            raise InputError("`threshold_probability` and `cost_ratio` state the same thing. Give only one.")
        if not isinstance(threshold_probability, Real) or not 0 < float(threshold_probability) < 1:
            raise InputError(
                f"`threshold_probability` must lie above 0 and below 1, not {threshold_probability!r}. It is the risk "
                "at which treatment is just worth it, such as 0.2 or 20%."
            )
        cost_ratio = (1 - threshold_probability) / threshold_probability
    if cost_ratio is not None and not (isinstance(cost_ratio, Real) and MIN_COST_RATIO <= cost_ratio <= MAX_COST_RATIO):
        raise InputError(
            f"Costs must be positive and finite, with a ratio from {MIN_COST_RATIO:g} to {MAX_COST_RATIO:g}, not "
            f"{cost_ratio!r}."
        )
    return cost_ratio


def get_threshold_probability(cost_ratio: float) -> float:
    """Return 1 / (1 + ``cost_ratio``), without the rounding error that `resolve_cost_ratio` adds to a typed value."""
    exact = 1 / (1 + cost_ratio)
    rounded = float(f"{exact:.12g}")
    return rounded if isclose(rounded, exact, rel_tol=1e-15) else exact


def _get_column(name: str | None) -> str | None:
    return None if not name or name.strip().casefold() == "none" else name


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file."""

    score: list[str]
    status: str = ""  # which a published table does not have
    case: str | None = None
    case_above: float | str | None = None
    count: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    order: dict[str, list[str]] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    hidden_rows: str | None = None
    rows: list[str] = field(default_factory=list)
    cluster: str | None = None
    by: str | None = None
    cluster_scope: str | None = None
    letter_case: str | None = None
    sensitivity: str | None = None
    specificity: str | None = None
    cases: int | None = None
    noncases: int | None = None
    rule: str | None = None

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        """Build the options from a call's keywords. None stands for the default, and one item for a list of it."""
        known = {option.name: option for option in fields(cls)}
        if unknown := sorted(keywords.keys() - known.keys()):
            raise InputError(f"There is no option {unknown[0]!r}.{suggest(unknown[0], known)}")
        values = {name: value for name, value in keywords.items() if value is not None}
        for name in (name for name in values if name == "score" or known[name].default_factory is list):
            items = values[name]
            values[name] = [str(item) for item in ([items] if isinstance(items, str | int | float) else items)]
        return cls(**values)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name, None) not in (None, *choices):
                raise InputError(f"`{name}` must be {' or '.join(map(repr, choices))}, not {getattr(self, name)!r}.")
        for entry in self.rows:
            kind, _, action = entry.partition("=")
            if kind not in ROW_FLAGS or action not in ("use", "skip") or self.row_actions[kind] != action:
                raise InputError(
                    f"{format_option('rows', entry)} must be KIND=use or KIND=skip, once for each KIND of: "
                    f"{', '.join(ROW_FLAGS)}."
                )
        if self.cluster_scope and not (self.cluster_column and self.by):
            raise InputError("`cluster_scope` needs both `cluster` and `by`.")
        if self.is_published:
            self._check_published()
        elif not self.status:
            raise InputError("`status` is needed: the column of true states. For a published table, see `sensitivity`.")

    def _check_published(self) -> None:
        if missing := [f"`{name}`" for name in PUBLISHED_OPTIONS if getattr(self, name) is None]:
            raise InputError(f"A published table also needs {', '.join(missing)}.")
        if conflicts := [name for name in SUBJECT_OPTIONS if getattr(self, name) not in (None, "")]:
            raise InputError(f"`{conflicts[0]}` is for a file of subjects, and `sensitivity` for a published table.")
        if len(self.score) != 1:
            raise InputError("A published table has one `score`: its column of thresholds.")
        if not all(
            isinstance(size, Integral) and 1 <= int(size) <= MAX_CLASS_SIZE for size in (self.cases, self.noncases)
        ):
            raise InputError(f"`cases` and `noncases` must be whole numbers from 1 to {MAX_CLASS_SIZE:,}.")

    @property
    def is_published(self) -> bool:
        """Whether the file is a published table of thresholds and rates, and not one of subjects."""
        return any(getattr(self, name) is not None for name in PUBLISHED_OPTIONS)

    @property
    def row_actions(self) -> dict[str, str]:
        """Whether to "use" or "skip" the rows with each kind of flag."""
        actions = {kind: action for kind, _, action in (entry.partition("=") for entry in self.rows)}
        return actions | ({"hidden": self.hidden_rows} if self.hidden_rows else {})

    @property
    def count_column(self) -> str | None:
        return _get_column(self.count)

    @property
    def cluster_column(self) -> str | None:
        return _get_column(self.cluster)


@dataclass(frozen=True)
class Options(ReadOptions):
    """How to read a file, and how to analyse it."""

    prevalence: float | str | None = None
    lower_is_case: list[str] = field(default_factory=list)
    threshold: dict[str, str] = field(default_factory=dict)
    criterion: str = "information"
    cost_ratio: float | None = None
    min_sensitivity: float = 0.0
    min_specificity: float = 0.0
    partial_auc: float = 0.8
    resamples: int = 2000
    seed: int = 0
    zones: bool = False
    rule_out: float | None = None
    rule_in: float | None = None
    unit: str = "nats"
    binormal: bool = False
    threshold_step: dict[str, float | str] = field(default_factory=dict)
    zone_thresholds: dict[str, str] = field(default_factory=dict)
    label: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_keywords(cls, keywords: dict[str, Any]) -> Self:
        """A ``threshold_probability`` stands for its ``cost_ratio``, which makes the cost the default criterion.

        One number for ``threshold_step`` is for every marker that has numeric scores and no fixed threshold.
        """
        keywords = dict(keywords)
        cost_ratio = resolve_cost_ratio(keywords.get("cost_ratio"), keywords.pop("threshold_probability", None))
        criterion = keywords.get("criterion") or (None if cost_ratio is None else "cost")
        options = super().from_keywords(keywords | {"cost_ratio": cost_ratio, "criterion": criterion})
        if isinstance(options.threshold_step, dict):
            return options
        names = [name for name in options.score if name not in (*options.threshold, *options.order)] or options.score
        return replace(options, threshold_step=dict.fromkeys(names, options.threshold_step))

    @property
    def threshold_probability(self) -> float | None:
        return None if self.cost_ratio is None else get_threshold_probability(self.cost_ratio)
