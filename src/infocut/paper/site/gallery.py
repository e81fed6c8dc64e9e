"""The page that shows every figure of the book, by number."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from nbformat import NotebookNode

from ..formatting import plain
from ..lessons.runs import Run

CAPTION_LABEL = r"^\*\*Figure \S+\*\*( \(.*?, redrawn\))?\. "


def iterate_figures(notebook: NotebookNode) -> Iterator[tuple[NotebookNode, dict[str, Any]]]:
    """Yield each cell that shows a figure, with what `show` recorded of that figure."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "infocut" in output.get("metadata", {}):
                yield cell, output.metadata.infocut


def format_alt_text(caption: str) -> str:
    return " ".join(re.sub(r"\*|<.*?>", "", caption).split()) or "A figure"


def format_gallery(pages: dict[str, tuple[Run, NotebookNode]]) -> str:
    """List the papers' figures by their own numbers, and then the others in the order of the book."""
    papers, others, lessons = {}, [], [run.lesson for run, _ in pages.values()]
    for page, (run, notebook) in sorted(pages.items(), key=lambda item: not item[1][0].is_leading):
        for _, figure in iterate_figures(notebook):
            if name := figure["name"]:
                data = f"figures/data/{PurePosixPath(name).name}.csv"
                files = f"{{download}}`PDF <figures/{name}.pdf>` · {{download}}`data <{data}>`"
                caption = re.sub(CAPTION_LABEL, "", figure["caption"])  # the heading has the number
                options = f":alt: {json.dumps(format_alt_text(caption))}\n:class: gallery-figure\n:loading: lazy"
                picture = f"```{{image}} figures/{name}.png\n{options}\n```"
                entry = f"{picture}\n\n{caption}\n\n{files} · [notebook]({page}.ipynb)"
                if published := re.fullmatch(r"(binormal|information)-fig(\d+)", name):
                    papers[published[1], int(published[2])] = entry
                else:
                    model = "" if run.is_leading else f", {plain(run.scenario_title)}"
                    heading = f"Figure {figure['number']}" if figure["number"] else plain(run.lesson.title)
                    others.append(((lessons.index(run.lesson), figure["number"]), heading + model, entry))
    parts = [
        "# Gallery",
        "## The papers' figures",
        "They are redrawn from the text, and were not compared with the originals.",
    ]
    parts += [
        f"### {paper.capitalize()} paper, Figure {number}\n\n{entry}"
        for (paper, number), entry in sorted(papers.items())
    ]
    parts += ["## The book's other figures"]
    parts += [f"### {heading}\n\n{entry}" for _, heading, entry in sorted(others, key=lambda item: item[0])]
    return "\n\n".join(parts) + "\n"
