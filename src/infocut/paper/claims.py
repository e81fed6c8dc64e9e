"""Compare the papers' claims with the values that we compute."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from ..errors import InputError, suggest
from . import yaml_files
from .claim_checks import MEASURE_NAMES, ClaimChecks
from .formatting import format_table, plain, say, show_folded, tabulate
from .project import project_root
from .scenarios import load_scenario
from .yaml_files import Entry

TABLE_HEADER = ["Claim", "Paper", "Ours"]
NUMBER = r"-?\d+(?:\.(\d+))?"


class Claim(Entry):
    claim: str
    measure: str
    at: float | None = None
    published: dict[str, str]
    inferred: list[str] = Field(default_factory=list)
    assumed: list[str] = Field(default_factory=list)


def load_claims(root: Path, scenarios: Collection[str] | None = None) -> dict[str, dict[str, list[Claim]]]:
    """Load the claims by paper and section, which may name only the given scenarios."""
    path = root / "params" / "claims.yaml"
    papers = yaml_files.read_yaml(path, dict[Literal["binormal", "information"], dict[str, list[Claim]]])
    for paper, sections in papers.items():
        for section, claims in sections.items():
            for number, claim in enumerate(claims):
                for key, names, known in [
                    ("measure", [claim.measure], MEASURE_NAMES),
                    ("published", claim.published, claim.published if scenarios is None else scenarios),
                    ("inferred", claim.inferred, claim.published),
                    ("assumed", claim.assumed, claim.published),
                ]:
                    if unknown := sorted(set(names) - set(known)):
                        location = f"{path}: {paper}.{section}.{number}.{key}"
                        raise InputError(f"{location}: unknown name {unknown[0]!r}.{suggest(unknown[0], known)}")
    return papers


def _compare_value(published: str, computed: Any) -> tuple[str, bool]:
    """Return ``computed`` as text, and whether it agrees: to the printed precision, within a range, or as a word."""
    if isinstance(computed, bool | str):
        word = computed if isinstance(computed, str) else "yes" if computed else "no"
        return word, word == published
    if number := re.fullmatch(NUMBER, published):
        decimals = len(number[1] or "")
        text = f"{computed:.{decimals + 3}f}" if decimals else f"{computed:.6g}"
        return text, bool(abs(computed - float(published)) <= 0.5 * 10**-decimals)
    low, high = map(float, published.split(" to "))
    return f"{computed:.4g}", bool(low <= computed <= high)


class Verdict(NamedTuple):
    section: str
    claim: str
    model: str
    published: str
    computed: str
    verdict: str  # "reproduced", "inferred", "assumed" or "differs"
    test: str


def verdicts(paper: str, section: str | None = None, scenario: str | None = None) -> list[Verdict]:
    """Compare published claims with their computed values.

    Parameters
    ----------
    paper : {"binormal", "information"}
    section, scenario : str, optional
        Select only these claims, by their keys in params/claims.yaml.

    Returns
    -------
    list of Verdict
        One for each claim and model.
    """
    rows = []
    for part, claims in load_claims(project_root()).get(paper, {}).items():
        for claim in claims if section in (None, part) else []:
            for name, published in claim.published.items():
                if scenario not in (None, name):
                    continue
                source = load_scenario(name)
                measure = ClaimChecks(source, claim.at, list(claim.published)).get_check(claim.measure)
                (text, agrees), test = _compare_value(published, measure()), measure.__doc__ or ""
                basis = "inferred" if name in claim.inferred else "assumed" if name in claim.assumed else "reproduced"
                rows.append(
                    Verdict(part, claim.claim, source.title, published, text, basis if agrees else "differs", test)
                )
    return rows


def _list_table_rows(rows: list[Verdict]) -> list[list[str]]:
    """Return one row for all the models that have the same result."""
    models_by_result: dict[Verdict, list[str]] = {}
    for row in rows:
        models_by_result.setdefault(row._replace(model=""), []).append(plain(row.model))
    lines = []
    for row, models in models_by_result.items():
        model_names = f" ({', '.join(models)})" if len({other.model for other in rows}) > 1 else ""
        claim = plain(row.claim).replace("I&#95;max", "I<sub>max</sub>").replace("s&#95;opt", "s<sub>opt</sub>")
        test = f" *We check {row.test[0].lower()}{row.test[1:]}*" if row.test else ""
        values = (
            plain(value).replace("-", "−") if value[0] == "-" else plain(value)
            for value in (row.published, row.computed)
        )
        lines.append(
            [f"**{row.verdict.capitalize()}.** {claim}{model_names}{'' if '?' in claim else '.'}{test}", *values]
        )
    return lines


def tabulate_verdicts(rows: list[Verdict]) -> None:
    """Show verdicts in a narrow table."""
    tabulate(TABLE_HEADER, _list_table_rows(rows))


def compare(paper: str, section: str | None = None, scenario: str | None = None) -> None:
    """Sum up the `verdicts` and show them folded, or say that nothing was published.

    Parameters
    ----------
    paper, section, scenario
        As for `verdicts`.
    """
    if not (rows := verdicts(paper, section, scenario)):
        return say("The paper prints nothing about this model here.")
    agreeing = sum(row.verdict != "differs" for row in rows)
    outcome = (
        "Our results agree" if agreeing == len(rows) else f"In {agreeing} of {len(rows)} checks, our results agree"
    )
    filled = sum(row.verdict in ("inferred", "assumed") for row in rows)
    caveat = f"For {filled} of the checks we had to infer or assume a detail that our copy of the paper lacks."
    say(f"{outcome} with the paper's claims, at its own settings.", caveat if filled else "")
    return show_folded("Show the checks", format_table(TABLE_HEADER, _list_table_rows(rows)))
