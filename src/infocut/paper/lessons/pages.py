"""Turn a lesson's source into the notebook of one run: choose its cells, and link it to its neighbours."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ..formatting import plain
from .markdown import rewrite_links
from .numbering import find_heading_cell, number_links

TEACHING, NAVIGATION = "teaching", "navigation"  # cell tags
FOLDED_FIRST_LINE = "# Folded code, which checks the text or computes a result"  # all that JupyterLab shows of it


@dataclass(eq=False)
class Lesson:
    stem: str
    source: NotebookNode
    leading_run_name: str
    number: str = ""  # a letter for an appendix

    @property
    def title(self) -> str:
        cell = find_heading_cell(self.source)
        return cell.source.partition("\n")[0].removeprefix("# ") if cell else self.stem

    @property
    def keywords(self) -> list[str]:
        """The searches for which the site lists this lesson first."""
        cell = find_heading_cell(self.source)
        return cell.metadata.get("keywords", []) if cell else []

    def format_link(self, label: str = "") -> str:
        return f"[{label}{self.title}]({self.leading_run_name}.ipynb)"


def _rebase_links(text: str, lessons: Sequence[Lesson]) -> str:
    """Number the links to lessons, and change all to work one directory down, among the executed notebooks."""
    leading = {f"{lesson.stem}.py": f"{lesson.leading_run_name}.ipynb" for lesson in lessons}
    text = number_links(text, {lesson.stem: lesson.number for lesson in lessons})
    return rewrite_links(text, lambda path, fragment: leading.get(path, f"../{path}") + fragment)


def create_page(lesson: Lesson, lessons: Sequence[Lesson], sheet_title: str | None) -> NotebookNode:
    """Return the leading run's notebook or, with a scenario's ``sheet_title``, one without the teaching cells."""
    notebook, index = deepcopy(lesson.source), lessons.index(lesson)
    notebook.cells = [
        cell for cell in notebook.cells if not (sheet_title and TEACHING in cell.metadata.get("tags", []))
    ]
    for cell in notebook.cells:
        if set(cell.metadata.get("tags", [])) >= {TEACHING, "remove-input"} and not cell.source.startswith("%%"):
            cell.source = f"{FOLDED_FIRST_LINE}\n{cell.source}"
        if cell.cell_type == "markdown":
            cell.source = _rebase_links(cell.source, lessons)
            if sheet_title and cell.source.startswith(heading := f"# {lesson.title}"):
                cell.source = (
                    f"{heading} ({plain(sheet_title)})\n\nThis sheet repeats the lesson's results for another model. "
                    f"The explanation is in [the lesson itself]({lesson.leading_run_name}.ipynb)."
                    + cell.source.removeprefix(heading)
                )
    previous, following = lessons[:index][-1:], lessons[index + 1 : index + 2]
    steps = [
        *(neighbour.format_link("Previous: ") for neighbour in previous),
        *(neighbour.format_link("Next: ") for neighbour in following),
    ]
    navigation = " · ".join([*steps, "[All lessons and sheets](README.md)"])
    notebook.cells.append(new_markdown_cell(navigation, metadata={"tags": [NAVIGATION]}))
    return notebook
