"""Execute one notebook with papermill in a new kernel, and remove whatever differs between identical runs."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import papermill
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, from_dict
lazy from matplotlib import get_cachedir

from ...errors import RunError
from .. import inputs
from ..lessons.sources import replace_parameter_values
from .kernels import KernelGroup, create_scratch_directory

CELL_TIMEOUT_SECONDS = 1800
MAX_QUOTED_CHARACTERS = 60  # of a failed cell's first line
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def execute_notebook(
    name: str,
    notebook: NotebookNode,
    cwd: Path,
    parameters: dict[str, Any],
    environment: dict[str, str],
    kernels: KernelGroup | None = None,
    on_cell: Callable[[str], None] | None = None,
) -> tuple[NotebookNode, inputs.Fingerprints]:
    """Return the executed notebook and the fingerprints of its inputs. Several threads may call this at once.

    ``environment`` maps variables to the directories that the notebook writes to. ``on_cell`` receives the location
    of each code cell as it starts. Raises `RunError` if a cell raises, exits, times out or kills the kernel.
    """
    kernels, location = kernels or KernelGroup(), f"notebook {name}, at its start"
    is_parameters_cell = ["parameters" in cell.metadata.get("tags", []) for cell in notebook.cells]
    injected_index = is_parameters_cell.index(True) + 1 if parameters else len(notebook.cells)

    def update_location(cell: NotebookNode, cell_index: int) -> None:
        nonlocal location
        if cell.cell_type == "code":
            cell_number = cell_index + (cell_index < injected_index)
            first_line = cell.source.partition("\n")[0][:MAX_QUOTED_CHARACTERS]
            location = f"notebook {name}, at cell {cell_number} ({first_line!r}), with parameters {parameters}"
            if on_cell:
                on_cell(location)

    def check_cell(cell: NotebookNode, cell_index: int, execute_reply: dict[str, Any]) -> None:
        """Raise on any error. papermill would take `sys.exit()` for a success, and return a half-run notebook."""
        for message in execute_reply["content"], *cell.outputs:  # under %%capture, only an output has the error
            if "ename" in message:
                raise RunError(f"Failed in {location}:\n{message['ename']}: {message['evalue'] or '(no message)'}")

    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # a failure is reported once, as a RunError
    notebook.metadata = from_dict(METADATA)
    with create_scratch_directory(kernels.scratch_prefix) as scratch_directory:
        log_path = scratch_directory / "inputs"
        log_arguments = str(log_path), str(scratch_directory), get_cachedir(), *environment.values()
        startup_code = f"__import__({inputs.__name__!r}, fromlist='start_logging').start_logging(*{log_arguments!r})"
        try:
            executed = papermill.execute_notebook(
                notebook,
                None,
                parameters,
                progress_bar=False,
                execution_timeout=CELL_TIMEOUT_SECONDS,
                kernel_manager_class=kernels.create_manager_class(scratch_directory, cwd, environment, startup_code),
                shutdown_kernel="immediate",
                on_cell_start=update_location,
                on_cell_executed=check_cell,
            )
        except RunError:
            raise
        except CellTimeoutError:
            raise RunError(f"Failed in {location}:\nThe cell timed out after {CELL_TIMEOUT_SECONDS} s.") from None
        except DeadKernelError, RuntimeError:
            raise RunError(f"Failed in {location}:\nThe kernel died (killed, or out of memory).") from None
        return _normalise_notebook(executed, parameters), inputs.read_log(log_path)


def _normalise_notebook(notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """Remove times, versions and random ids, so that the same run gives the same bytes.

    papermill's injected cell would override a reader's edits to the parameters cell, so its values move there.
    """
    notebook.metadata = from_dict(METADATA)
    notebook.cells = [cell for cell in notebook.cells if "injected-parameters" not in cell.metadata.get("tags", [])]
    for index, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id, cell.metadata = f"cell-{index}", from_dict({"tags": tags} if tags else {})
        if {"hide-input", "remove-input"} & set(tags):  # as the site does, JupyterLab folds this code
            cell.metadata.jupyter = {"source_hidden": True}
        if "parameters" in tags:
            cell.source = replace_parameter_values(cell.source, parameters)
    for count, cell in enumerate((cell for cell in notebook.cells if cell.cell_type == "code"), 1):
        # nbclient's coalesce_streams would also move printed text ahead of a figure that precedes it.
        merged: list[NotebookNode] = []
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = count
            if output.output_type == "stream" and merged and merged[-1].get("name") == output.name:
                merged[-1].text += output.text
            else:
                merged.append(output)
        cell.execution_count, cell.outputs = count, merged
    return notebook
