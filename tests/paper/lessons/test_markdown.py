"""Links and typed numbers in a lesson's Markdown."""

import shutil

import jupytext
import pytest
from support import ROOT, build_project, replace_in_file

from infocut.errors import InputError, RunError
from infocut.paper import check_prose
from infocut.paper.lessons.markdown import rewrite_links
from infocut.paper.lessons.sources import read_source
from infocut.paper.lessons.typed_numbers import bind_typed_numbers, find_typed_numbers


@pytest.mark.parametrize(
    "text",
    [
        "[a](http://example.org) [b](https://example.org/x#y) [c](mailto:a@example.org) [d](#heading) [e](/root.md)",
        "`rules[0](x)` and ``a ` rules[0](x)``",
        "```python\nrules[0](x)\n```",
        "Code:\n\n    rules[0](x)\n",
        "$f[g](x)$ and $$\nE[X](t)\n$$",
        r"\[a](b)",
        "Costs $5. Use `df$x` or `fs[0](x)`, <code>fs[0](x)</code> or <https://example.org/x[1](y)>.",
        "A stray ` mark.\n\n`fs[0](x)`\n\n# Code\n    fs[0](x)",
    ],
)
def test_rewrite_links_ignores_urls_code_and_mathematics(text):
    assert rewrite_links(text, lambda path, fragment: "changed") == text


def test_rewrite_links_converts_relative_targets():
    text = '$5 for [`a`](a.py#Top), $6 for [b\nc](b.md "Title"), [![d](d.png)](e.md) and [f](gone.py)'
    expected = '$5 for [`a`](../a.py#Top), $6 for [b\nc](../b.md "Title"), [![d](../d.png)](../e.md) and f'
    assert rewrite_links(text, lambda path, fragment: None if path == "gone.py" else f"../{path}{fragment}") == expected


def test_rewrite_links_converts_reference_definitions():
    text = 'See [a][g].\n\n[g]: g.md#top "Title"\n[u]: http://example.org\n[^1]: note'
    assert rewrite_links(text, lambda path, fragment: f"../{path}{fragment}") == text.replace("g.md", "../g.md")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Of 1,000 fields, 64% score above −1.61, or 3/4.", "1,000 64% −1.61 3 4"),
        ("| 0 | 261 (75%) |\n| 1 | 2.5 |", "0 261 75% 1 2.5"),
        ("# 4. Title\n\n**2.** See Figure 3.1, Examples 3 and 4 and [lesson 5](x.py) of [A (2008)](y.md).", ""),
        ("In this scenario 40% are cases, for example .99 or $35\\%$.", "40% .99 35%"),
        ("1. An item.\n\n    Its risk is 64%.\n\nCode:\n\n    x = 7", "64%"),
        ("In Scenario 1, 54.6 is the crossing, and 1 − NPV is 23%.", "54.6 23%"),
        ("$1 - p^{-1}$, $H(0.35) = 0.647$, $x - 0.5 = -0.25$ and `f(7)` in example-5", "0.35 0.647 0.5 -0.25"),
    ],
)
def test_find_typed_numbers(text, expected):
    assert find_typed_numbers(text) == expected.split()


@pytest.mark.parametrize("typed", ["94% 23% 64%", "64% 23% 94%", "23% 64% 64%", "64% 23%", "64.0% 23% 64%"])
def test_check_prose_rejects_changed_reordered_and_missing_numbers(typed):
    with pytest.raises(AssertionError, match="The prose"):
        check_prose([0.643, 0.231], 0.643, typed=typed)


def test_check_prose_skips_added_numbers():
    assert check_prose([0.643, 0.231], 0.643, typed="64% 40 23.1% 0.64 2027") is None


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.py")), ids=lambda path: path.stem)
def test_shipped_lesson_has_no_number_after_its_last_check(path):
    assert bind_typed_numbers(jupytext.read(path), path.name) == []


@pytest.mark.parametrize("arguments", ["(0.8 - 0.3)", "0.5,", "\n    0.5,  # é\n", "\n    0.5  # a, b\n", "*[0.5]"])
def test_bind_typed_numbers_keeps_call_valid(arguments):
    notebook = jupytext.reads(f"# %% [markdown]\n# It is 0.6.\n\n# %%\ncheck_prose({arguments})\n", fmt="py:percent")
    bind_typed_numbers(notebook, "lesson")
    with pytest.raises(AssertionError, match=r"says 0\.6 .* the value is 0\.5"):
        exec(notebook.cells[1].source, {"check_prose": check_prose})


def test_read_source_rejects_two_checks_in_one_cell(tmp_path):
    (tmp_path / "lesson.py").write_text("# %%\ncheck_prose(1)\ncheck_prose(2)\n")
    with pytest.raises(InputError, match=r"lesson\.py, cell 1: a cell may call check_prose once"):
        read_source(tmp_path / "lesson.py")


def test_changed_number_in_prose_fails_build(project):
    replace_in_file(project / "notebooks/binormal-3.3-separation.py", "a risk of 64%", "a risk of 94%")
    with pytest.raises(RunError, match=r"The prose says 94% \(after 1\), but the value is 0\.64"):
        build_project(project, only=["binormal-3.3-separation--example-5"])


def test_lesson_copied_from_previous_release_builds(project):
    shutil.copy(ROOT / "tests/data/lesson-0.2.0.txt", project / "notebooks/copied.py")
    (project / "params/grid.yaml").write_text("copied: {}")
    assert build_project(project) == (1, 1)
