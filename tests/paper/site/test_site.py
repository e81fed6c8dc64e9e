"""The site, the explorer and the report in headless Chromium. Without a browser, only the files are checked."""

import re
import shutil
from base64 import b64decode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import nbformat
import numpy as np
import pytest
from scipy import stats
from support import FIELD_STUDY_ARGUMENTS, PAIRS, ROOT, compute_exact_information, replace_in_file, run_cli_process

from infocut import Predictor, select_strategy
from infocut.errors import RunError
from infocut.explorer import explore
from infocut.paper.build.workspace import lock_project
from infocut.paper.site.book import build_site
from infocut.paper.site.gallery import iterate_figures

TITLE = "$a_b^$ <b>x</b> *y* {doc}`z`"


def create_untracked_figures(root):
    """A fresh clone lacks figures/more/. Each embedded picture stands in for its files, which saves a full build."""
    (root / "figures/more").mkdir(exist_ok=True)
    for path in root.glob("notebooks/executed/*.ipynb"):
        for cell, figure in iterate_figures(nbformat.read(path, 4)):
            picture = next(output.data["image/png"] for output in cell.outputs if "image/png" in output.get("data", {}))
            for suffix in (".png", ".pdf") if str(figure["name"]).startswith("more/") else ():
                (root / f"figures/{figure['name']}{suffix}").write_bytes(b64decode(picture))


def write_site(root):
    with lock_project(root) as workspace:
        return build_site(workspace).parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The committed book, with a reader's own scenario added."""
    root = tmp_path_factory.mktemp("book")
    for directory in "notebooks", "figures", "params", "examples":
        shutil.copytree(ROOT / directory, root / directory)
    create_untracked_figures(root)
    scenario_yaml = (
        f"  mine:\n    title: '{TITLE}'\n    cases: {{family: gamma, a: 9}}\n    noncases: {{family: gamma, a: 5}}\n"
    )
    replace_in_file(root / "params/scenarios.yaml", "\nscenarios:\n", f"\nscenarios:\n{scenario_yaml}")
    assert run_cli_process("reproduce", root, "--only", "mine").returncode == 0
    (root / "site").mkdir()
    (root / "site/CNAME").write_text("kept")
    return write_site(root)


@pytest.fixture
def page(browser):
    """A phone with no network, on which no script may fail or ask for anything but a file."""
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    yield page
    page.close()
    assert not faults


def test_navigation_follows_leading_runs(site):
    order = ["index.html"]
    while following := re.search(r'class="right-next"\s+href="([^"]+)"', (site / order[-1]).read_text()):
        order.append((site / order[-1]).parent / following[1])
    titles = [re.search(r"<h1>(?:(\w+)\. )?", (site / name).read_text())[1] for name in order]
    assert [title for title in titles if title] == [*map(str, range(1, 19)), *"ABCDEFG"]
    assert (site / "CNAME").exists() and (site / "docs").stat().st_mode == site.stat().st_mode


def test_front_page_and_gallery(site):
    front, gallery = ((site / name).read_text() for name in ("index.html", "gallery.html"))
    assert "0.568" in front and "0.569" in front and "cell_input" not in front
    assert 'alt="binormal-fig1"' not in gallery and "<strong>Figure 11." not in gallery
    assert len(re.findall(r"<h3>\w+ paper, Figure \d+", gallery)) == 15 and "information-3--mine.csv" in gallery


CUT_OFF = """() => [...document.querySelectorAll("table, mjx-container[display] mjx-math, img, pre")]
    .filter((element) => element.getBoundingClientRect().right > 391
        || (element.matches("table, pre") && element.scrollWidth > element.clientWidth + 1))
    .map((element) => element.outerHTML.slice(0, 60) + element.textContent.slice(0, 60))"""


def test_pages_fit_narrow_viewport(site, page):
    lessons = [
        file for file in site.glob("*.html") if "--" not in file.name or "(the lesson)</strong>" in file.read_text()
    ]
    for file in lessons:
        page.goto(file.as_uri())
        if 'class="math' in page.content():
            page.evaluate("MathJax.startup.promise.then(() => null)")
            assert page.locator("mjx-container").count() and not page.locator("mjx-merror").count(), file.name
        assert page.evaluate(CUT_OFF) == [], file.name


def test_custom_scenario_title_is_escaped(site, page):
    page.goto((site / "information-3-results--scenario-4.html").as_uri())
    page.locator("article").get_by_role("link", name=TITLE).click()
    assert TITLE in page.locator("article h1").text_content() and not page.locator("article mjx-container").count()


@pytest.mark.parametrize(
    "query, expected",
    [
        ("0.568", "information-3-results--scenario-4"),
        ("I_max", "information-3-results--scenario-4"),
        ("3.23", "binormal-3.3-separation--example-5"),
        ("cutoff", "binormal-2-bayes"),
        ("gray zone", "beyond-6-levels"),
    ],
)
def test_search_lists_lesson_first_and_no_sheet(query, expected, site, page):
    page.goto(f"{(site / 'search.html').as_uri()}?q={query}")
    page.locator("p.search-summary", has_text="finished").wait_for()
    links = [link.get_attribute("href").partition(".html")[0] for link in page.locator("ul.search a").all()]
    assert links[0] == expected and not [link for link in links if link.endswith(("--scenario-2", "--example-1"))]


@pytest.mark.parametrize("width", [390, 960, 1100, 1280])
def test_search_and_contents_work_at_every_width(width, site, page):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((site / "binormal-2-bayes.html").as_uri())
    if width < 1200:
        page.locator("button.secondary-toggle:visible").click()
    page.locator("nav.page-toc a:visible", has_text="Exercises").click()
    page.wait_for_function("scrollY > 1000 && !document.querySelector('dialog[open]')")
    page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    page.locator("button.search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("cutoff")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=cutoff*")


def test_answers_are_printed(site, page):
    page.goto((site / "binormal-2-bayes.html").as_uri())
    answer = page.locator("details p", has_text="most alarms are now false")
    assert not answer.is_visible()
    page.emulate_media(media="print")
    assert answer.evaluate("element => element.checkVisibility()")


def set_controls(page, **values):
    """Set some of the explorer's controls, and read what it shows."""
    for name, value in values.items():
        control = page.locator(f"#{name}")
        control.select_option(value) if name in ("model", "unit") else control.fill(str(value))
    names = "rule", "tp", "fp", "fn", "tn", "ppv", "npv", "value", "capacity", "verdict", "most-useful"
    return {name: page.locator(f"#{name}").text_content() for name in names}


def test_explorer_shows_published_numbers(site, page):
    page.goto((site / "explorer.html").as_uri())
    readout = set_controls(page, model="Scenario 4", threshold=13, prevalence=0.5)
    assert (readout["rule"], readout["value"]) == ("Positive if score > 13, at prevalence 0.5", "0.568 nats")
    assert readout["capacity"] == "0.569 nats" and "> 25," in set_controls(page, threshold=25)["rule"]
    set_controls(page, threshold=13)
    assert set_controls(page, unit="bits")["value"] == f"{0.568480 / np.log(2):.3f} bits"
    readout = set_controls(page, model="Example 5", threshold=3.23, prevalence="35%", unit="nats")
    assert [readout[cell] for cell in ("tp", "fp", "fn", "tn", "value")] == ["38", "0", "312", "650", "0.040 nats"]
    assert page.locator("#explorer-app svg .title").count() == 6
    for name, threshold, p in ("scenario-3", 5, 0.07), ("scenario-1", 9, 0.9), ("example-3", 2.5, 0.3):
        readout = set_controls(page, model=name.capitalize().replace("-", " "), threshold=threshold, prevalence=p)
        tpp, fpp = (distribution.sf(threshold) for distribution in PAIRS[name])
        expected = Predictor.from_distributions(*PAIRS[name]).table(threshold, p)
        assert [readout["ppv"], readout["npv"]] == [f"{expected.ppv:.3f}", f"{expected.npv:.3f}"]
        assert readout["value"] == f"{float(compute_exact_information(tpp, fpp, p)):.3f} nats"


def test_lesson_links_to_explorer_whose_verdict_is_that_of_package(site, page):
    page.goto((site / "binormal-3.2-proc.html").as_uri())
    page.locator("article").get_by_role("link", name="explorer").click()
    readout = set_controls(page, threshold=1.65, probability=0.3)
    model = Predictor.from_distributions(*PAIRS["example-5"])
    gain, best = model.table(1.65, 0.35).incremental_net_benefit(0.3), select_strategy(model, 0.3, prevalence=0.35)
    assert readout["verdict"].startswith(
        f"Worth having: it gains {1000 * gain:.0f} net cases per 1,000 over treating all"
    )
    assert float(readout["most-useful"]) == pytest.approx(best.threshold, abs=0.01)
    readout = set_controls(page, probability="20%")
    assert readout["verdict"].startswith("Not worth having") and readout["most-useful"] == "no threshold pays"


def test_explorer_keeps_prevalence_and_explains_bad_input(site, page):
    page.goto((site / "explorer.html").as_uri())
    assert set_controls(page, prevalence=0.07, model="Example 2", threshold=1)["rule"].endswith(
        "> 1, at prevalence 0.07"
    )
    page.locator("#threshold").press("ArrowUp")
    assert "> 1.01," in set_controls(page, prevalence=35)["rule"]
    page.locator("#prevalence").press("Tab")
    assert "“35” was not used" in page.locator("#message").text_content()
    assert page.locator("#prevalence").input_value() == "0.07"


def test_explorer_fits_one_screen(site, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((site / "explorer.html").as_uri())
    for option in page.locator("#model option").all_text_contents():
        set_controls(page, model=option)
        box = page.locator("#explorer-app").bounding_box()
        assert box["y"] + box["height"] <= 800 and page.evaluate("scrollY") == 0, option


@pytest.fixture(params=["file", "http"])
def site_url(request, site):
    """The site's address on disk, and on a server that this test starts."""
    if request.param == "file":
        yield site.as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_explorer_controls_and_numbers_agree_after_back(site_url, browser):
    settings = {"model": "Scenario 4", "threshold": "13", "prevalence": "0.2", "probability": "0.6", "unit": "bits"}
    with browser.new_page() as page:
        page.goto(f"{site_url}/explorer.html#example-5")
        expected = set_controls(page, **settings)
        page.locator("article").get_by_role("link", name="Python reference").click()
        page.wait_for_url("**/python.html*")
        page.go_back()
        assert set_controls(page) == expected
        assert {name: page.locator(f"#{name}").input_value() for name in settings} == settings


def test_explorer_counts_rule_that_it_shows(page, tmp_path):
    rng = np.random.default_rng(0)
    is_case = np.arange(1000) < 300
    scores = rng.normal(-1.0 * is_case)
    sample, model = (
        Predictor.from_scores(scores, is_case, lower_is_case=True),
        Predictor.from_distributions(stats.norm(1), stats.norm()),
    )
    explorer = explore({"</script><b>": sample, "model": model})
    (tmp_path / "lab.html").write_text(explorer._repr_html_())
    page.goto((tmp_path / "lab.html").as_uri())
    frame = page.frames[1]
    for typed in -0.5, 0, 1.234:
        readout = set_controls(frame, model="</script><b>", threshold=typed)
        rule = float(re.search(r"score < (\S+),", readout["rule"])[1])
        for threshold in rule, typed:
            assert [readout["tp"], readout["fp"]] == [
                str(np.sum(scores[class_mask] < threshold)) for class_mask in (is_case, ~is_case)
            ]


def test_report_fits_narrow_viewport(page, cli, tmp_path):
    options = ["--prevalence", 0.05, "--cluster", "field", "--by", "region", "--zones", "--cost-ratio", 9]
    assert cli("report", *FIELD_STUDY_ARGUMENTS, *options, "-o", tmp_path / "r.html")[0] == 0
    page.goto((tmp_path / "r.html").as_uri())
    assert page.evaluate(CUT_OFF) == []
    assert len({picture.bounding_box()["x"] for picture in page.locator("img").all()}) == 1


def test_broken_link_fails_build_and_preserves_site(site):
    """It spoils the project that the other tests share, and so comes last."""
    before = (site / "index.html").read_bytes()
    (site.parent / "params/grid.yaml").write_text("overview: {}")  # which makes this build a quick one
    replace_in_file(site.parent / "notebooks/executed/overview.ipynb", "docs/glossary.md", "docs/glossery.md")
    with pytest.raises(RunError, match="glossery"):
        write_site(site.parent)
    assert (site / "index.html").read_bytes() == before
