"""Decide whether a run's logged inputs are all of its inputs. If they may not be, the run is never cached.

The log holds what Python opens. It misses a compiled library's own reads, queries such as `Path.exists`, the
environment, the clock and subprocesses. So a run is traceable only if its code has no route to any of these.
"""

import ast
import re
from collections.abc import Collection
from pathlib import Path

from nbformat import NotebookNode

from ..inputs import NETWORK, PACKAGE_DIRECTORY, Fingerprints

TRACEABLE_MODULES = frozenset(
    {"infocut", "IPython", "matplotlib", "numpy", "pandas", "scipy", "seaborn"}
    | {"collections", "csv", "dataclasses", "decimal", "fractions", "functools", "itertools", "json", "math"}
    | {"operator", "pathlib", "re", "statistics", "string", "sys", "textwrap", "typing", "warnings"}
)
UNTRACEABLE_NAME = re.compile(
    r"""exists | is_(file|dir|symlink|junction|mount|socket|fifo|block_device|char_device) | info | l?stat
    | r?glob | iterdir | walk | samefile | resolve | readlink | owner | group | home | expanduser  # of a Path
    | read_(?!csv$|table$|text$|bytes$|study$)\w+ | io | ExcelFile | HDFStore  # compiled readers of pandas and SciPy
    | now | today | get_ipython | __import__ | exec | eval""",
    re.VERBOSE,
)


def _is_traceable_node(node: ast.AST, modules: Collection[str]) -> bool:
    match node:
        case ast.Import(names=aliases):
            dotted_names = [alias.name for alias in aliases]
        case ast.ImportFrom(module=module, names=aliases):
            dotted_names = [f"{module}.{alias.name}" for alias in aliases]
        case ast.Attribute(attr=name) | ast.Call(func=ast.Name(id=name)):
            return not UNTRACEABLE_NAME.fullmatch(name)
        case ast.Constant(value="now" | "today"):  # as in pd.Timestamp("now")
            return False
        case _:
            return True
    import_paths = [name.split(".") for name in dotted_names]
    return all(parts[0] in modules and not any(map(UNTRACEABLE_NAME.fullmatch, parts)) for parts in import_paths)


def is_traceable(notebook: NotebookNode, inputs: Fingerprints) -> bool:
    """Return whether ``inputs`` holds all that the notebook, and the local modules that it imported, can have read."""
    paths = [Path(name) for name, fingerprint in inputs.items() if fingerprint and name.endswith(".py")]
    local_modules = [path for path in paths if not path.is_relative_to(PACKAGE_DIRECTORY)]
    modules = TRACEABLE_MODULES | {path.stem for path in local_modules}
    try:
        trees = [ast.parse(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
        trees += [ast.parse(path.read_bytes()) for path in local_modules]
    except SyntaxError, OSError:  # an IPython magic or shell escape, or a module that has since been deleted
        return False
    return NETWORK not in inputs and all(_is_traceable_node(node, modules) for tree in trees for node in ast.walk(tree))
