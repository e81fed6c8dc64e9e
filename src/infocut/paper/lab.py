"""Keep JupyterLab from rewriting an executed notebook that was only read. `make lab` installs the hook."""

from pathlib import Path
from typing import Any

import nbformat

from .build.publishing import hash_cells, read_build_metadata


def skip_unedited_save(model: dict[str, Any], path: str, contents_manager: Any, **_: Any) -> None:
    """A Jupyter ``pre_save_hook`` that saves the file's present content if no cell has changed.

    Opening a notebook adds the kernel's versions to its metadata, and autosave would write them to a tracked file.
    """
    file = Path(contents_manager.root_dir, path)
    if model["type"] == "notebook" and file.is_file() and read_build_metadata(file):
        stored = nbformat.read(file, nbformat.NO_CONVERT)
        if hash_cells(model["content"]) == hash_cells(stored):
            model["content"] = stored
