"""Every example in the manual runs. The lines that install or call make are what CI itself does."""

import doctest
import re
import shlex

import pytest
from support import ROOT, replace_in_file, run_cli_process

from infocut.paper.project import copy_project_template

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_manual_examples_run_and_links_resolve(page, tmp_path, monkeypatch):
    text, names = page.read_text(), {}
    copy_project_template(tmp_path)
    monkeypatch.chdir(tmp_path)
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", text):
        assert (page.parent / link.partition("#")[0]).exists(), link
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner().run(test, clear_globs=False).failed
            names = test.globs
        elif language == "python":
            exec(block, names)
        elif language == "yaml":
            replace_in_file(tmp_path / "params/scenarios.yaml", "scenarios:\n", block)
        elif language != "text":
            for line in re.findall(r"^(?:\$ )?infocut (.*)", block, re.MULTILINE):
                process = run_cli_process(*shlex.split(line))
                assert process.returncode == 0, process.stderr
                if language == "console":
                    assert doctest.OutputChecker().check_output(
                        block.partition("\n")[2], process.stdout, doctest.ELLIPSIS
                    )
