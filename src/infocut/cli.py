"""The `infocut` command. Each subcommand imports only what it needs, and returns the text to print."""

import io
import os
import re
import signal
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

lazy import nbformat

from .arguments import CELLS, PUBLISHED, parse_arguments, parse_level
from .errors import InputError, RunError, suggest
from .study.options import Options, resolve_cost_ratio
lazy from .maths.inference.sample_size import plan_sample_size
lazy from .outputs import create_output_directory, replace_files
lazy from .paper.build.runner import execute_notebook
lazy from .paper.build.update import update_outputs
lazy from .paper.build.workspace import Workspace, lock_project
lazy from .paper.project import EXECUTED, copy_project_template
lazy from .paper.site.book import build_site, check_book_extra
lazy from .progress import show_progress
lazy from .study.analysis import StepCallback, run_analysis
lazy from .study.bare_table import BareTable, read_rate
lazy from .study.output.plans import describe_plan
lazy from .study.output.serialization import format_json, serialize_study, write_thresholds
lazy from .study.output.text_output import format_study
lazy from .study.report.figures import render_leaf
lazy from .study.report.notebook import create_notebook
lazy from .study.report.page import Report
lazy from .study.results import StudyResult

IMAGE_FORMATS = ("png", "pdf", "svg")
PLAN_INPUTS = ("auc", "prevalence", "min_efficiency", "interval_width")


def _assign_to_markers(values: list[str] | None, scores: list[str], option: str) -> dict[str, str]:
    """Assign each "COL=VALUE" to its marker. With one marker the "COL=" may be left out."""
    assigned: dict[str, str] = {}
    for value in values or []:
        named = [score for score in scores if re.match(f"{re.escape(score)} *[=<>]", value, re.IGNORECASE)]
        if not named and (len(scores) > 1 or (option == "--lower-is-case" and value)):
            example = scores[0] + ("" if option == "--lower-is-case" else "=...")
            hint = suggest(value.partition("=")[0], scores)
            raise InputError(f"{option} must name one of the --score columns, as in {option} {example}{hint}")
        marker = max(named, key=len, default=scores[0])
        if marker in assigned:
            raise InputError(f"{option} is given twice for {marker!r}.")
        assigned[marker] = value[len(marker) :].lstrip().removeprefix("=") if named else value
    return assigned


def _resolve_steps(values: list[str], scores: list[str]) -> float | str | dict[str, float | str]:
    """Return one step for all the markers, or a step for each marker that is named."""
    try:
        if len(values) == 1 and "=" not in values[0]:
            return parse_level(values[0])
        assigned = _assign_to_markers(values, scores, "--threshold-step")
        return {name: parse_level(text) for name, text in assigned.items()}
    except ArgumentTypeError as error:
        raise InputError(f"`threshold_step`: {error}.") from None


def _resolve_options(args: Namespace) -> Options:
    keywords = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    lower = [f"{column}=" if column else "" for column in args.lower_is_case or []]
    keywords |= {
        "lower_is_case": list(_assign_to_markers(lower, args.score, "--lower-is-case")),
        "order": {
            name: text.split(",") for name, text in _assign_to_markers(args.order, args.score, "--order").items()
        },
        "threshold": _assign_to_markers(args.threshold, args.score, "--threshold"),
        "zone_thresholds": _assign_to_markers(args.zone_thresholds, args.score, "--zone-thresholds"),
        "label": _assign_to_markers(args.label, args.score, "--label"),
        "threshold_step": _resolve_steps(args.threshold_step or [], args.score),
        "threshold_probability": args.threshold_probability,
    }
    return Options.from_keywords(keywords)


def _run_threshold(args: Namespace) -> str:
    with show_progress() as on_step:
        result = run_analysis(args.file, _resolve_options(args), args.json, on_step)
        on_step("Writing the result")
        return format_json(serialize_study(result)) if args.json else format_study(result)


def _write_notebook(result: StudyResult, path: Path, directory: Path) -> None:
    """Write the executed notebook to ``path``, from where it will be moved to ``directory``."""
    executed = execute_notebook("of the report", create_notebook(result, directory), directory, {}, {})[0]
    for cell in (cell for cell in executed.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]  # it may name a directory
    nbformat.write(executed, path)


def _write_figures(report: Report, args: Namespace, stack: ExitStack, on_step: StepCallback) -> None:
    panels = {
        args.figures / f"{name}.{image_format}": (name, image_format)
        for name in report.panels
        for image_format in IMAGE_FORMATS
    }
    temporary_paths = stack.enter_context(replace_files(list(panels), protected=args.file))
    for number, (target, temporary_path) in enumerate(temporary_paths.items(), 1):
        on_step(f"Writing figure {number} of {len(panels)}")
        temporary_path.write_bytes(report.render_panel(*panels[target]))


def _run_report(args: Namespace) -> str:
    named = [(args.output, (".html", ".htm")), (args.notebook, (".ipynb",)), (args.table, (".csv",))]
    for target, suffixes in named:
        if target and target.suffix.lower() not in suffixes and target.resolve() != args.file.resolve():
            raise InputError(f"{target} should end in {suffixes[0]}, which is what will be written there.")
    targets = [target for target, _ in named if target]
    with ExitStack() as stack:
        if args.figures:
            stack.enter_context(create_output_directory(args.figures))
        temporary_paths = stack.enter_context(replace_files(targets, protected=args.file))
        on_step = stack.enter_context(show_progress())
        result = run_analysis(args.file, _resolve_options(args), False, on_step)
        report = Report(result)
        temporary_paths[args.output].write_text(report.render_page(on_step))
        if args.table:
            on_step("Writing the table")
            write_thresholds(result, temporary_paths[args.table])
        if args.notebook:
            on_step("Executing the notebook")
            _write_notebook(result, temporary_paths[args.notebook], args.notebook.parent.resolve())
        if args.figures:
            _write_figures(report, args, stack, on_step)
    return "Wrote " + ", ".join(str(path) for path in (*targets, args.figures) if path)


def _run_table(args: Namespace) -> str:
    provided, readings = {name for name in (*CELLS, *PUBLISHED) if getattr(args, name) is not None}, []
    if provided == set(PUBLISHED):
        args.tp, of_cases = read_rate(args.sensitivity, args.cases, "sensitivity", "cases")
        args.tn, of_noncases = read_rate(args.specificity, args.noncases, "specificity", "non-cases")
        args.fn, args.fp, readings = args.cases - args.tp, args.noncases - args.tn, [of_cases, of_noncases]
    elif provided != set(CELLS):
        alternatives = (", ".join(f"--{name}" for name in names) for names in (CELLS, PUBLISHED))
        raise InputError("Give either all of {}, or all of {}.".format(*alternatives))
    counts = {cell: getattr(args, cell) for cell in CELLS}
    cost_ratio = resolve_cost_ratio(args.cost_ratio, args.threshold_probability)
    bare_table = BareTable(counts, args.prevalence, cost_ratio, args.seed, readings)
    if args.plot:
        if (image_format := args.plot.suffix.lower()[1:]) not in IMAGE_FORMATS:
            raise InputError(f"--plot {args.plot} must end in .png, .pdf or .svg.")
        with replace_files([args.plot]) as temporary_paths:
            temporary_paths[args.plot].write_bytes(render_leaf(bare_table.table, bare_table.estimates, image_format))
    return format_json(bare_table.serialize()) if args.json else bare_table.format_text(args.unit)


def _run_sample_size(args: Namespace) -> str:
    inputs = {name: getattr(args, name) for name in PLAN_INPUTS}
    plan = plan_sample_size(**inputs, case_fraction=args.case_fraction, rng=args.seed)
    if args.json:
        return format_json(plan.summary() | {"model": "binormal, with equal variances"} | inputs)
    return describe_plan(plan, **inputs)


def _check_job_count(args: Namespace) -> None:
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {args.jobs}.")


def _update_project(workspace: Workspace, args: Namespace, only: Sequence[str] = ()) -> str:
    """Bring the project's sources and outputs up to date, and return a sentence that counts the runs."""
    for edited in copy_project_template(workspace.root):
        print(f"Keeping your edited {args.dir / edited.relative_to(workspace.root)}")
    executed_count, selected_count = update_outputs(workspace, only, args.jobs, args.force)
    executed = f"Executed {executed_count} {'notebook' if executed_count == 1 else 'notebooks'}"
    current_count = selected_count - executed_count
    return f"{executed}; {current_count} up to date." if current_count else f"{executed}."


def _run_reproduce(args: Namespace) -> str:
    _check_job_count(args)
    with lock_project(args.dir) as workspace:
        summary = _update_project(workspace, args, args.only or ())
    return f"{summary} Start reading at {args.dir / EXECUTED / 'overview.ipynb'}"


def _run_html(args: Namespace) -> str:
    _check_job_count(args)
    check_book_extra()
    if not (args.dir / "params").is_dir():
        raise InputError(f"{args.dir} is not a project: it has no params/. Run `infocut reproduce` there first.")
    with lock_project(args.dir) as workspace:
        summary = _update_project(workspace, args)
        front_page = build_site(workspace)
    return f"{summary} Wrote {args.dir / front_page.relative_to(workspace.root)}"


def _format_flags(message: str) -> str:
    """Write each `keyword value` in a message as the command line spells it."""
    keywords = "|".join(
        [*(field.name for field in fields(Options)), *PLAN_INPUTS, "case_fraction", "threshold_probability"]
    )

    def format_flag(match: re.Match[str]) -> str:
        flag, value = f"--{match[1].replace('_', '-')}", match[2]
        if value is None:
            return flag
        looks_like_flag = re.match("'?-", value) and not re.fullmatch(r"-[\d.]+", value)
        return f"{flag}{'=' if looks_like_flag else ' '}{value}"

    return re.sub(f"`({keywords})(?: ((?:'[^']*'|\"'\"|[^`'])*))?`", format_flag, message)


def _print_output(text: str) -> int:
    try:
        print(text, flush=True)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0 on success, 2 for bad input, 1 for a failed run and 130 if interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # redirected output on Windows lacks most letters
    arguments = sys.argv[1:] if argv is None else argv
    commands = {
        "threshold": _run_threshold,
        "report": _run_report,
        "table": _run_table,
        "sample-size": _run_sample_size,
        "reproduce": _run_reproduce,
        "html": _run_html,
    }
    for name in "SIGTERM", "SIGHUP":  # so that these too clean up, unless nohup says to carry on
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # the others reserve gigabytes of address space
    try:
        args = parse_arguments(arguments)
        return _print_output(commands[args.command](args))
    except (InputError, RunError, OSError) as error:
        is_about_params = arguments[0] in ("reproduce", "html")
        print(f"infocut: {error if is_about_params else _format_flags(str(error))}", file=sys.stderr)
        return 1 if isinstance(error, RunError) else 2
    except MemoryError:
        print("infocut: out of memory. Keep only the columns that you need, or use --count.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        print(f"infocut: interrupted. No output is half-written. {interrupt}".strip(), file=sys.stderr)
        return 130
