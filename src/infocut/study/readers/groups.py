"""Parse the columns that put rows into subgroups and clusters."""

import re
from collections import Counter

import numpy as np

from ...errors import InputError, format_option
from ..options import ReadOptions
from ..text import BLANK_NOTATION, is_blank, normalize_label
from .columns import Column
from .labels import MAX_SPELLINGS, get_label_key

MAX_GROUPS = 50
GENOTYPE = r"(([a-z]\d*)/?\2 ?)+|[a-z]{2,}\d+"  # such as Aa, R1r1 and lr34, in which letter case has a meaning
UNKNOWN_CLUSTER = r"(?i)[-?]+$|unknown$|missing$"


def _factorize_labels(
    column: Column, letter_case: str | None, max_cells: float = np.inf
) -> tuple[list[str], np.ndarray]:
    """Return the first spelling of each label, and each row's index among them."""
    cells, indices = column.text.factorize()
    if letter_case == "keep" or len(cells) > max_cells:
        return cells, indices
    labels, label_indices = dict[str, tuple[int, str]](), []
    for key, cell in zip(map(get_label_key, cells), cells, strict=True):
        index, first = labels.setdefault(key, (len(labels), cell))
        label_indices.append(index)
        if first == cell or letter_case or first.lower() != cell.lower():
            continue
        if re.fullmatch(GENOTYPE, key) or not {first, cell} <= {key, key.upper(), key.title(), key.capitalize()}:
            raise InputError(
                f"{column.name!r} holds {first!r} and {cell!r}. Give `letter_case keep` if they are different, "
                "or `letter_case ignore` if they are the same."
            )
    return [cell for _, cell in labels.values()], np.array(label_indices, int)[indices]


def parse_groups(column: Column, options: ReadOptions) -> tuple[dict[str, int], np.ndarray]:
    """Return each subgroup's index by its name, in natural order, and each row's index."""
    codes, indices = _factorize_labels(column, options.letter_case, MAX_SPELLINGS)
    if len(codes) > MAX_GROUPS:
        raise InputError(
            f"{column.name!r} has {len(codes):,} different values, past the limit of {MAX_GROUPS} subgroups."
        )
    counts = Counter(labels := [column.value_labels.get(code, code) or "(blank)" for code in codes])
    names = [f"{label} ({code})" if counts[label] > 1 else label for code, label in zip(codes, labels, strict=True)]
    in_order = sorted(names, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), normalize_label(name)))
    return {name: names.index(name) for name in in_order}, indices


def parse_clusters(
    column: Column, group_indices: np.ndarray | None, are_all_real: bool, options: ReadOptions
) -> np.ndarray:
    """Return each row's cluster index. With ``are_all_real``, NA and the like are names."""
    names, indices = _factorize_labels(column, options.letter_case)
    is_unknown = [is_blank(name) or re.match(UNKNOWN_CLUSTER, column.value_labels.get(name, name)) for name in names]
    is_missing = column.text.is_empty if are_all_real else np.array(list(map(bool, is_unknown)))[indices]
    if is_missing.any():
        hint = f" Give {format_option('missing', f'{column.name}=none')} if that is a name."
        raise InputError(
            f"The cluster {column.describe_cell(is_missing)} is blank. Say which cluster the row is in, or give it "
            f"its own.{hint if column.text[is_missing.argmax()] else ''}"
        )
    if group_indices is None:
        return indices
    pairs, nested_indices = np.unique(indices.astype(np.int64) * MAX_GROUPS + group_indices, return_inverse=True)
    if not options.cluster_scope and np.mean(np.bincount(pairs // MAX_GROUPS) > 1) > 1 / 2:
        raise InputError(
            f"Most values of {column.name!r} occur in several groups of {options.by!r}. Give `cluster_scope group` "
            "if the numbering restarts in each group, or `cluster_scope study` if they are the same clusters."
        )
    return nested_indices if options.cluster_scope == "group" else indices


def check_independent(identifiers: Column) -> None:
    """Reject a column of subjects' identifiers in which one repeats."""
    column = identifiers.select(~identifiers.text.match(BLANK_NOTATION))
    names, indices = column.text.factorize()
    if len(names) < len(indices):
        first, second = column.row_numbers[indices == np.bincount(indices).argmax()][:2]
        raise InputError(
            f"Rows {first} and {second} have the same {column.name!r}, so they may not be independent, and the "
            f"intervals would be too short. Give {format_option('cluster', column.name)} to allow for that, or "
            "`cluster none` if they are independent."
        )
