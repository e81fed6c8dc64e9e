"""What is said of a result, and in which order. The terminal prints these blocks, and the report adds to them."""

from collections.abc import Iterator
from math import isnan
from typing import Any, NamedTuple

from ..data import Study
from ..results import MarkerResult, StudyResult
from . import messages, tables
from .decisions import describe_best_marker, describe_gain, describe_marker_decision, describe_useful_range


class Block(NamedTuple):
    kind: str  # "heading", "rule", "unrecommended", "caution", "text", "table"; in a report also "marker", "figures"
    content: Any


def generate_comparison(result: StudyResult) -> Iterator[Block]:
    decisions = [marker.decision for marker in result.markers if marker.decision]
    if decisions:
        is_useful = any(decision.strategy == "test" for decision in decisions)
        yield Block("rule" if is_useful else "unrecommended", describe_best_marker(result))
    yield Block("heading", "The markers compared")
    yield Block("table", tables.tabulate_markers(result))
    if not all(marker.is_fixed for marker in result.markers):
        measure = "net gain" if decisions else "information"
        yield Block("text", f"Where a threshold was chosen on these data, its {measure} is corrected for optimism.")
    if decisions:
        yield Block("text", "Each verdict is on one marker alone. The best of several looks better than it is.")
    yield Block("table", tables.tabulate_comparisons(result))
    yield Block("text", "Each pair is compared on the subjects with both scores, with no adjustment for their number.")


def generate_answer(marker: MarkerResult) -> Iterator[Block]:
    """Yield any decision, and then the rule and its estimated performance."""
    decision, expected = marker.decision, marker.headline.expected_table
    verdict = Block("rule" if marker.has_rule else "unrecommended", messages.describe_verdict(marker))
    if decision:
        kind = "rule" if decision.strategy == "test" else "unrecommended"
        yield Block(kind, describe_marker_decision(marker, decision))
        yield verdict._replace(kind="text")
        yield Block("text", describe_gain(decision, expected))
    else:
        yield verdict
    yield from (Block("caution", caution) for caution in messages.list_cautions(marker))
    if marker.verdict != "too_few":
        yield Block("text", messages.describe_basis(marker))
        if decision:
            yield Block("text", messages.describe_cost(marker))
        else:
            yield Block("text", messages.describe_frequencies(expected))
            yield Block("text", describe_useful_range(marker.headline.estimates))
        yield Block("table", tables.tabulate_counts(marker))
        yield Block("table", tables.tabulate_performance(marker))
    yield Block("text", messages.describe_auc(marker))


def generate_details(marker: MarkerResult) -> Iterator[Block]:
    """How firm the threshold is, and then the zones and subgroups."""
    if not marker.is_fixed:
        yield Block("heading", "How firm")
        if marker.verdict in ("recommended", "inconclusive", "unsettled"):
            yield Block("text", messages.describe_stability(marker))
        yield Block("table", tables.tabulate_criteria(marker))
    if marker.zones:
        yield Block("heading", "Zones")
        yield Block("text", marker.zones.basis)
        if marker.decision and marker.zones.levels and not marker.zones.is_fixed:
            yield Block("text", "These zones take no account of your costs, so follow the verdict above.")
        if marker.zones.levels:
            yield Block("table", tables.tabulate_zones(marker, marker.zones))
            prevalence = f"Shares and risks are at prevalence {marker.prevalence:.3g}."
            correction = " Ratios and risks allow for the optimism of thresholds chosen here."
            yield Block("text", prevalence if marker.zones.is_fixed else prevalence + correction)
    if marker.groups:
        yield Block("heading", "The same rule in each subgroup")
        yield Block("table", tables.tabulate_groups(marker))
        if not marker.is_fixed:
            yield Block("text", "Counts are as observed. Rates are corrected for optimism, as the pooled ones are.")
        if not all(map(isnan, marker.heterogeneity.values())) and not messages.describe_heterogeneity(marker):
            yield Block("text", "No difference between the groups is beyond chance, though small groups can hide one.")


def generate_input_summary(marker: MarkerResult, study: Study) -> Iterator[Block]:
    yield Block("heading", "What was read")
    if study.published_rows:
        yield Block("text", messages.describe_published_input(marker, study))
        yield Block("table", tables.tabulate_published_rows(marker, study))
    else:
        yield Block("text", messages.describe_input(marker, study))
        yield Block("table", tables.tabulate_scores(marker))


def _format_block(block: Block) -> str:
    if block.kind == "table":
        return f"\n{tables.align_cells(block.content)}\n"
    return f"\n{block.content}:" if block.kind == "heading" else block.content


def format_study(result: StudyResult) -> str:
    """Return the text that ``infocut threshold`` prints, for a ``result`` of `analyze_study`."""
    parts = [list(generate_comparison(result))] if result.comparisons else []
    for marker in result.markers:
        parts.append(
            [*generate_answer(marker), *generate_details(marker), *generate_input_summary(marker, result.study)]
        )
    texts = ["\n".join(map(_format_block, blocks)).replace("\n\n\n", "\n\n").strip("\n") for blocks in parts]
    return f"\n\n{'-' * 72}\n\n".join(texts)
