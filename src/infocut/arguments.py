"""The command line's grammar. It imports nothing heavy, so that --help is instant."""

from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from math import isfinite
from pathlib import Path
from typing import Any
lazy from importlib.metadata import version

from .errors import InputError
from .study.options import CHOICES, Options

CELLS = {"tp": "true positives", "fp": "false positives", "fn": "false negatives", "tn": "true negatives"}
PUBLISHED = ("sensitivity", "specificity", "cases", "noncases")
MIN_ZONE_RATE = 0.5  # a rate that rules out or in is far higher, so a lower number may be meant as a score


def _parse_number(text: str, excluded: str = "unit or % sign") -> float:
    try:
        value = float(text)
    except ValueError:
        value = float("nan")
    if not isfinite(value):
        raise ArgumentTypeError(f"{text!r} is not a plain number: write it with a decimal point, and no {excluded}")
    return value


def _parse_decimal_proportion(text: str) -> Decimal:
    """A proportion or a percentage in decimal arithmetic, so that 99.9% is exactly 0.999 and keeps its precision."""
    _parse_number(text.removesuffix("%"), "unit but %")
    return Decimal(text.removesuffix("%")).scaleb(-2 if text.endswith("%") else 0)


def _parse_proportion(text: str) -> float:
    return float(_parse_decimal_proportion(text))


def _parse_prevalence(text: str) -> float | str:
    return "sample" if text.casefold() == "sample" else _parse_proportion(text)


def parse_level(text: str) -> float | str:
    """A level with a % sign stays text, since only the column shows what it stands for."""
    level = _parse_number(text.strip().removesuffix("%"), "unit but %")
    return text.strip() if "%" in text else level


def _parse_interval_width(text: str) -> tuple[str, float]:
    name, separator, width = text.partition("=")
    if not separator:
        raise ArgumentTypeError(f"{text!r} names no measure: write it as in auc=0.1 or sensitivity=0.2")
    return name.strip().casefold(), _parse_proportion(width.strip())


def _parse_sign(text: str) -> str:
    return text.strip().replace("≥", ">=").replace("≤", "<=")


def _parse_seed(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


class _StoreOnce(Action):
    """Store an option's value, and reject a second, different one."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, option: str | None = None) -> None:
        previous = vars(namespace).setdefault("stored_values", {}).setdefault(self.dest, value)
        if previous != value:
            raise InputError(f"{option} is given twice, as {previous} and as {value}. Give one value for each run.")
        setattr(namespace, self.dest, value)


def _parse_zone_rate(text: str | None, keyword: str, rate: str) -> float | None:
    if text is None:
        return None
    try:
        value = _parse_proportion(text)
    except ArgumentTypeError as error:
        raise InputError(f"`{keyword}`: {error}.") from None
    if not text.endswith("%") and not MIN_ZONE_RATE < value <= 1:
        percentage = Decimal(text) * (100 if value <= 1 else 1)
        hint = f" Give `{keyword} {percentage.normalize():f}%` if you do mean that {rate}." if 0 < value <= 100 else ""
        raise InputError(f"`{keyword}` takes a {rate} such as 0.95, and {text} looks like a score.{hint}")
    return value


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        print("infocut", version("infocut"))
        parser.exit()


def _add_seed_option(add: Any) -> None:
    add("--seed", type=_parse_seed, default=Options.seed, help="seed of the random draws (default: %(default)s)")


def _add_class_size_options(add: Any) -> None:
    add("--cases", "--n-cases", type=int, metavar="N", help="the number of cases")
    add("--noncases", "--non-cases", "--n-noncases", type=int, metavar="N", help="the number of non-cases")


def _add_plan_options(command: ArgumentParser) -> None:
    add = partial(command.add_argument, type=_parse_proportion)
    add("--auc", required=True, metavar="A", help="the AUC that you expect")
    add("--prevalence", required=True, metavar="P", help="share of cases where the test will be used")
    add("--min-efficiency", metavar="E", help="a target: the chosen threshold keeps this share of the information")
    add(
        "--interval-width",
        type=_parse_interval_width,
        metavar="MEASURE=W",
        help="or: the full width of the 95%% interval of auc, sensitivity or specificity",
    )
    add("--case-fraction", metavar="F", help="share of cases in the study (default: the prevalence)")
    _add_seed_option(command.add_argument)


def _add_common_options(add: Any) -> None:
    add(
        "--prevalence",
        type=_parse_prevalence,
        metavar="P|sample",
        help="share of cases where the test will be used (needed)",
    )
    add(
        "--threshold-probability",
        type=_parse_proportion,
        metavar="T",
        help="the risk at which treatment is just worth it: gives a verdict on whether to use the test",
    )
    add("--cost-ratio", type=_parse_number, metavar="R", help="the same, as: a missed case is as bad as R false alarms")
    add("--unit", choices=CHOICES["unit"], default=Options.unit, help="of the information shown; JSON stays in nats")
    _add_seed_option(add)


def _add_data_options(command: ArgumentParser) -> None:
    command.add_argument(
        "file", type=Path, metavar="FILE", help="a CSV or TSV file, a workbook, or an SPSS, Stata or SAS file"
    )
    data = command.add_argument_group("the data")
    add = data.add_argument
    add("--score", action="append", required=True, metavar="COL", help="column of scores; repeat to compare markers")
    add("--status", metavar="COL", help="column of true states (needed, except for a published table)")
    add_exclusive = data.add_mutually_exclusive_group().add_argument
    add_exclusive("--case", metavar="LABEL", help="the label of a case (not needed for 0/1, true/false or yes/no)")
    add_exclusive(
        "--case-above", type=parse_level, metavar="LEVEL", help="the status is measured, and a case lies above this"
    )
    add("--lower-is-case", action="append", nargs="?", const="", metavar="COL", help="lower scores point to a case")
    add(
        "--order",
        action="append",
        metavar="[COL=]A,B,C",
        help="the score is these categories, lowest first (write --order=-,+,++ if one starts with a minus)",
    )
    add("--count", metavar="COL", help="column that says how many subjects each row stands for")
    add("--sheet", metavar="NAME", help="sheet of a workbook (default: the one that has the columns)")
    add("--decimal", choices=CHOICES["decimal"], help="the decimal mark, where the file leaves it ambiguous")
    add("--missing", action="append", metavar="[COL=]CODE", help="a code for a blank, or 'none' if every value is real")
    add("--hidden-rows", choices=CHOICES["hidden_rows"], help="what to do with a workbook's hidden or filtered rows")
    add("--rows", action="append", metavar="KIND=use|skip", help="the same for other rows that a message asks about")
    add("--cluster", metavar="COL|none", help="column that names each row's field or patient, if rows share them")
    add("--by", metavar="COL", help="also show the rule in each subgroup of this column")
    add(
        "--cluster-scope",
        choices=CHOICES["cluster_scope"],
        help="group: the clusters' numbers restart in each subgroup",
    )
    add("--letter-case", choices=CHOICES["letter_case"], help="keep: AA and Aa are different clusters or subgroups")
    add("--label", action="append", metavar="[COL=]TEXT", help="a marker's name and unit, for the text and figures")
    add = command.add_argument_group("or a published table, whose --score column holds its thresholds").add_argument
    add("--sensitivity", metavar="COL", help="column of sensitivities")
    add("--specificity", metavar="COL", help="column of specificities")
    _add_class_size_options(add)
    add(
        "--rule",
        type=_parse_sign,
        choices=CHOICES["rule"],
        metavar="SIGN",
        help="positive if score SIGN threshold: '>='",
    )
    add = command.add_argument_group("the analysis").add_argument
    _add_common_options(add)
    add("--criterion", choices=CHOICES["criterion"], help="default: information, or cost if given")
    add(
        "--min-sensitivity",
        type=_parse_proportion,
        metavar="P",
        help="consider only thresholds at least this sensitive",
    )
    add(
        "--min-specificity", type=_parse_proportion, metavar="P", help="consider only thresholds at least this specific"
    )
    add("--threshold", action="append", metavar="[COL=]T", help="evaluate a fixed rule: 10, or '>=10', '<10' and so on")
    add("--threshold-step", action="append", metavar="[COL=]STEP", help="choose among the multiples of STEP")
    add("--zone-thresholds", action="append", metavar="[COL=]A,B", help="evaluate fixed zones, as in '>=10,>=20'")
    add("--zones", action="store_true", help="also give the most informative three levels")
    add("--rule-out", metavar="SENSITIVITY", help="with --rule-in: zones from this pair of thresholds")
    add("--rule-in", metavar="SPECIFICITY", help="with --rule-out")
    add(
        "--partial-auc",
        type=_parse_proportion,
        metavar="P",
        help=f"least specificity of its range (default: {Options.partial_auc})",
    )
    add("--resamples", type=int, metavar="N", help=f"bootstrap resamples (default: {Options.resamples})")


def create_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="infocut", description="Choose a diagnostic threshold, or reproduce the papers behind it."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, purpose: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        subparser.register("action", None, _StoreOnce)
        return subparser

    threshold = add_command("threshold", "print the best threshold for your data")
    _add_data_options(threshold)

    report = add_command("report", "write a report on your data as one HTML file")
    _add_data_options(report)
    add = report.add_argument_group("the output").add_argument
    add("-o", "--output", type=Path, default=Path("report.html"), metavar="FILE.html", help="default: %(default)s")
    add("--notebook", type=Path, metavar="FILE.ipynb", help="also write the analysis as a notebook to edit")
    add("--figures", type=Path, metavar="DIR", help="also write each panel as PDF, SVG and PNG")
    add("--table", type=Path, metavar="FILE.csv", help="also write the measures at every threshold")
    add("--binormal", action="store_true", help="add a smooth fitted curve to the ROC and PROC plots")

    table = add_command("table", "print the measures of a 2x2 table, with intervals")
    add = table.add_argument_group("either its counts").add_argument
    for cell, meaning in CELLS.items():
        add(f"--{cell}", type=int, metavar="N", help=meaning)
    add = table.add_argument_group("or what was published").add_argument
    add("--sensitivity", type=_parse_decimal_proportion, metavar="P", help="as printed, such as 0.85 or 85.0%%")
    add("--specificity", type=_parse_decimal_proportion, metavar="P", help="as printed")
    _add_class_size_options(add)
    _add_common_options(table.add_argument)
    table.add_argument("--plot", type=Path, metavar="FILE", help="write its leaf plot as PNG, PDF or SVG")
    sample_size = add_command("sample-size", "plan how many subjects a study needs")
    _add_plan_options(sample_size)
    for subparser in threshold, table, sample_size:
        subparser.add_argument("--json", action="store_true", help="print JSON")

    reproduce, html = (
        add_command("reproduce", "run the notebooks that are out of date"),
        add_command("html", "run the notebooks that are out of date, and build the site from them"),
    )
    for subparser in reproduce, html:
        subparser.add_argument(
            "dir", type=Path, nargs="?", default=Path(), metavar="DIR", help="default: the working directory"
        )
        subparser.add_argument("--force", action="store_true", help="also run those that are up to date")
        subparser.add_argument("--jobs", type=int, metavar="N", help="kernels at a time (default: one for each core)")
    reproduce.add_argument("--only", action="append", metavar="NAME", help="just this source, run or scenario")
    return parser


def parse_arguments(arguments: Sequence[str]) -> Namespace:
    """Parse a command line. argparse takes "-inf" for an option, and a leading space makes it a value."""
    args = create_parser().parse_args([f" {argument}" if argument == "-inf" else argument for argument in arguments])
    if "rule_out" in args:
        args.rule_out = _parse_zone_rate(args.rule_out, "rule_out", "sensitivity")
        args.rule_in = _parse_zone_rate(args.rule_in, "rule_in", "specificity")
    return args
