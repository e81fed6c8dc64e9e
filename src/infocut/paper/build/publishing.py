"""Move a build's outputs into the project, and keep any executed notebook that a reader has edited."""

import json
import os
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from ...errors import InputError
from ..inputs import hash_file, hash_json
from ..project import EXECUTED

FIGURE_PATTERN = "figures/**/[!.]*.*"
VIEW_METADATA = ("jupyter", "trusted", "collapsed", "scrolled")  # which JupyterLab sets as a cell is read


def list_files(root: Path, pattern: str) -> dict[str, Path]:
    """Return the files that match ``pattern``, by their POSIX path relative to ``root``."""
    return {file.relative_to(root).as_posix(): file for file in sorted(root.glob(pattern)) if file.is_file()}


def hash_cells(notebook: dict[str, Any]) -> str:
    """Return a fingerprint of what a reader can change on purpose: each cell's type, source, metadata and outputs."""
    contents = []
    for cell in nbformat.v4.to_notebook(notebook).cells:  # which joins any text that is split into lines
        metadata = {key: value for key, value in cell.metadata.items() if key not in VIEW_METADATA}
        contents.append((cell.cell_type, cell.source, metadata, cell.get("outputs")))
    return hash_json(contents)


def write_notebook(notebook: NotebookNode, name: str, parameters: dict[str, Any], output_directory: Path) -> None:
    """Write a run's notebook beside its figures, with metadata that lists them and detects later edits."""
    notebook.metadata.infocut = {
        "run": name,
        "parameters": parameters,
        "figures": list(list_files(output_directory, FIGURE_PATTERN)),
        "cells_hash": hash_cells(notebook),
    }
    (output_directory / EXECUTED).mkdir(parents=True)
    (output_directory / EXECUTED / f"{name}.ipynb").write_bytes(nbformat.writes(notebook).encode() + b"\n")


def read_build_metadata(path: Path) -> dict[str, Any] | None:
    """Return what `write_notebook` stored, or None if the build did not write ``path`` under that name."""
    try:
        metadata = json.loads(path.read_bytes())["metadata"]["infocut"]
        return metadata if metadata["run"] == path.stem else None
    except ValueError, KeyError, TypeError:
        return None


def _is_edited(path: Path, built_hashes: Collection[str]) -> bool:
    """Return whether a notebook may hold a reader's work: its cells are not known to be the build's."""
    if hash_file(path) in built_hashes:
        return False
    try:
        notebook = json.loads(path.read_bytes())
        return hash_cells(notebook) != notebook["metadata"]["infocut"]["cells_hash"]
    except ValueError, KeyError, TypeError, AttributeError:
        return True


def _move_aside(path: Path) -> None:
    candidates = (path.with_suffix(f".edited-{number}.ipynb") for number in count(1))
    backup = path.rename(next(candidate for candidate in candidates if not candidate.exists()))
    print(f"Your edited {path.name} is kept as {backup}", flush=True)


def _list_published_outputs(root: Path) -> dict[str, set[Path]]:
    """Return the notebook and figures of each run that an earlier build published."""
    figures, outputs = list_files(root, FIGURE_PATTERN), {}
    for path in (root / EXECUTED).glob("*.ipynb"):
        if metadata := read_build_metadata(path):
            outputs[path.stem] = {path, *(figures[name] for name in metadata.get("figures", []) if name in figures)}
    return outputs


def _check_writable(target: Path) -> None:
    """Raise `InputError` if a file cannot be moved to ``target``, so that a failure comes before the first move."""
    directory = next(parent for parent in target.parents if parent.exists())
    if target.is_dir():
        raise InputError(f"Cannot write {target}, which is a directory. Move it away.")
    if not (directory.is_dir() and os.access(directory, os.W_OK)):
        raise InputError(f"Cannot write {target}: {directory} is not a writable directory.")


def publish_outputs(
    root: Path, staged_files: list[tuple[str, Path]], retained_runs: Collection[str], built_hashes: Collection[str]
) -> None:
    """Move each staged file to its name under ``root``, and delete the earlier outputs that no run has any more.

    ``retained_runs`` were not executed, and keep their outputs. ``built_hashes`` identify unedited earlier outputs.
    """
    published = _list_published_outputs(root)
    current = {path for name in retained_runs for path in published.get(name, [])}
    moves = {}
    for name, staged_file in staged_files:
        if (target := root / name) in current:
            raise InputError(f"params/grid.yaml: two runs both write {target.name}. Give each its own figure name.")
        current.add(target)
        moves[target] = staged_file
    orphans = set().union(*published.values()) - current
    changed_paths = sorted(moves.keys() | orphans)
    for path in changed_paths:
        _check_writable(path)
    for path in changed_paths:
        if path.suffix == ".ipynb" and path.exists() and _is_edited(path, built_hashes):
            _move_aside(path)
        if path in orphans:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            moves[path].replace(path)
