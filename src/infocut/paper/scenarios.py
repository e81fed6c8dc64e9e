"""The models that params/scenarios.yaml describes."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, StringConstraints, field_validator, model_validator
from scipy import stats

from ..errors import InputError, suggest
from ..maths.criteria import CRITERIA
from ..maths.model.curve_shape import curve_shape
from ..maths.model.parametric import Model
from ..maths.optimization import Optimum
from ..maths.predictor import Predictor
from ..maths.table import Table
from ..maths.validation import check_open_proportion
from ..plots.markers import create_formatter
from . import inputs, yaml_files
from .formatting import plain
from .project import project_root
from .yaml_files import Entry

PREVALENCES = np.arange(1, 10) / 10
"""The nine prevalences of the information paper."""

MAX_THRESHOLDS = 10_000
MIN_GRID_EFFICIENCY = 0.98  # a default grid keeps so much of the greatest information, at each of the nine prevalences
MESH_LOSS = 0.005  # the share by which the best knot of the mesh may fall short of the optimum
Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_.-]{0,59}$")]
"""Safe as part of a file name and of a link, on any file system."""

FAMILY_ALIASES: dict[str, tuple[list[str], Any]] = {
    "normal": (["mean", "sd"], lambda mean, sd: stats.norm(mean, sd)),
    "lognormal": (["meanlog", "sdlog"], lambda meanlog, sdlog: stats.lognorm(sdlog, scale=np.exp(meanlog))),
}
SCIPY_FAMILIES: dict[str, Any] = {
    name: family for name, family in vars(stats).items() if isinstance(family, stats.rv_continuous)
}


DISPLAY_NAMES = {  # for families and their parameters
    "chi2": "chi-squared",
    "invgamma": "inverse gamma",
    "weibull_min": "Weibull",
    "expon": "exponential",
    "norm": "normal",
    "sd": "standard deviation",
    "meanlog": "mean logarithm",
    "sdlog": "standard deviation of the logarithm",
    "df": "degrees of freedom",
    "loc": "location",
    **dict.fromkeys("abcs", "shape"),
}


class Family(Entry):
    """A distribution: the name of its family beside that family's parameters."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float]
    family: str

    @cached_property
    def frozen(self) -> Any:
        parameters = self.__pydantic_extra__
        if self.family in FAMILY_ALIASES:
            (required, create_distribution), optional = FAMILY_ALIASES[self.family], []
        elif self.family in SCIPY_FAMILIES:
            create_distribution = SCIPY_FAMILIES[self.family]
            required, optional = (create_distribution.shapes or "").replace(",", " ").split(), ["loc", "scale"]
        else:
            raise InputError(
                f"unknown family {self.family!r}: use normal, lognormal or a continuous distribution of scipy.stats."
                + suggest(self.family, [*FAMILY_ALIASES, *SCIPY_FAMILIES])
            )
        hint = f"{self.family} takes {', '.join(required + optional)}."
        if unknown := [key for key in parameters if key not in required + optional]:
            raise InputError(f"unknown key {unknown[0]!r}: {hint}{suggest(unknown[0], required + optional)}")
        if missing := [key for key in required if key not in parameters]:
            raise InputError(f"missing key {missing[0]!r}: {hint}")
        with np.errstate(all="ignore"):
            if not np.isfinite(create_distribution(**parameters).median()):
                raise InputError(f"impossible value in {self}: scales, spreads and most shapes must be above 0.")
        return create_distribution(**parameters)

    @model_validator(mode="after")
    def _check_buildable(self) -> Self:
        _ = self.frozen
        return self

    def __str__(self) -> str:
        return f"{self.family}({', '.join(f'{key}={value:g}' for key, value in self.__pydantic_extra__.items())})"

    @property
    def in_words(self) -> str:
        parameters = [
            f"{DISPLAY_NAMES.get(key, key)} {value:,.10g}".replace("-", "−")
            for key, value in self.__pydantic_extra__.items()
        ]
        return DISPLAY_NAMES.get(self.family, self.family.replace("_", " ")) + (
            f" ({', '.join(parameters)})" if parameters else ""
        )


class Steps(Entry):
    """Evenly spaced thresholds."""

    first: float
    last: float
    step: float = Field(gt=0)

    @model_validator(mode="after")
    def _check_count(self) -> Self:
        if not 1 <= (self.last - self.first) / self.step < MAX_THRESHOLDS:
            raise InputError(f"first, last and step must give from 2 to {MAX_THRESHOLDS:,} thresholds.")
        return self

    @property
    def values(self) -> np.ndarray:
        return self.first + self.step * np.arange(int((self.last - self.first) / self.step + 1e-9) + 1)


class Scenario(Entry):
    """A model, with the prevalence and the grid of thresholds at which the notebooks look at it."""

    title: str = Field("", max_length=60)
    cases: Family
    noncases: Family
    prevalence: float = Field(0.5, gt=0, lt=1)
    thresholds: Steps | None = None
    lower_is_case: bool = False
    note: str = ""

    @cached_property
    def model(self) -> Model:
        return Predictor.from_distributions(self.cases.frozen, self.noncases.frozen, lower_is_case=self.lower_is_case)

    @cached_property
    def grid(self) -> np.ndarray:
        """The stated thresholds. By default, round numbers at even steps, or at quantiles if those miss the peak."""
        if self.thresholds:
            return self.thresholds.values
        low, high = self.model.span(0.005)
        max_step = (high - low) / 30
        steps = 10 ** np.floor(np.log10(max_step)) * np.array([1, 2, 5])
        step = steps[steps <= max_step * (1 + 1e-9)].max()
        even = step * np.arange(np.floor(low / step), np.ceil(high / step) + 1)

        def compute_max_information(table: Table) -> np.ndarray:
            return CRITERIA["information"].compute_objective(table.at(PREVALENCES[:, None])).max(1)

        grid, attainable = even, compute_max_information(self.model.mesh.table)
        for count in 20, 50, 200, 1000:
            if (
                compute_max_information(self.model.table(grid, 0.5)) >= (MIN_GRID_EFFICIENCY + MESH_LOSS) * attainable
            ).all():
                break
            shares = stats.norm.cdf(np.linspace(-3, 3, count))
            quantiles = np.concatenate([family.frozen.ppf(shares) for family in (self.cases, self.noncases)])
            grid = np.unique([self.model.rounded(threshold) for threshold in quantiles])
        return grid

    @property
    def fingerprint(self) -> str:
        return inputs.hash_json(self.model_dump(exclude_unset=True))

    @property
    def has_prevalence(self) -> bool:
        """Whether params/scenarios.yaml states this scenario's prevalence."""
        return "prevalence" in self.model_fields_set

    def resolve_prevalence(self, parameter: float | None, default: float | None = None) -> float:
        """Return a lesson's ``parameter``, else the scenario's stated prevalence, else the lesson's ``default``."""
        if parameter is not None:
            return check_open_proportion(parameter, "prevalence")
        return self.prevalence if self.has_prevalence or default is None else default

    def check(self, location: str) -> None:
        """Reject a model with no useful threshold. ``location`` starts the error message."""
        if self.model.is_reversed:
            hint = "remove `lower_is_case`" if self.lower_is_case else "add `lower_is_case: true`"
            raise InputError(
                f"{location}: no threshold is better than chance overall: the AUC is {self.model.auc:.3f}, "
                f"so the score runs the other way. If that is meant, {hint}."
            )
        table = self.model.table(self.thresholds.values, 0.5) if self.thresholds else self.model.mesh.table
        if not (table.youden > 1e-6).any():
            raise InputError(
                f"{location}: no threshold is better than chance: the classes must differ, within `thresholds`."
            )

    @property
    def classes_in_words(self) -> str:
        return f"Cases' scores are {self.cases.in_words}, and non-cases' are {self.noncases.in_words}."

    def __str__(self) -> str:
        """Return a description in Markdown."""
        direction = " Lower scores point to a case, so a result is positive below the threshold."
        classes = self.classes_in_words + (direction if self.lower_is_case else "")
        return f"**{plain(self.title)}.** {classes} {plain(self.note)}".strip()

    def label(self, threshold: float) -> str:
        """Format a threshold in the fewest digits that keep its meaning."""
        return create_formatter(self.model)(threshold)

    @property
    def crossing_sign(self) -> dict[str, float]:
        """The first crossing of the diagonal, if there is one, as a plot's ``signs``."""
        crossings = curve_shape(self.model).crossings
        return {"crossing": crossings[0].threshold} if crossings else {}

    def place(self, best: Optimum) -> str:
        """Describe where an optimum lies."""
        if best.at_infinity:
            return f"only in the limit, as ever fewer subjects test {'negative' if best.table.tpp else 'positive'}"
        labels = [self.label(tie) for tie in sorted(best.ties) if np.isfinite(tie)]
        if len(set(labels)) > 1 and best.is_plateau:
            return f"anywhere from {labels[0]} to {labels[-1]}"
        chosen = self.label(best.threshold)
        others = [label for label in labels if label != chosen]
        return f"at threshold {chosen}" + (f" (and equally at {', '.join(others)})" if others else "")


class _ScenarioFile(Entry):
    scenarios: dict[Name, Scenario] = Field(default_factory=dict)
    examples: dict[Name, Scenario] = Field(default_factory=dict)

    @field_validator("scenarios", "examples")
    @classmethod
    def _fill_titles(cls, entries: dict[str, Scenario]) -> dict[str, Scenario]:
        """Title each untitled entry by its name. Doing so while parsing lets all loads share an entry's model."""
        return {name: entry.model_copy(update={"title": entry.title or name}) for name, entry in entries.items()}


def load_groups(root: Path | None = None) -> dict[str, dict[str, Scenario]]:
    """Load the lists "scenarios" and "examples", each by name."""
    path = (root or project_root()) / "params" / "scenarios.yaml"
    file = yaml_files.read_yaml(path, _ScenarioFile)
    if duplicates := file.scenarios.keys() & file.examples.keys():
        raise InputError(f"{path}: {min(duplicates)}: the name is in both lists. Rename one.")
    groups = {group: dict(entries) for group, entries in file}
    for group, entries in groups.items():
        for name, entry in entries.items():
            entry.check(f"{path}: {group}.{name}")
    return groups


def load_scenarios(root: Path | None = None) -> dict[str, Scenario]:
    """Load every scenario and example, by name."""
    return {name: entry for entries in load_groups(root).values() for name, entry in entries.items()}


def load_scenario(name: str) -> Scenario:
    """Load one scenario or example. A notebook that asks for no others is not run again when they change."""
    path = project_root() / "params" / "scenarios.yaml"
    with inputs.pause_logging():
        file = yaml_files.read_yaml(path, _ScenarioFile)
    known = file.scenarios | file.examples
    if name not in known:
        raise InputError(
            f"params/scenarios.yaml has no {name!r}.{suggest(str(name), known)} It has: {', '.join(known)}."
        )
    scenario = known[name]
    inputs.log_input(inputs.SCENARIO_PREFIX + name, scenario.fingerprint)
    scenario.check(f"{path}: {name}")
    return scenario
