"""Turn the columns of any reader into a study: scores, states, counts, clusters and groups."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..data import Scores, Study
from ..options import ReadOptions
from ..text import PLAIN_NUMBER
from .columns import is_identifier
from .formats.dispatch import read_sheet
from .groups import check_independent, parse_clusters, parse_groups
from .labels import parse_categories, parse_states, resolve_value_labels, split_measured_status
from .missing_codes import DeclaredCodes, check_undeclared_codes
from .parsing import DECIMAL_MARKS, parse_numbers, parse_with_mark
from .rows import select_subjects
lazy from .published import load_published_table

MAX_IDENTIFIERS = 100_000  # repeats that matter in a longer file occur among its first rows too


def _expand(values: np.ndarray, mask: np.ndarray, fill: float = np.nan) -> np.ndarray:
    """Return a column of all rows, from the ``values`` of the rows in ``mask``."""
    expanded = np.full(len(mask), fill)
    expanded[mask] = values
    return expanded


class _Validator:
    """The subjects' rows of the requested columns. A row with no status, or no score, is dropped whatever it holds."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        measured_names = [options.status, *options.score]
        other_names = [options.count_column, *dict.fromkeys([options.cluster_column, options.by])]
        names = measured_names + [name for name in other_names if name]
        self.options, self.codes = options, DeclaredCodes(options.missing, names, measured_names)
        sheet = select_subjects(read_sheet(path, names, options), len(names), options)
        if not len(sheet.row_numbers):
            raise InputError(f"{path.name} has a header but no rows of data under it.")
        self.columns, self.identifiers = dict(zip(names, sheet.columns, strict=False)), sheet.columns[len(names) :]
        for name, column in self.columns.items():
            if column.value_labels and name in measured_names:
                column = resolve_value_labels(column, options.order.get(name), self.codes.by_column[name])
            self.columns[name] = self.codes.clear_cells(column, name == options.status and options.case_above is None)
        self.remarks = [*sheet.remarks, *self.codes.describe_matches()]
        self.decimal_mark = DECIMAL_MARKS[options.decimal] if options.decimal else sheet.decimal_mark
        self.has_status = ~self.columns[options.status].text.is_empty
        self.has_score = ~np.all([self.columns[name].text.is_empty for name in options.score], axis=0)

    def _parse_numbers(self, name: str, mask: np.ndarray) -> Scores:
        return parse_numbers(self.columns[name].select(mask), self.decimal_mark, bool(self.options.decimal))

    def parse_scores(
        self, name: str, mask: np.ndarray, is_case: np.ndarray | None, weights: np.ndarray | None
    ) -> Scores:
        """Parse the rows in ``mask``. The others are NaN."""
        column, options = self.columns[name].select(mask), self.options
        if name in options.order:
            scores = parse_categories(column, options.order[name])
        else:
            labels = {float(code): text for code, text in column.value_labels.items() if re.match(PLAIN_NUMBER, code)}
            scores = replace(self._parse_numbers(name, mask), code_labels=labels)
            self.codes.check_scope(name, scores.values)
            if "none" not in self.codes.by_column[name]:
                prefix = f"{name}=" if options.score[1:] or options.case_above is not None or labels else ""
                states, counts = (None if values is None else values[mask] for values in (is_case, weights))
                check_undeclared_codes(column, scores, states, counts, prefix)
        return replace(scores, values=_expand(scores.values, mask))

    def guess_counts(self, name: str) -> np.ndarray:
        """Return the counts that parse, and NaN for the others."""
        return parse_with_mark(self.columns[name].text, self.decimal_mark, allow_grouping=True)

    def parse_counts(self, name: str, mask: np.ndarray) -> np.ndarray:
        """Parse the rows in ``mask``. The count of a dropped row is only reported, so it need not be valid."""
        column, counts = self.columns[name], self.guess_counts(name)
        counts[mask] = self._parse_numbers(name, mask).values
        is_valid = (counts >= 0) & (counts == np.floor(counts)) & ~column.text.match("(?i)[%<>≤≥]|inf")
        for index in np.flatnonzero(mask & ~is_valid)[:1]:
            raise InputError(
                f"The count in row {column.row_numbers[index]} of {name!r} is {column.text[index] or 'blank'}: "
                "it must be a whole number of subjects, 0 or more."
            )
        return counts

    def parse_structure(self, mask: np.ndarray) -> tuple[np.ndarray | None, dict[str, np.ndarray]]:
        """Return each row's cluster, and a row mask for each subgroup, for the rows in ``mask``."""
        options, groups, group_indices = self.options, {}, None
        if options.by:
            indices_by_name, group_indices = parse_groups(self.columns[options.by].select(mask), options)
            row_groups = _expand(group_indices, mask, -1)
            groups = {name: row_groups == index for name, index in indices_by_name.items()}
        if name := options.cluster_column:
            are_all_real = "none" in self.codes.by_column[name]
            clusters = parse_clusters(self.columns[name].select(mask), group_indices, are_all_real, options)
            return _expand(clusters, mask, -1), groups
        by_columns = [self.columns[options.by]] if options.by and is_identifier(options.by) else []
        for column in [] if options.cluster else self.identifiers + by_columns:
            check_independent(column.select(mask & (np.arange(len(mask)) < MAX_IDENTIFIERS)))
        return None, groups


def load_study(path: Path, options: ReadOptions) -> Study:
    """Read and validate a file."""
    if options.is_published:
        return load_published_table(path, options)
    validator, status, count_name = _Validator(path, options), options.status, options.count_column
    has_status, has_score = validator.has_status, validator.has_score
    if not has_score.any() or not has_status.any():
        raise InputError(f"The column {status if has_score.any() else options.score[0]!r} is blank in every row.")
    if not has_status[has_score].any():
        raise InputError(
            f"No row has both {options.score[0]!r} and {status!r}. If a subject has a row for each visit or form, "
            "join them into one row, or copy the status into every row of that subject."
        )
    # Counts are validated last, for the used rows. Until then, an invalid one weighs as one subject.
    weights = np.nan_to_num(validator.guess_counts(count_name), nan=1, posinf=1) if count_name else None
    if options.case_above is None:
        states, case_rule = parse_states(validator.columns[status].select(has_score), options.case)
        is_case = _expand(states, has_score)
    else:
        measurements = validator.parse_scores(status, has_score, None, weights)
        is_case, case_rule = split_measured_status(status, measurements, options.case_above)
    markers = {name: validator.parse_scores(name, ~np.isnan(is_case), is_case, weights) for name in options.score}
    is_used = ~np.all([np.isnan(scores.values) for scores in markers.values()], axis=0)
    weights = validator.parse_counts(count_name, is_used) if count_name else None
    clusters, groups = validator.parse_structure(is_used)
    blank_status = ~has_status | (has_score & np.isnan(is_case))
    return Study(markers, is_case, weights, clusters, groups, blank_status, case_rule, validator.remarks)
