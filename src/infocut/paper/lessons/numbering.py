"""Number the lessons by their reading order, and with them their figures and the links to them."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import PurePosixPath
from string import ascii_uppercase

from nbformat import NotebookNode

from .calls import add_keyword, is_call_of

LESSON, APPENDIX = "lesson", "appendix"  # tags of the cell that holds a notebook's heading
TYPED_NUMBER = r"# (\d+)\. "
UNNUMBERED_LINK = re.compile(r"\[(?P<noun>[Ll]esson|[Aa]ppendix)\]\((?P<path>[^)#\s]+)")


def find_heading_cell(notebook: NotebookNode) -> NotebookNode | None:
    return next((cell for cell in notebook.cells if cell.cell_type == "markdown" and cell.source[:2] == "# "), None)


def assign_numbers(sources: Mapping[str, NotebookNode]) -> dict[str, str]:
    """Put a number in each lesson's heading and a letter in each appendix's. Return them by the source's stem.

    A number that is typed in a heading is kept.
    """
    sequences, numbers = {LESSON: map(str, count(1)), APPENDIX: iter(ascii_uppercase)}, {}
    for stem, source in sources.items():
        if not (cell := find_heading_cell(source)):
            continue
        kind = next((tag for tag in cell.metadata.get("tags", []) if tag in sequences), None)
        if typed := re.match(TYPED_NUMBER, cell.source):
            numbers[stem] = typed[1]
        elif kind and (number := next(sequences[kind], None)):
            numbers[stem], cell.source = number, f"# {number}. {cell.source[2:]}"
    return numbers


def number_links(text: str, numbers: Mapping[str, str]) -> str:
    """Complete each link whose label is only "lesson" or "appendix" with the number of its target."""

    def complete_label(match: re.Match[str]) -> str:
        number = numbers.get(PurePosixPath(match["path"]).stem.partition("--")[0])
        article = "Another" if match["noun"].istitle() else "another"
        label = f"{match['noun']} {number}" if number else f"{article} {match['noun'].lower()}"
        return f"[{label}]({match['path']}"

    return UNNUMBERED_LINK.sub(complete_label, text)


def _find_show_calls(source: str) -> list[ast.Call]:
    """Return a cell's top-level calls of `show`. One in a loop or a function may show any number of figures."""
    with suppress(SyntaxError):  # a cell with a magic
        expressions = [statement.value for statement in ast.parse(source).body if isinstance(statement, ast.Expr)]
        return [node for node in expressions if is_call_of(node, "show")]
    return []


def bind_figure_numbers(notebook: NotebookNode, lesson_number: str) -> None:
    """Pass ``number=`` to each call of `show` that has a caption and no number."""
    figure_count = 0
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        calls = [call for call in _find_show_calls(cell.source) if "caption" in (item.arg for item in call.keywords)]
        for number, call in reversed(list(enumerate(calls, figure_count + 1))):  # so that earlier offsets stay valid
            if "number" not in (item.arg for item in call.keywords):
                cell.source = add_keyword(cell.source, call, "number", f"{lesson_number}.{number}")
        figure_count += len(calls)
