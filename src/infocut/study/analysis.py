"""Check a study's options, read its file, and compute its one result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations, count
from os import process_cpu_count
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..maths.criteria import UNCONSTRAINED_CRITERIA, Criterion, misclassification_cost, resolve_criterion
from ..maths.inference.bootstrap import MAX_RESAMPLES
from ..maths.sample.comparison import Comparison, RankedScores
from ..maths.validation import check_integer, check_open_proportion, check_proportion
from .data import Study
from .marker import MapFunction, analyze_marker
from .options import Options, ReadOptions
from .readers.validation import load_study
from .results import MarkerResult, StudyResult

MAX_MARKERS, MIN_RESAMPLES = 50, 100
MAX_THREADS = 4
PARALLEL_ROW_COUNTS = range(10_000, 2_000_000)  # smaller arrays hold the GIL, and larger ones delay an interrupt
NO_COMPARISON = Comparison(np.nan, np.nan, np.nan, 0, np.nan, np.nan)
type StepCallback = Callable[[str], None]


def read_study(file: str | Path, *, score: str | list[str], status: str = "", **options: Any) -> Study:
    """Read a file with the checks of the command line.

    Parameters
    ----------
    file : str or Path
        Delimited text, a workbook, or a statistics package's data file.
    score : str or list of str
        The column of each marker.
    status : str
        The column of the reference standard. A published table has none.
    **options
        The command line's options on the data, such as ``case="ill"`` or ``hidden_rows="skip"``: the fields of
        `ReadOptions`.

    Returns
    -------
    Study
        The scores and true states, with any weights, clusters and subgroups.
    """
    return load_study(Path(file), ReadOptions.from_keywords({"score": score, "status": status, **options}))


def analyze_study(file: str | Path, *, score: str | list[str], status: str = "", **options: Any) -> StudyResult:
    """Analyse a file as ``infocut threshold`` does.

    Parameters
    ----------
    file, score, status
        As for `read_study`.
    **options
        The command's options, as its JSON lists them: the fields of `Options`. ``prevalence`` is required, and
        ``threshold_probability`` may stand for ``cost_ratio``.

    Returns
    -------
    StudyResult
        With one result for each score in ``markers``, for `format_study` and `plot_marker`.
    """
    return run_analysis(Path(file), Options.from_keywords({"score": score, "status": status, **options}))


def _check_options(options: Options) -> None:
    """Check what needs no data, so that a mistake is reported before a large file is read."""
    if options.prevalence not in (None, "sample"):
        check_open_proportion(options.prevalence, "`prevalence`")
    for name in "min_sensitivity", "min_specificity", "partial_auc", "rule_out", "rule_in":
        check_proportion(getattr(options, name) or 0, f"`{name}`")
    if options.partial_auc == 1:
        raise InputError("`partial_auc` is the least specificity of the range, so it must be below 1.")
    if (options.rule_out, options.rule_in) != (None, None) and not (options.rule_out and options.rule_in):
        raise InputError(
            "`rule_out` and `rule_in` come as a pair, each above 0. For one threshold that rules in, give "
            "`criterion sensitivity` with `min_specificity`; to rule out, the other way round."
        )
    if options.criterion == "cost" and options.cost_ratio is None:
        raise InputError(
            "`criterion cost` needs `threshold_probability`, or `cost_ratio`: how many false alarms are as "
            "bad as one missed case."
        )
    check_integer(options.resamples, "`resamples`", MIN_RESAMPLES, MAX_RESAMPLES)
    if len(options.score) > MAX_MARKERS:
        raise InputError(f"{len(options.score)} scores are past the limit of {MAX_MARKERS}. Analyse them in groups.")
    for name in "lower_is_case", "threshold", "order", "threshold_step", "zone_thresholds", "label":
        if isinstance(value := getattr(options, name), str | float | int) or not set(value) <= set(options.score):
            raise InputError(f"`{name}` must name columns that are in `score`, not {value!r}.")
    _check_threshold_options(options)
    labels = [str(options.label.get(name, name)).strip() for name in options.score]
    if options.label and len(set(labels) - {""}) < len(labels):
        raise InputError("Each `label` must be different from the other markers' names, and not blank.")


def _check_threshold_options(options: Options) -> None:
    for name in options.threshold_step:
        conflicts = {"threshold": name in options.threshold, "order": name in options.order, "rule": options.rule}
        if other := next(filter(conflicts.get, conflicts), None):
            raise InputError(f"`threshold_step` chooses among round numbers, so it cannot go with `{other}`.")
    if options.zone_thresholds and (options.zones or options.rule_in):
        other = "zones" if options.zones else "rule_in"
        raise InputError(f"`zone_thresholds` fixes the zones, and `{other}` chooses them. Give only one.")
    if options.rule and options.rule[0] == ">" and options.lower_is_case:
        raise InputError("`rule` calls higher scores positive, and `lower_is_case` lower ones. Drop the second.")


def _resolve_criteria(options: Options) -> dict[str, Criterion]:
    criteria: dict[str, str | Criterion] = {name: name for name in (*UNCONSTRAINED_CRITERIA, options.criterion)}
    if options.cost_ratio is not None:
        criteria["cost"] = misclassification_cost(false_negative=options.cost_ratio)
    return {
        name: resolve_criterion(value, options.min_sensitivity, options.min_specificity)
        for name, value in criteria.items()
    }


def _select_optimized(name: str, options: Options, criteria: dict[str, Criterion], all_criteria: bool) -> list[str]:
    """Return the criteria to optimise. Those that no text shows are last, so they change no other estimate."""
    names = sorted(criteria, key=lambda key: (key != options.criterion, criteria[key].favors_tails))
    if all_criteria or options.zones or options.rule_in:  # zones share the estimates of any rule that they match
        return names
    return (
        []
        if name in options.threshold
        else [key for key in names if not criteria[key].favors_tails or key == options.criterion]
    )


def _compare_markers(markers: list[MarkerResult], study: Study) -> dict[tuple[str, str], Comparison]:
    """Compare each pair on the rows that have both scores."""
    columns = study.is_case, study.weights, study.clusters
    ranked = {
        marker.name: RankedScores(marker.scores.values, *columns, marker.sample.lower_is_case) for marker in markers
    }
    comparisons = dict.fromkeys(combinations(ranked, 2), NO_COMPARISON)
    for first, second in comparisons:
        with suppress(InputError):  # the shared rows lack a class, or enough clusters
            comparisons[first, second] = ranked[first].compare(ranked[second])
    return comparisons


def run_analysis(
    path: Path, options: Options, all_criteria: bool = True, on_step: StepCallback | None = None
) -> StudyResult:
    """``on_step`` is told of each step. Without ``all_criteria``, the optima that only JSON shows are skipped."""
    report_step = on_step or (lambda _: None)
    _check_options(options)
    criteria = _resolve_criteria(options)
    report_step("Reading the file")
    study = load_study(path, options)

    def analyze_numbered_marker(number: int, name: str, map_criteria: MapFunction = map) -> MarkerResult:
        report_step(f"Analysing marker {number} of {len(study.markers)}")
        optimized = _select_optimized(name, options, criteria, all_criteria)
        try:
            return analyze_marker(name, study, options, criteria, optimized, map_criteria)
        except InputError as error:
            raise InputError(f"{name!r}: {error}") from None

    # Each bootstrap has its own generator, so threads change no result. With clusters, they take too much memory.
    is_parallel = len(study.is_case) in PARALLEL_ROW_COUNTS and study.clusters is None
    with ThreadPoolExecutor(min(process_cpu_count() or 1, MAX_THREADS)) as pool:
        map_function: MapFunction = pool.map if is_parallel else map
        if len(study.markers) == 1:
            return StudyResult(path, options, study, [analyze_numbered_marker(1, options.score[0], map_function)], {})
        markers = list(map_function(analyze_numbered_marker, count(1), study.markers))
    report_step("Comparing the markers")
    return StudyResult(path, options, study, markers, _compare_markers(markers, study))
