"""Recognise a call in a code cell, and add an argument to it while keeping the cell's layout and comments."""

import ast
import re
from typing import Any, TypeGuard


def is_call_of(node: ast.AST, function_name: str) -> TypeGuard[ast.Call]:
    """Whether ``node`` calls the function, by its bare name or as an attribute of a module."""
    return isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == function_name


def _get_end_offset(source: bytes, node: Any) -> int:
    """Return the byte offset just past an AST node."""
    return sum(map(len, source.splitlines(keepends=True)[: node.end_lineno - 1])) + node.end_col_offset


def add_keyword(source: str, call: ast.Call, keyword: str, value: str) -> str:
    """Return ``source`` with a last argument added to ``call``, which already has at least one."""
    encoded = source.encode()
    parenthesis_offset = _get_end_offset(encoded, call) - 1
    arguments_end = max(_get_end_offset(encoded, node) for node in [*call.args, *call.keywords])
    separator = "" if b"," in re.sub(b"#.*", b"", encoded[arguments_end:parenthesis_offset]) else ", "
    before, after = encoded[:parenthesis_offset].decode(), encoded[parenthesis_offset:].decode()
    argument = f"{separator}{keyword}={value!r}"
    return f"{before}    {argument},\n{after}" if before.endswith("\n") else f"{before}{argument}{after}"
