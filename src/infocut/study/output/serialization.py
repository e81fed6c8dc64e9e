"""A result as data for other programs: strict JSON, and a CSV file of every threshold."""

import json
from codecs import BOM_UTF8
from dataclasses import asdict
from itertools import pairwise
from math import inf, isfinite, isnan
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from ...maths.decision import Decision
from ...maths.inference.subgroups import Subgroup
from ...maths.intervals import Estimate
from ..results import MarkerResult, OptimumResult, RuleResult, StudyResult, ZonesResult
from ..rules import get_default_sign

KEYS = {"tpp": "sensitivity", "tnp": "specificity"}
TABLE_MEASURES = ("tpp", "tnp", "ppv", "npv", "youden", "psep", "information")
CHUNK_ROWS = 500_000


def format_json(data: Any) -> str:
    """JSON with null for what is undefined, and the strings "inf" and "-inf" for what is infinite."""

    def convert(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: convert(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(convert, value))
        value = value.item() if isinstance(value, np.generic) else value
        return (None if isnan(value) else str(value)) if isinstance(value, float) and not isfinite(value) else value

    return json.dumps(convert(data), indent=2, allow_nan=False)


def serialize_estimates(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {KEYS.get(name, name): asdict(estimate) for name, estimate in estimates.items()}


def serialize_decision(decision: Decision | None, threshold: Any = None) -> dict[str, Any] | None:
    """``threshold`` is the rule's level as it is written, which is given only if the rule is to be used."""
    if not decision:
        return None
    return {
        "strategy": decision.strategy,
        "threshold": threshold if decision.strategy == "test" else None,
        "threshold_probability": decision.threshold_probability,
        "default": decision.default,
        "incremental_net_benefit": asdict(decision.incremental_net_benefit),
    }


def _serialize_group(name: str, group: Subgroup) -> dict[str, Any]:
    counts = {"tp": group.tp, "fp": group.fp, "fn": group.fn, "tn": group.tn}
    estimates = {"estimates": serialize_estimates(group.estimates), "auc": group.auc and asdict(group.auc)}
    return {"name": name, **counts, **estimates}


def _serialize_scores(marker: MarkerResult, scores: Any) -> Any:
    """Replace each category or laboratory limit by its text, in one score or in nested sequences of them."""
    if isinstance(scores, list | tuple):
        return [_serialize_scores(marker, item) for item in scores]
    return marker.scores.labels.get(scores, scores)


def _serialize_rule(marker: MarkerResult, rule: RuleResult, level: float) -> dict[str, Any]:
    return rule.counts._asdict() | {
        "threshold": _serialize_scores(marker, level),
        "next_score": _serialize_scores(marker, rule.next_score),
        "ppv": rule.table.ppv,
        "npv": rule.table.npv,
        "rests_on": rule.rests_on,
        "rests_on_clusters": rule.rests_on_clusters,
        "estimates": serialize_estimates(rule.estimates),
    }


def _serialize_optimum(marker: MarkerResult, optimum: OptimumResult) -> dict[str, Any]:
    bootstrap = optimum.bootstrap
    return _serialize_rule(marker, optimum.rule, optimum.rule.threshold) | {
        "ties": _serialize_scores(marker, bootstrap.best.ties),
        "value": bootstrap.best.value,
        "corrected": optimum.corrected,
        "interval": _serialize_scores(marker, bootstrap.interval),
        "interval_open": optimum.interval_open,
        "too_few": optimum.too_few,
        "steadied": _serialize_scores(marker, bootstrap.steadied),
        "near": _serialize_scores(marker, optimum.near_ranges),
    }


def _serialize_zones(marker: MarkerResult, zones: ZonesResult) -> dict[str, Any]:
    edges = [-marker.sample.sign * inf, *zones.thresholds, marker.sample.sign * inf]
    levels = [
        dict(zip(["lower", "upper"], _serialize_scores(marker, sorted(bounds)), strict=True)) | asdict(level)
        for bounds, level in zip(pairwise(edges), zones.levels, strict=False)
    ]
    thresholds, signs = _serialize_scores(marker, zones.thresholds), [rule.sign for rule in zones.rules]
    return {"thresholds": thresholds, "signs": signs, "levels": levels, "basis": zones.basis}


def _serialize_marker(marker: MarkerResult) -> dict[str, Any]:
    sample, fixed = marker.sample, None
    if marker.is_fixed:
        fixed = _serialize_rule(marker, marker.headline, marker.rule.level) | {"sign": marker.rule.sign}
    return {
        "score": marker.name,
        "label": marker.label,
        "sign": marker.rule.sign,
        "lower_is_case": sample.lower_is_case,
        "n_cases": sample.n_cases,
        "n_noncases": sample.n_noncases,
        "n_dropped": sample.n_dropped,
        "n_dropped_subjects": marker.dropped_subjects[0],
        "n_clusters": sample.n_clusters,
        "prevalence": marker.prevalence,
        "auc": asdict(marker.auc),
        "partial_auc": marker.partial_auc,
        "decision": serialize_decision(marker.decision, _serialize_scores(marker, marker.rule.level)),
        "verdict": marker.verdict,
        "recommended": marker.options.criterion if marker.verdict == "recommended" else None,
        "best": {name: _serialize_optimum(marker, optimum) for name, optimum in marker.optima.items()},
        "fixed": fixed,
        "zones": marker.zones and _serialize_zones(marker, marker.zones),
        "groups": [_serialize_group(name, group) for name, group in marker.groups.items()],
        "heterogeneity": {KEYS.get(name, name): p for name, p in marker.heterogeneity.items()} or None,
    }


def serialize_study(result: StudyResult) -> dict[str, Any]:
    return {
        "markers": list(map(_serialize_marker, result.markers)),
        "comparisons": [{"a": a, "b": b, **asdict(test)} for (a, b), test in result.comparisons.items()],
        "options": asdict(result.options),
        "remarks": result.study.remarks,
        "published_rows": [row._asdict() for row in result.study.published_rows] or None,
    }


def _escape_formula(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; a leading apostrophe keeps it text."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_thresholds(result: StudyResult, path: Path) -> None:
    """One row for each marker and observed score, with apparent values at the target prevalence."""
    with path.open("wb") as file:
        file.write(BOM_UTF8)  # by which Excel knows the encoding
        for marker in result.markers:
            sample, labels = (
                marker.sample,
                {value: _escape_formula(label) for value, label in marker.scores.labels.items()},
            )
            for thresholds in np.split(
                sample.thresholds[:: sample.sign], range(CHUNK_ROWS, sample.step_count, CHUNK_ROWS)
            ):
                table, size = sample.table(thresholds, marker.prevalence), len(thresholds)
                columns = {
                    "score": [_escape_formula(marker.name)] * size,
                    "positive_if": [get_default_sign(marker.scores, sample.lower_is_case)] * size,
                    **sample.counts(thresholds)._asdict(),
                    **{
                        KEYS.get(name, name): pa.array(getattr(table, name), from_pandas=True)
                        for name in TABLE_MEASURES
                    },
                }
                if labels:
                    columns["threshold"] = [labels.get(value, repr(value)) for value in thresholds.tolist()]
                settings = arrow_csv.WriteOptions(include_header=file.tell() == len(BOM_UTF8), quoting_header="none")
                arrow_csv.write_csv(pa.table(columns), file, settings)
