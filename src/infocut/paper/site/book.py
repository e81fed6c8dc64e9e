"""The site: Sphinx and myst-nb on the executed notebooks and the manual."""

import json
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from ...errors import InputError, RunError
from ...explorer import explore
from ..build.workspace import Workspace
from ..forecast import describe_explorable, explorable
from ..formatting import plain
from ..lessons.markdown import rewrite_links
from ..lessons.numbering import number_links
from ..lessons.pages import NAVIGATION
from ..lessons.runs import Run, load_runs
from ..project import EXECUTED, get_template_directory
from .gallery import format_alt_text, format_gallery, iterate_figures

PARTS = {  # by the first word of a lesson's name
    "binormal": "The binormal paper",
    "information": "The information paper",
    "beyond": "Practice",
    "practice": "Practice",
}
REFERENCE = ["claims", "explorer", "gallery", "docs/glossary", "docs/bibliography"]
MANUAL = ["your-own-data", "your-own-scenario", "python", "methods", "benchmarks", "contributing"]
MANIFEST_FILE = ".infocut-site.json"  # the files that the last build put in the site, which alone it may remove
SITE_STAGING = "_site"  # in the staging directory, where no run can have this name
EXPLORER_LINK = (
    r"\[([^\]]*)\]\(((?:\.\./)?explorer\.html[^)]*)\)"  # whose fragment is no anchor that Sphinx could check
)
MAX_ERROR_CHARACTERS = 3000  # of Sphinx's output
type Pages = dict[str, tuple[Run, NotebookNode]]


def _format_toctree(entries: list[str], caption: str = "") -> str:
    return "\n".join(["```{toctree}", ":hidden:", *([f":caption: {caption}"] if caption else []), "", *entries, "```"])


def _rewrite_site_links(text: str, pages: Pages, root: Path, prefix: str = "") -> str:
    """Rewrite links for a site whose lessons lie at its top. One to a lesson that is not built becomes plain text."""
    built = {run.name: page for page, (run, _) in pages.items()}

    def convert_target(path: str, fragment: str) -> str | None:
        target, slug = Path(path), re.sub(r"[^#\w-]", "", fragment.lower())
        if target.name == "explorer.py":  # its fragment names the scores to show
            return f"{prefix}explorer.html{fragment}"
        if target.suffix not in (".ipynb", ".py"):
            return path.removeprefix("../../") + slug
        if target.stem in built:
            return f"{prefix}{built[target.stem]}.ipynb{slug}"
        return None if (root / "notebooks" / f"{target.stem.partition('--')[0]}.py").exists() else path + fragment

    numbered = number_links(text, {run.lesson.stem: run.lesson.number for run, _ in pages.values()})
    return re.sub(EXPLORER_LINK, r'<a href="\2">\1</a>', rewrite_links(numbered, convert_target))


def _find_parameters_index(notebook: NotebookNode) -> int:
    return next(index for index, cell in enumerate(notebook.cells) if "parameters" in cell.metadata.get("tags", []))


def _prepare_page(page: str, pages: Pages, root: Path) -> None:
    """Adapt a notebook to the site: its links, its figures' descriptions, and a switcher among its lesson's runs."""
    run, notebook = pages[page]
    notebook.cells = [cell for cell in notebook.cells if NAVIGATION not in cell.metadata.get("tags", [])]
    for cell in (cell for cell in notebook.cells if cell.cell_type == "markdown"):
        cell.source = _rewrite_site_links(cell.source, pages, root)
    for cell, figure in iterate_figures(notebook):
        cell.metadata.mystnb = {"image": {"alt": format_alt_text(figure["caption"])}}
    if run.is_leading and run.lesson.keywords:  # the search ranks an index entry above all else
        entries = (f"```{{index}} ! single: {keyword}\n```" for keyword in run.lesson.keywords)
        notebook.cells.insert(0, new_markdown_cell("\n".join(entries)))
    family = {other: sibling for other, (sibling, _) in pages.items() if sibling.lesson is run.lesson}
    if len(family) > 1:
        names = {
            other: plain(sibling.scenario_title) + (" (the lesson)" if sibling.is_leading else "")
            for other, sibling in family.items()
        }
        links = [f"**{name}**" if other == page else f"[{name}]({other}.ipynb)" for other, name in names.items()]
        switcher = new_markdown_cell("Results for each model: " + " · ".join(links))
        notebook.cells.insert(_find_parameters_index(notebook), switcher)
        if run.is_leading:
            sheets = [
                f"{' '.join(sibling.scenario_title.split())} <{other}>"
                for other, sibling in family.items()
                if other != page
            ]
            notebook.cells.append(new_markdown_cell(_format_toctree(sheets)))


def _write_sources(root: Path, source: Path, pages: Pages) -> None:
    chapters: dict[str, list[str]] = {}
    for page, (run, _) in pages.items():
        if run.is_leading and page not in ("index", *REFERENCE):
            part = "Appendices" if run.lesson.number.isalpha() else PARTS.get(page.partition("-")[0], "More")
            chapters.setdefault(part, []).append(page)
    chapters["Reference"] = [page for page in REFERENCE if page != "claims" or page in pages]
    chapters["Manual"] = [f"docs/{name}" for name in MANUAL]
    order = [[page] for chapter in [["index"], *chapters.values()] for page in chapter]
    for family in order:
        family += [page for page, (run, _) in pages.items() if run.lesson.leading_run_name == family[0] != page]
    (source / "order.json").write_text(json.dumps(order))

    if (root / "figures").exists():
        shutil.copytree(root / "figures", source / "figures")
    (source / "gallery.md").write_text(format_gallery(pages))
    (source / "explorer.html").write_text(explore(*explorable(root), describe_explorable(root)).fragment)
    shutil.copy(Path(__file__).parent / "explorer.md", source)
    (source / "docs").mkdir()
    for name in [*MANUAL, "glossary", "bibliography"]:
        text = (get_template_directory() / "docs" / f"{name}.md").read_text()
        (source / "docs" / f"{name}.md").write_text(_rewrite_site_links(text, pages, root, prefix="../"))
    for page in pages:
        _prepare_page(page, pages, root)
    pages["index"][1].cells += [
        new_markdown_cell(_format_toctree(entries, caption)) for caption, entries in chapters.items()
    ]
    for page, (_, notebook) in pages.items():
        nbformat.write(notebook, source / f"{page}.ipynb")


def _install_site(built: Path, site: Path) -> None:
    """Move a new site over the last one. Files that no build wrote are kept."""
    names = [file.relative_to(built).as_posix() for file in built.rglob("*") if file.is_file()]
    previous_names = json.loads((site / MANIFEST_FILE).read_bytes()) if (site / MANIFEST_FILE).exists() else []
    for name in names:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (built / name).replace(site / name)
    for file in site.rglob("*"):
        if file.relative_to(site).as_posix() in set(previous_names) - set(names):
            file.unlink()
    (site / MANIFEST_FILE).write_text(json.dumps(names))


def check_book_extra() -> None:
    """Raise `InputError` unless the libraries that build the site are installed."""
    if not all(map(find_spec, ["myst_nb", "sphinx_book_theme", "sphinx-mathjax-offline"])):
        raise InputError('The site needs the book extra. In the project\'s directory, run: pip install ".[book]"')


def build_site(workspace: Workspace) -> Path:
    """Write site/ from the project's executed notebooks, and return its front page. Any warning is an error."""
    root, build_directory = workspace.root, workspace.staging_directory / SITE_STAGING
    pages: Pages = {
        "index" if run.name == "overview" else run.name: (run, nbformat.read(root / EXECUTED / f"{run.name}.ipynb", 4))
        for run in load_runs(root)
    }
    if "index" not in pages:
        raise InputError("params/grid.yaml lacks the overview, which is the site's front page. Add `overview: {}`.")
    source, doctrees, html = (build_directory / name for name in ("source", "doctrees", "html"))
    source.mkdir(parents=True)
    _write_sources(root, source, pages)
    settings = ["-c", Path(__file__).parent, "-d", doctrees, "-q", "--fail-on-warning"]
    command = [sys.executable, "-m", "sphinx", *map(str, [*settings, source, html])]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if process.returncode:
        raise RunError(f"The site was not built:\n{process.stderr.replace(str(source), '')[-MAX_ERROR_CHARACTERS:]}")
    _install_site(html, root / "site")
    return root / "site" / "index.html"
