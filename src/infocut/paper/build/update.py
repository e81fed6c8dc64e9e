"""Execute the runs that are out of date, and publish their outputs only when all have succeeded."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from jupyter_core.utils import ensure_event_loop
lazy from joblib import cpu_count
lazy from tqdm import tqdm

from ...errors import InputError, suggest
from ..formatting import plain
from ..inputs import Fingerprints
from ..lessons.runs import Run, load_runs
from ..project import EXECUTED
from .cache import Cache
from .kernels import KernelGroup
from .publishing import list_files, publish_outputs, write_notebook
from .workspace import Workspace
lazy from .runner import execute_notebook


def update_outputs(
    workspace: Workspace, only: Sequence[str] = (), jobs: int | None = None, force: bool = False
) -> tuple[int, int]:
    """Bring a project up to date, or ``only`` some sources, runs or scenarios, with ``jobs`` kernels at a time.

    Returns the number of runs that were executed and the number that were selected.
    """
    root = workspace.root
    all_runs, cache = load_runs(root), Cache(root)
    selected = _select_runs(all_runs, only)
    stale = [run for run in selected if force or not cache.is_current(run)]
    (root / EXECUTED).mkdir(parents=True, exist_ok=True)
    inputs = _execute_runs(stale, workspace, jobs or cpu_count()) if stale else {}
    staged = {run.name: list_files(workspace.staging_directory / run.name, "**/*") for run in stale}
    for run in stale:
        cache.add_record(run, inputs[run.name], staged[run.name])
    cache.check_independence(stale)
    staged_files = [item for files in staged.values() for item in files.items()]
    publish_outputs(root, staged_files, {run.name for run in all_runs} - staged.keys(), cache.earlier_output_hashes)
    cache.save()
    (root / EXECUTED / "README.md").write_bytes(format_contents(all_runs).encode())
    return len(stale), len(selected)


def _select_runs(runs: list[Run], only: Sequence[str]) -> list[Run]:
    aliases = {run.name: {run.name, run.lesson.stem, run.parameters.get("scenario", run.name)} for run in runs}
    known = set().union(*aliases.values())
    requested = {Path(name).name.removesuffix(".py").removesuffix(".ipynb") for name in only} or known
    if unknown := requested - known:
        name = min(unknown)
        raise InputError(f"params/grid.yaml has no notebook or scenario {name!r}.{suggest(name, known)}")
    return [run for run in runs if requested & aliases[run.name]]


def format_contents(runs: list[Run]) -> str:
    """Return the README that GitHub shows under the listing of the executed notebooks."""
    lines = ["# The executed notebooks\n", "The pages in reading order, each with its sheets for other models.\n"]
    for lesson in dict.fromkeys(run.lesson for run in runs):
        sheets = [run for run in runs if run.lesson is lesson and not run.is_leading]
        links = ", ".join(f"[{plain(run.scenario_title)}]({run.name}.ipynb)" for run in sheets)
        lines.append(f"- {lesson.format_link()}" + (f" ({links})" if links else ""))
    return "\n".join(lines) + "\n"


def _execute_runs(runs: list[Run], workspace: Workspace, jobs: int) -> dict[str, Fingerprints]:
    """Stage each run's outputs and return its inputs. A failure or an interrupt kills the other runs' kernels."""
    kernels, locations = KernelGroup(workspace.scratch_prefix), dict[str, str]()

    def execute_run(run: Run) -> tuple[str, Fingerprints]:
        output_directory = workspace.staging_directory / run.name  # laid out like the project
        figures = output_directory / "figures"
        environment = {"INFOCUT_FIGURES": str(figures), "INFOCUT_NUMBERS": str(figures / "data")}
        set_location = partial(locations.__setitem__, run.name)
        with asyncio.Runner(loop_factory=ensure_event_loop):  # closes the loop that Jupyter uses in this thread
            notebook, inputs = execute_notebook(
                run.name, run.notebook, workspace.root / EXECUTED, run.parameters, environment, kernels, set_location
            )
        write_notebook(notebook, run.name, run.parameters, output_directory)
        del locations[run.name]
        return run.name, inputs

    executor = ThreadPoolExecutor(jobs)
    try:
        futures = [executor.submit(execute_run, run) for run in reversed(runs)]  # the later lessons are the slowest
        with tqdm(as_completed(futures), total=len(runs), unit="notebook", mininterval=1) as progress:
            return dict(future.result() for future in progress)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("".join(f"\nStopped in {location}." for location in list(locations.values()))) from None
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        kernels.kill_all()
        executor.shutdown()
