"""The book's running example, and the predictors of its explorer."""

from pathlib import Path

from scipy import stats
lazy import pandas as pd

from ..maths.optimization import best_threshold
from ..maths.predictor import Predictor
from .project import project_root
from .scenarios import Scenario, load_scenarios

# The running example is a forecast of whether to spray. It is the binormal paper's Example 5.
CASES, NONCASES = stats.norm(1.134, 1.704), stats.norm(0, 1)
FORECAST = Predictor.from_distributions(CASES, NONCASES)
FORECAST_SCENARIO = "example-5"


def _load_titled_scenarios(root: Path | None) -> dict[str, Scenario]:
    """Return the scenarios by title, with the running example first, so that the explorer opens on it."""
    scenarios: dict[str, Scenario] = {}
    for name, scenario in sorted(load_scenarios(root).items(), key=lambda item: item[0] != FORECAST_SCENARIO):
        scenarios[f"{scenario.title} ({name})" if scenario.title in scenarios else scenario.title] = scenario
    return scenarios


def _load_samples(root: Path | None) -> dict[str, Predictor]:
    if not (file := (root or project_root()) / "examples" / "breast_cancer.csv").exists():
        return {}
    data = pd.read_csv(file)
    malignant = data.diagnosis.map({"malignant": True, "benign": False})
    return {
        f"Breast cancer, {marker.replace('_', ' ')}": Predictor.from_scores(data[marker], malignant)
        for marker in data.columns.drop("diagnosis")
    }


def explorable(root: Path | None = None) -> tuple[dict[str, Predictor], dict[str, float]]:
    """Return the explorer's predictors and their prevalences by name: the scenarios, and the breast cancer data."""
    scenarios = _load_titled_scenarios(root)
    models: dict[str, Predictor] = {title: scenario.model for title, scenario in scenarios.items()}
    return models | _load_samples(root), {title: scenario.prevalence for title, scenario in scenarios.items()}


def describe_explorable(root: Path | None = None) -> dict[str, str]:
    """Return a description of each of the explorer's predictors, by name."""
    descriptions = dict.fromkeys(_load_samples(root), "Real data: a measurement of the cell nuclei in breast masses.")
    for title, scenario in _load_titled_scenarios(root).items():
        descriptions[title] = scenario.classes_in_words
        if scenario.thresholds:
            best = best_threshold(scenario.model, prevalence=scenario.prevalence, thresholds=scenario.grid)
            descriptions[title] += (
                f" The book tries thresholds in steps of {scenario.thresholds.step:g}, of which the best at prevalence "
                f"{scenario.prevalence:g} is {best.threshold:g}, with {best.value:.3f} nats."
            )
    return descriptions
