"""Bind the numbers that are typed in a lesson's Markdown to the `check_prose` calls that compute them."""

import ast
import re

from nbformat import NotebookNode

from ...errors import InputError
from .calls import add_keyword, is_call_of
from .markdown import CODE, LINK, MATH, split_blocks

CHECK_NAME = "check_prose"
NUMBER = r"(?<![\w.])(?<![^\W\d]-)[−-]?(?:\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)%?"  # but not in a name like "example-5"
MATH_NUMBER = r"(?<![\w.])(?:(?<![\w)}] )[−-])?(?:\d+\.\d+%?|\d+%)"  # other whole numbers are part of a formula
NAMED_ITEM = "(?:[Ll]esson|[Ss]ection|[Ee]xercise|[Rr]eference|Figure|Table|Equation|Scenario|Example)"
ITEM_NUMBER = r"\d++(?:\.\d++)*+(?!%)"
REFERENCE = rf"\b{NAMED_ITEM}(?:s\s+{ITEM_NUMBER}(?:(?:,|\s+and|\s+to)\s+{ITEM_NUMBER})*|\s+{ITEM_NUMBER})"
NUMBERING = r"(?m:^(?:#+ |\*\*)?\d+\.(?!\d))"  # of a heading, an exercise or a list item
COMPLEMENT = r"\b1 − (?=[A-Z]{3}\b)"  # as in 1 − NPV
URL = r"\bhttps?://\S+"
TOKEN = re.compile(
    f"{CODE}|(?P<math>{MATH})|{LINK}|{URL}|{REFERENCE}|{NUMBERING}|{COMPLEMENT}|(?P<number>{NUMBER})", re.DOTALL
)


def find_typed_numbers(markdown: str) -> list[str]:
    """Return the quantities in ``markdown`` as typed, in order. Code, links and references hold none."""
    numbers = []
    for token in (token for block, is_code in split_blocks(markdown) if not is_code for token in TOKEN.finditer(block)):
        if token["math"]:
            numbers += re.findall(MATH_NUMBER, token["math"].replace("\\%", "%"))
        elif token["number"]:
            numbers.append(token["number"])
    return numbers


def _add_typed_argument(source: str, numbers: list[str]) -> str:
    """Return a code cell with ``typed=`` added to its `check_prose` call. Raise `SyntaxError` if it is misused."""
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise SyntaxError(f"line {error.lineno} is not plain Python, which a cell with {CHECK_NAME} must be") from None
    calls = [node for node in ast.walk(tree) if is_call_of(node, CHECK_NAME)]
    if len(calls) != 1 or calls[0].keywords or not calls[0].args:
        raise SyntaxError(f"a cell may call {CHECK_NAME} once, with one or more values and no keyword")
    return add_keyword(source, calls[0], "typed", " ".join(numbers))


def bind_typed_numbers(notebook: NotebookNode, source_name: str) -> list[str]:
    """Pass each `check_prose` call the numbers typed since the previous call, and return those after the last."""
    numbers: list[str] = []
    for cell_number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type == "markdown":
            numbers += find_typed_numbers(cell.source)
        elif cell.cell_type == "code" and re.search(rf"(?m)^[^#\n]*\b{CHECK_NAME}\(", cell.source):
            try:
                cell.source, numbers = _add_typed_argument(cell.source, numbers), []
            except SyntaxError as error:
                raise InputError(f"{source_name}, cell {cell_number}: {error.msg}.") from None
    return numbers
