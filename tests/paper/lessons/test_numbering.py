"""Numbers come from the reading order."""

import re

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from support import ROOT

from infocut.paper.lessons.numbering import assign_numbers, bind_figure_numbers, number_links
from infocut.paper.lessons.runs import load_runs


def bind_cells(*sources):
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    bind_figure_numbers(notebook, "7")
    return [cell.source for cell in notebook.cells]


def test_figures_are_numbered_in_order_within_and_across_cells():
    sources = bind_cells("show(a, caption='é')\npaper.show(b, caption=c)", "show(\n    d, caption=c,\n)")
    assert sources == [
        "show(a, caption='é', number='7.1')\npaper.show(b, caption=c, number='7.2')",
        "show(\n    d, caption=c,\n    number='7.3',\n)",
    ]


def test_typed_figure_number_is_kept_and_counted():
    sources = bind_cells("show(a, number='7.1', caption=c)", "show(b, caption=c)")
    assert sources == ["show(a, number='7.1', caption=c)", "show(b, caption=c, number='7.2')"]


def test_other_calls_get_no_number():
    sources = ["plt.show()", "show(a)", "for a in figures:\n    show(a, caption=c)", "%time show(a, caption=c)"]
    assert bind_cells(*sources) == sources


def test_headings_and_links_follow_order():
    headings = {"front": ("# F", []), "a": ("# A", ["appendix"]), "b": ("# B", ["lesson"]), "old": ("# 9. O", [])}
    sources = {
        stem: new_notebook(cells=[new_markdown_cell(text, metadata={"tags": tags})])
        for stem, (text, tags) in headings.items()
    }
    numbers = assign_numbers(sources)
    assert [source.cells[0].source for source in sources.values()] == ["# F", "# A. A", "# 1. B", "# 9. O"]
    text = "[lesson](b.py#x), [Appendix](x/a--mine.ipynb), [Lesson](gone.py), [this lesson](b.py)"
    expected = "[lesson 1](b.py#x), [Appendix A](x/a--mine.ipynb), [Another lesson](gone.py), [this lesson](b.py)"
    assert number_links(text, numbers) == expected


def test_reordered_grid_renumbers_lessons(project):
    (project / "params/grid.yaml").write_text("binormal-3.2-proc: {}\nbinormal-2-bayes: {}")
    text = "".join(cell.source for cell in load_runs(project)[0].notebook.cells)
    assert text.startswith("# 1. ") and "[lesson 2](binormal-2-bayes.ipynb)" in text and "number='1.3'" in text


def test_book_and_manual_type_no_number():
    for path in *ROOT.glob("notebooks/*.py"), *ROOT.glob("docs/*.md"):
        text = re.sub(r'"Figure 3\.1"', "", path.read_text())  # the manual's example of a reference
        assert not re.findall(r"(?m)[Ll]essons? \d+|Figure \d+\.\d|Appendix [A-Z]\b|^# # \d|\bnumber=", text), path.name
