"""A notebook's source, and the values in its parameters cell."""

import ast
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

from ...errors import InputError
from .typed_numbers import bind_typed_numbers


def read_source(path: Path) -> tuple[NotebookNode, dict[str, Any]]:
    """Return the notebook with its typed numbers bound, and the values of its parameters cell, by name."""
    try:
        notebook = jupytext.reads(path.read_text("utf-8-sig"), fmt="py:percent")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, at byte {error.start}. Save it as UTF-8.") from None
    bind_typed_numbers(notebook, str(path))
    try:
        (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
        lines: list[Any] = ast.parse(cell.source).body
        return notebook, {line.targets[0].id: ast.literal_eval(line.value) for line in lines}
    except ValueError, SyntaxError, AttributeError:
        raise InputError(f"{path} needs one cell tagged 'parameters' that holds only name = literal lines.") from None


def replace_parameter_values(cell: str, values: dict[str, Any]) -> str:
    """A parameters cell with other values, and its comments kept."""
    lines: list[Any] = ast.parse(cell).body
    edited = cell
    for line in lines:
        name, written = line.targets[0].id, ast.get_source_segment(cell, line) or ""
        if name in values and values[name] != ast.literal_eval(line.value):
            before, _, after = f"\n{edited}".partition(f"\n{written}")
            edited = f"{before}\n{name} = {values[name]!r}{after}"[1:]
    return edited
