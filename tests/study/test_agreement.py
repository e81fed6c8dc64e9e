"""Every output formats one result, so they agree with each other, over seeded studies and combinations of options."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from itertools import pairwise

import matplotlib.style
import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from scipy.special import xlogy
from sklearn.metrics import roc_auc_score
from support import FAULTS, FIELD_STUDY_ARGUMENTS, ROOT

from infocut import Predictor, bootstrap
from infocut.plots.layout import THEME
from infocut.study import analyze_study
from infocut.study.output.formatting import format_interval, format_percentage
from infocut.study.report.figures import Panels, create_panel
from infocut.study.report.page import Report

BREAST = [ROOT / "examples/breast_cancer.csv", "--status", "diagnosis", "--case", "malignant"]
RATINGS = [ROOT / "examples/ct_ratings.csv", "--score", "rating", "--status", "status", "--case", "abnormal"]
RATINGS += ["--count", "patients"]
OPTION_CHOICES = [
    [["--prevalence", value] for value in (0.01, 0.2, 0.6, "sample")],
    [[], [], ["--criterion", "youden"], ["--cost-ratio", 4], ["--cost-ratio", 0.3], ["--threshold", 0.5]],
    [[], ["--zones"], ["--zones"], ["--rule-out", 0.9, "--rule-in", 0.9]],
    [[], [], ["--by", "site"], ["--cluster", "lot"]],
]


def create_study(seed, directory):
    """Return a seeded study's data, with higher scores for cases, and the arguments that analyse it."""
    rng = np.random.default_rng(seed)
    size, sign = int(rng.choice([60, 150, 700])), rng.choice([1, 1, -1])
    is_case = rng.permutation(np.arange(size) % 3 == 0)
    scores = rng.normal(rng.choice([0.3, 1, 2.5]) * is_case, 1 + rng.choice([0, 1]) * is_case).round(
        rng.choice([0, 1, 3])
    )
    data = pd.DataFrame({"x": sign * scores, "y": is_case, "lot": np.arange(size) // 3, "site": np.arange(size) // 100})
    data.to_csv(directory / "study.csv", index=False)
    options = [word for choices in OPTION_CHOICES for word in choices[rng.integers(len(choices))]]
    direction = ["--lower-is-case"] if sign < 0 else []
    return data, [directory / "study.csv", "--score", "x", "--status", "y", "--resamples", 200, *options, *direction]


def compute_information(tpp, fpp, p):
    """Mutual information as the entropy of the result less its conditional entropy."""

    def compute_entropy(share):
        return -xlogy(share, share) - xlogy(1 - share, 1 - share)

    return compute_entropy(p * tpp + (1 - p) * fpp) - p * compute_entropy(tpp) - (1 - p) * compute_entropy(fpp)


def check_rule(rule, p):
    estimates = {
        name: {key: float(value) for key, value in parts.items()}
        for name, parts in rule["estimates"].items()
        if parts["value"] is not None
    }
    sensitivity, specificity = estimates["sensitivity"], estimates["specificity"]
    for rate, correct, incorrect in (sensitivity, rule["tp"], rule["fn"]), (specificity, rule["tn"], rule["fp"]):
        assert rate["low"] <= rate["value"] <= rate["high"]
        assert (rate["high"] < 1 - 1e-12 or not incorrect) and (rate["low"] > 0 or not correct or not rate["value"])
    true_share, false_share = p * sensitivity["value"], (1 - p) * (1 - specificity["value"])
    if true_share + false_share:
        assert estimates["ppv"]["value"] == pytest.approx(true_share / (true_share + false_share))
    assert estimates["youden"]["value"] == pytest.approx(sensitivity["value"] + specificity["value"] - 1, abs=1e-9)


def check_zones(marker, data, rules):
    zones, levels = marker["zones"], marker["zones"]["levels"]
    inclusive, ratios = "left" if marker["lower_is_case"] else "right", []
    for level, bounds in zip(levels, pairwise([None, *zones["thresholds"], None]), strict=bool(levels)):
        in_level = data[data.x.between(float(level["lower"]), float(level["upper"]), inclusive)]
        assert [level["n_cases"], level["n_noncases"]] == [in_level.y.sum(), (~in_level.y).sum()]
        assert set(bounds) - {None} <= {level["lower"], level["upper"]}
        assert level["n_cases"] or level["risk"]["value"] <= marker["prevalence"] + 1e-9
        ratios.append(float(level["likelihood_ratio"]["value"]))
    if len(levels) == 3:
        assert levels[1]["risk"]["value"] == levels[1]["risk"]["apparent"]
    if "rise" in zones["basis"]:
        assert all(lower < upper for lower, upper in pairwise(ratios))
    for rule in rules if levels else []:
        if (rule["tp"], rule["fp"]) == (levels[-1]["n_cases"], levels[-1]["n_noncases"]):
            assert (levels[-1]["risk"], levels[-1]["likelihood_ratio"]) == (
                rule["estimates"]["ppv"],
                rule["estimates"]["lr_positive"],
            )
        if (rule["fn"], rule["tn"]) == (levels[0]["n_cases"], levels[0]["n_noncases"]):
            assert levels[0]["risk"]["value"] == pytest.approx(1 - rule["estimates"]["npv"]["value"])


def check_near_ranges(text, marker, data):
    if not (match := re.search(r"keep 95% of the greatest information in this sample lie at (.*?)\. [AST]", text)):
        return
    sign, thresholds = -1 if marker["lower_is_case"] else 1, np.unique(data.x)
    tpp, fpp = ((sign * data.x[mask].to_numpy()[:, None] > sign * thresholds).mean(0) for mask in (data.y, ~data.y))
    information = compute_information(tpp, fpp, marker["prevalence"]) * (tpp > fpp)
    for low, high in re.findall(r"(-?[\d.]+)(?: to (-?[\d.]+))?", re.sub(r"in \d+ more", "", match[1])):
        in_range = (thresholds >= float(low)) & (thresholds <= float(high or low))
        assert information[in_range].min() >= 0.95 * information.max() - 1e-12


@pytest.mark.parametrize("seed", range(80))
def test_json_and_text_agree(seed, cli, tmp_path):
    data, arguments = create_study(seed, tmp_path)
    code, output = cli("threshold", *arguments, "--json")
    assert code == 0, output
    marker, text = json.loads(output)["markers"][0], cli("threshold", *arguments)[1]
    rules = [rule for rule in (marker["fixed"], *marker["best"].values()) if rule]
    for rule in rules:
        check_rule(rule, marker["prevalence"])
        same_rules = [other for other in rules if (other["tp"], other["fp"]) == (rule["tp"], rule["fp"])]
        assert all(other["estimates"] == rule["estimates"] for other in same_rules)
    headline = marker["fixed"] or marker["best"][json.loads(output)["options"]["criterion"]]
    if marker["verdict"] != "too_few":
        for name in "sensitivity", "specificity":
            printed = re.split(r"\s{3,}", re.search(rf"(?m)^  {name}   .*", text)[0].strip())[-2]
            assert float(printed) == pytest.approx(headline["estimates"][name]["value"], abs=5.01e-4)
    if marker["zones"]:
        check_zones(marker, data, [rule for rule in rules if rule is headline or not rule["too_few"]])
        for level in marker["zones"]["levels"]:
            row = re.search(rf"(?m)^  [<>].*?   {level['n_cases']} +{level['n_noncases']} .*   (\S+) \(.*\)$", text)
            assert float(row[1]) == pytest.approx(level["risk"]["value"], abs=5.01e-4)
    if len(marker["groups"]) == 1:
        assert marker["groups"][0]["estimates"].items() >= headline["estimates"].items()
    check_near_ranges(text, marker, data)


def extract_words(text):
    return re.findall(r"\S+", text)


@pytest.mark.parametrize("seed", range(8))
def test_report_holds_every_line_of_text(seed, cli, tmp_path):
    arguments = create_study(seed, tmp_path)[1]
    assert cli("report", *arguments, "-o", tmp_path / "r.html")[0] == 0
    page = " ".join(extract_words(html.unescape(re.sub("<[^>]*>", " ", (tmp_path / "r.html").read_text()))))
    for line in cli("threshold", *arguments)[1].splitlines():
        assert " ".join(extract_words(line.removesuffix(":"))) in page


@pytest.mark.parametrize("seed, extra", [(1, ["--binormal"]), (3, ["--score", "lot", "--threshold", "lot>-inf"])])
def test_notebook_repeats_analysis_from_any_directory(seed, extra, cli, tmp_path):
    for name in "data", "output", "elsewhere":
        (tmp_path / name).mkdir()
    data = create_study(seed, tmp_path / "data")[0]
    data.assign(lot=data.x.mask(data.index == data.x.idxmin(), -np.inf), x=data.x).to_csv(tmp_path / "data/study.csv")
    lower = ["--lower-is-case", "x"] if data.x[data.y].mean() < data.x[~data.y].mean() else []
    options = ["--prevalence", 0.2, "--cost-ratio", 3, "--by", "site", "--rule-out", 0.9, "--rule-in", 0.9, *lower]
    arguments = [tmp_path / "data/study.csv", "--score", "x", "--status", "y", *options]
    path = tmp_path / "output/n.ipynb"
    code, output = cli("report", *arguments, *extra, "-o", tmp_path / "r.html", "--notebook", path)
    assert code == 0, output
    notebook = nbformat.read(shutil.move(path, tmp_path / "elsewhere"), as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "elsewhere"}}).execute()
    expected = cli("threshold", *arguments, *(word for word in extra if word != "--binormal"))[1]
    assert "".join(output.text for output in notebook.cells[3].outputs) == expected
    assert "image/png" in notebook.cells[5].outputs[-1].data


@matplotlib.style.context(THEME)
def test_panels_mark_one_estimate():
    (marker,) = analyze_study(
        BREAST[0], score="mean_radius", status="diagnosis", case="malignant", prevalence=0.01
    ).markers
    figures = {name: create_panel(*panel) for name, panel in Panels(marker).list_panels().items()}
    for name in "proc", "proc-enlarged", "leaf":
        (diamond,) = (line for line in figures[name].axes[0].lines if line.get_gid() == "chosen")
        assert diamond.get_ydata()[-1] == pytest.approx(marker.headline.estimates["ppv"].value)
    for figure in figures.values():
        figure.draw_without_rendering()
        assert figure.axes[0].yaxis.label.get_window_extent().x0 >= 0


def test_points_on_short_scale_have_distinct_labels():
    keywords = {"score": "rating", "status": "status", "case": "abnormal", "count": "patients", "prevalence": 0.3}
    (marker,) = analyze_study(RATINGS[0], threshold={"rating": ">=4"}, **keywords).markers
    (labels,) = create_panel(*Panels(marker).list_panels()["roc"]).axes[0].artists
    assert sorted(text.get_text() for text in labels.texts if "4" in text.get_text()) == ["> 4", "≥ 4"]


@pytest.mark.filterwarnings("error")
def test_labels_without_glyphs_are_numbered_and_explained(tmp_path):
    data = pd.read_csv(FAULTS / "base.csv")
    data.assign(等级=pd.cut(data.x, 3, labels=["轻", "中", "重"])).to_csv(tmp_path / "x.csv", index=False)
    result = analyze_study(
        tmp_path / "x.csv", score=["x", "等级"], status="y", order={"等级": ["轻", "中", "重"]}, prevalence=0.2
    )
    page = Report(result).render_page(lambda _: None)
    assert "Marker 2 is 等级." in page and "1 is 轻, 2 is 中, 3 is 重." in page


def test_report_illustrates_best_markers_only(tmp_path):
    rng, names = np.random.default_rng(0), list("abcdefg")
    data = pd.DataFrame({name: rng.normal(shift * (np.arange(80) % 2)) for shift, name in enumerate(names, 1)})
    data.assign(y=np.arange(80) % 2, a=data.a.where(data.index < 70)).to_csv(tmp_path / "x.csv", index=False)
    page = Report(
        analyze_study(tmp_path / "x.csv", score=names, status="y", prevalence=0.3, resamples=100)
    ).render_page(print)
    panel_counts = [section.count("<img") for section in page.split('<h2 class="marker">')[1:-2]]
    assert panel_counts[:2] == [0, 0] and min(panel_counts[2:]) >= 6


def test_useful_rule_on_five_point_scale_is_recommended(cli):
    text = cli("threshold", *RATINGS, "--prevalence", "sample", "--cost-ratio", 2)[1]
    assert text.splitlines()[1].startswith("The rule: positive if rating > 3")


def test_flat_curve_is_unsettled(threshold):
    rows = [
        f"{score},{state},{40 + (score - 15) * (1 if state else -1) // 3}" for score in range(30) for state in (0, 1)
    ]
    assert threshold("\n".join(["score,status,n", *rows]), "--count", "n")["verdict"] == "unsettled"


def test_default_leads_and_comparison_has_gains(cli):
    options = ["--score", "mean_texture", "--prevalence", 0.1, "--cost-ratio", 0.2]
    assert cli("threshold", *BREAST, *options)[1].splitlines()[0].endswith("Meanwhile, treat none.")
    text = cli("threshold", *BREAST, *options, "--score", "mean_radius")[1]
    gain, interval = re.search(r"over treating none is (\S+) cases \(95% interval (.*?)\)", text).groups()
    assert re.search(rf"(?m)^  mean_texture .* {gain} cases \({interval}\) +inconclusive$", text)
    assert "net gain is corrected for optimism" in text


@pytest.mark.parametrize("overlap, is_widened", [(2, True), (40, False)])
def test_methods_name_auc_interval(overlap, is_widened, tmp_path):
    pd.DataFrame({"x": [*range(50), *range(50 - overlap, 100 - overlap)], "y": [0] * 50 + [1] * 50}).to_csv(
        tmp_path / "x.csv"
    )
    result = analyze_study(tmp_path / "x.csv", score="x", status="y", prevalence=0.3, resamples=100)
    auc = result.markers[0].auc
    assert ("Newcombe" in Report(result).render_page(print)) == ((auc.low, auc.high) != auc.wald) == is_widened


def test_text_counts_clusters_and_names_next_band(cli):
    assert (
        "31 observations in 12 clusters"
        in cli("threshold", *FIELD_STUDY_ARGUMENTS, "--cluster", "field", "--prevalence", 0.2)[1]
    )
    bands = [FAULTS / "bands.csv", "--score", "x", "--status", "y", "--count", "n", "--prevalence", 0.1]
    assert "x > 20; that is, 35 or more" in cli("threshold", *bands)[1]


def test_zone_with_no_case_gets_no_invented_risk(threshold):
    levels = threshold(FAULTS / "weak_zones.csv", "--zones", score="x", status="y", prevalence=0.2)["zones"]["levels"]
    assert levels[0]["n_cases"] == 0 and levels[0]["risk"]["value"] <= levels[1]["risk"]["value"] < 0.2


@pytest.mark.parametrize(
    "estimate, expected",
    [
        ((0.98, 0.9, 0.999979), "0.900 to over 0.9999"),
        ((0.02, 1.4e-7, 0.1), "under 0.0001 to 0.100"),
        ((64.5, 12.0, 81_065_088), "12.0 to over 1,000"),
        ((0.99995, 0.99991, 1), "0.999910 to 1.000"),
    ],
)
def test_interval_ends_have_no_false_precision(estimate, expected):
    assert format_interval(*estimate) == expected


def test_percentage_is_100_only_if_exact():
    assert list(map(format_percentage, [356 / 357, 1, 0.001, 0])) == ["over 99%", "100%", "under 1%", "0%"]


def test_steadied_threshold_avoids_valley_between_peaks():
    for seed in range(60):
        rng, size = np.random.default_rng(seed), 30 + 10 * (seed % 3)
        is_case = np.arange(2 * size) < size
        scores = rng.normal(is_case + 2 * (rng.random(2 * size) < 0.5), 0.4)
        steadied = bootstrap(Predictor.from_scores(scores, is_case), prevalence=0.5, n_resamples=200, rng=0).steadied
        thresholds = np.sort(scores)
        tpp, fpp = ((scores[mask, None] > thresholds).mean(0) for mask in (is_case, ~is_case))
        information, index = compute_information(tpp, fpp, 0.5) * (tpp > fpp), thresholds.searchsorted(steadied)
        assert information[index] >= 0.75 * min(information[: index + 1].max(), information[index:].max()), seed


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="it needs a pseudo-terminal")
def test_progress_appears_only_on_terminal():
    code = """
import time, infocut.cli, infocut.progress, infocut.study.analysis as analysis
infocut.progress.DELAY_SECONDS = 0
analyze = analysis.analyze_marker
analysis.analyze_marker = lambda *arguments: time.sleep(1) or analyze(*arguments)
infocut.cli.main()
"""
    command = [sys.executable, "-c", code, "threshold", *map(str, RATINGS), "--prevalence", "0.1"]
    reader, terminal = os.openpty()
    on_terminal = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal)
    piped = subprocess.run(command, capture_output=True)
    os.close(terminal)
    assert b"Analysing marker 1 of 1" in os.read(reader, 4096)
    assert (piped.stderr, piped.stdout) == (b"", on_terminal.stdout) and piped.stdout.startswith(b"The rule")


def test_large_study_matches_python_interface(tmp_path):
    """Its markers are analysed in threads, and ranked once for all comparisons."""
    rng, is_case = np.random.default_rng(0), np.arange(12_000) % 3 == 0
    data = pd.DataFrame({name: rng.normal(shift * is_case).round(2) for shift, name in enumerate("abc", 1)})
    data = data.mask(rng.random(data.shape) < [0, 0, 0.05])
    data.assign(y=is_case).to_csv(tmp_path / "x.csv", index=False)
    result = analyze_study(tmp_path / "x.csv", score=list(data), status="y", prevalence=0.2, resamples=100)
    for marker in result.markers:
        expected = bootstrap(Predictor.from_scores(data[marker.name], is_case), prevalence=0.2, n_resamples=100, rng=0)
        assert marker.headline.estimates == expected.estimates
    for (first, second), comparison in result.comparisons.items():
        shared = data.assign(y=is_case).dropna(subset=[first, second])
        difference = roc_auc_score(shared.y, shared[first]) - roc_auc_score(shared.y, shared[second])
        assert (comparison.difference, comparison.n) == (pytest.approx(difference), len(shared))


def test_small_outer_zone_leaves_middle_zone_as_observed(threshold):
    content = "score,status,n\n1,0,1\n2,1,2\n2,0,5\n3,1,37\n3,0,175\n4,1,21\n4,0,19\n"
    levels = threshold(content, "--count", "n", "--rule-out", 0.99, "--rule-in", 0.9, prevalence=0.9)["zones"]["levels"]
    assert levels[1]["likelihood_ratio"]["value"] == pytest.approx((39 / 60) / (180 / 200))
