"""The user's analysis as a notebook, ready to edit. Users' text enters it only as Python literals."""

from dataclasses import asdict
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..options import Options
from ..results import StudyResult
from .page import select_illustrated

INTRODUCTION = """# Threshold analysis

This notebook repeats the analysis from the file at `data_path`. Edit any option, and run it again."""
IMPORTS = """from pathlib import Path

import matplotlib.pyplot as plt

import infocut
from infocut.study import analyze_study, format_study, plot_marker"""
PANELS = """## The evidence

A black dot is the threshold as observed, and a diamond is what to expect of it on new subjects. `sample` is the
marker's predictor, for any other function of `infocut`."""


def _format_data_path(data_path: Path, notebook_directory: Path) -> str:
    """Return the path by which the notebook finds the data, naming no more directories than it must.

    Data in or under the notebook's directory move with it, so their path is relative. Any other path is absolute.
    """
    data_path, home = data_path.parent.resolve() / data_path.name, Path.home().resolve()
    if data_path.is_relative_to(notebook_directory):
        return data_path.relative_to(notebook_directory).as_posix()
    return (Path("~", data_path.relative_to(home)) if data_path.is_relative_to(home) else data_path).as_posix()


def create_notebook(result: StudyResult, notebook_directory: Path) -> NotebookNode:
    defaults = asdict(Options([], "required")) | {"status": ""}
    options = {name: value for name, value in asdict(result.options).items() if value != defaults[name]}
    if result.options.cost_ratio is not None:  # which would otherwise change the default criterion
        options["criterion"] = result.options.criterion
    keywords = "".join(f"    {name}={value!r},\n" for name, value in options.items())
    data_path = _format_data_path(result.path, notebook_directory)
    file = "Path(data_path).expanduser()" if data_path.startswith("~/") else "Path(data_path)"
    analysis = f"result = analyze_study(\n    {file},\n{keywords})\ndata = result.study\nprint(format_study(result))"
    cells = [
        new_markdown_cell(INTRODUCTION),
        new_code_cell(f"data_path = {data_path!r}", metadata={"tags": ["parameters"]}),
        new_markdown_cell("## The analysis"),
        new_code_cell(f"{IMPORTS}\n\n{analysis}"),
        new_markdown_cell(PANELS),
    ]
    illustrated = select_illustrated(result)
    for index, marker in enumerate(result.markers):
        if marker.name in illustrated:
            code = (
                f"marker = result.markers[{index}]\nsample = infocut.Predictor.from_scores(\n"
                f"    data.scores[{marker.name!r}],\n    data.is_case,\n    weights=data.weights,\n"
                "    clusters=data.clusters,\n    lower_is_case=marker.rule.lower_is_case,\n)\n"
                "print(marker.name, sample)\nplot_marker(marker)\nplt.show()"
            )
            cells.append(new_code_cell(code))
    return new_notebook(cells=cells)
