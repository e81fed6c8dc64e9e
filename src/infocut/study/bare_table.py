"""A bare 2x2 table: from its counts, or from the rates that a paper printed."""

from decimal import Decimal
from typing import Any

from ..maths.decision import Decision
from ..maths.intervals import count_estimates
from ..maths.measures import ALL_MEASURES, GAIN_NAME, create_gain_measure
from ..maths.table import Table
from ..maths.validation import resolve_prevalence
from .marker import create_prevalence_error
from .options import get_threshold_probability
from .output import decisions, messages, tables
from .output.serialization import serialize_decision, serialize_estimates
from .readers.published import infer_count

OUTCOMES = ("true positives", "false positives", "false negatives", "true negatives")


def read_rate(rate: Decimal, size: int, name: str, group: str) -> tuple[int, str]:
    """Return the count that a published rate stands for, and that reading in words."""
    count, fitting = infer_count(rate, size, name, group)
    others = f" (any count from {fitting[0]:,} to {fitting[-1]:,} would be printed so)" if len(fitting) > 1 else ""
    return count, f"A {name} of {rate} is taken to mean {count:,} of {size:,} {group}{others}."


class BareTable:
    def __init__(
        self,
        counts: dict[str, int],
        prevalence: float | str | None,
        cost_ratio: float | None,
        seed: int,
        readings: list[str],
    ) -> None:
        self.counts, self.readings, observed = counts, readings, Table.from_counts(**counts)
        if prevalence is None:
            raise create_prevalence_error(counts["tp"] + counts["fn"], sum(counts.values()))
        resolved = resolve_prevalence(prevalence, observed.prevalence)
        probability = get_threshold_probability(cost_ratio) if cost_ratio else None
        extra = {GAIN_NAME: create_gain_measure(probability, resolved)} if probability else {}
        self.estimates = count_estimates(**counts, prevalence=resolved, rng=seed, extra=extra)  # type: ignore[arg-type]
        self.table, self.decision = observed.at(resolved.value), None
        if probability:
            self.decision = Decision.from_gain(None, self.estimates[GAIN_NAME], probability, resolved)

    def serialize(self) -> dict[str, Any]:
        return self.counts | {
            "prevalence": self.table.prevalence,
            "decision": serialize_decision(self.decision),
            "estimates": serialize_estimates(self.estimates),
        }

    def format_text(self, unit: str) -> str:
        cells = ", ".join(f"{count:,} {name}" for name, count in zip(OUTCOMES, self.counts.values(), strict=True))
        readings = [*self.readings, f"So there are {cells}."] if self.readings else []
        setting = f"At prevalence {self.table.prevalence:.3g}:"
        if self.decision:
            gain = decisions.describe_gain(self.decision, self.table)
            lines = [decisions.describe_decision(self.decision), setting, gain, *readings]
        else:
            useful_range = decisions.describe_useful_range(self.estimates)
            lines = [*readings, setting, messages.describe_frequencies(self.table), useful_range]
        measures = tables.tabulate_measures(self.estimates, [measure.name for measure in ALL_MEASURES], unit)
        return "\n".join([*lines, *messages.list_table_cautions(**self.counts), "", tables.align_cells(measures)])
