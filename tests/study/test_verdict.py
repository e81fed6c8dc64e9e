"""The verdict and the options that go with it, through the command line and the report."""

import html
import json
import re
from dataclasses import asdict
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from support import FIELD_STUDY_ARGUMENTS, ROOT

from infocut import Predictor, bootstrap, count_estimates, select_strategy
from infocut.study import analyze_study
from infocut.study.report.figures import Panels, create_panel
from infocut.study.rules import round_to_step

PATH = ROOT / "examples/breast_cancer.csv"
DATA = pd.read_csv(PATH).assign(case=lambda data: data.diagnosis == "malignant")
BREAST = [PATH, "--status", "diagnosis", "--case", "malignant", "--prevalence", 0.1]
RADIUS = [*BREAST, "--score", "mean_radius"]


def read_marker(cli, *arguments):
    code, output = cli("threshold", *arguments, "--json")
    assert code == 0, output
    return json.loads(output)["markers"][0]


@pytest.mark.parametrize(
    "score, t, threshold, opening",
    [
        ("mean_radius", 0.2, None, "Use the test: "),
        ("mean_texture", 0.5, None, "Inconclusive: "),
        ("mean_radius", 0.6, 12, "Treat none rather than use this rule: "),
        ("mean_radius", 0.01, 18, "Treat all rather than use this rule: "),
    ],
)
def test_command_gives_decision_of_python(score, t, threshold, opening, cli):
    arguments = [*BREAST, "--score", score, *(["--threshold", threshold] if threshold else [])]
    marker, text = (
        read_marker(cli, *arguments, "--threshold-probability", t),
        cli("threshold", *arguments, "--threshold-probability", t)[1],
    )
    expected = select_strategy(
        Predictor.from_scores(DATA[score], DATA.case), t, prevalence=0.1, threshold=threshold, rng=0
    )
    assert marker["decision"].items() <= asdict(expected).items()
    assert marker == read_marker(cli, *arguments, "--cost-ratio", (1 - t) / t)
    assert (marker["verdict"] == "recommended") == (expected.strategy == "test")
    printed = re.search(r"is (\S+) cases \(95% interval (\S+) to (\S+)\)", text).groups()
    gain = expected.incremental_net_benefit
    assert text.startswith(opening)
    assert [float(number.replace(",", "")) / 1000 for number in printed] == pytest.approx(
        [gain.value, gain.low, gain.high], rel=0.05
    )


def test_verdict_does_not_need_identified_threshold(threshold):
    rows = [f"{score},{state},40" for score in range(1, 30) for state in (0, 1)]
    content = "\n".join(["score,status,n", "0,0,200", *rows, "30,1,200"])
    assert threshold(content, "--count", "n", "--criterion", "youden")["verdict"] == "unsettled"
    marker = threshold(content, "--count", "n", "--threshold-probability", 0.5)
    assert (marker["decision"]["strategy"], marker["verdict"]) == ("test", "recommended")


def test_other_criterion_is_judged_and_cheaper_rule_is_named(cli):
    arguments = [*RADIUS, "--criterion", "youden", "--threshold-probability", 0.7]
    assert read_marker(cli, *arguments)["decision"]["strategy"] == "inconclusive"
    headline = cli("threshold", *arguments)[1].splitlines()[0]
    assert "the rule chosen by Youden's J" in headline and "But the threshold chosen by cost" in headline


def test_without_costs_range_is_between_predictive_values(cli):
    marker, text = read_marker(cli, *RADIUS), cli("threshold", *RADIUS)[1]
    estimates = marker["best"]["information"]["estimates"]
    assert marker["decision"] is None
    assert f"between {1 - estimates['npv']['value']:.1%} (1 - NPV) and {estimates['ppv']['value']:.0%} (PPV)" in text


def test_markers_are_ranked_by_net_gain(cli):
    text = cli("threshold", *BREAST, "--score", "mean_texture", "--score", "mean_radius", "--cost-ratio", 1)[1]
    assert text.startswith("Use the test: at a threshold probability of 50%, 1 of the 2 rules")
    assert re.search(r"  mean_radius .* use the test\n  mean_texture .* inconclusive\n", text)


def test_bare_table_has_verdict(cli):
    cells = ["table", "--tp", 70, "--fn", 30, "--fp", 20, "--tn", 80, "--prevalence", 0.2]
    decision = json.loads(cli(*cells, "--cost-ratio", 4, "--json")[1])["decision"]
    assert (decision["strategy"], decision["threshold_probability"]) == ("test", 0.2)
    assert decision["incremental_net_benefit"]["value"] == pytest.approx(0.2 * 0.7 - 0.8 * 0.2 / 4)
    assert "finds 140 cases, misses 60 and raises 160 false alarms" in cli(*cells, "--cost-ratio", 4)[1]
    assert cli(*cells, "--threshold-probability", "90%")[1].startswith("Treat none")


@pytest.mark.parametrize("step", ["0.1", "0.25", "3", "0.003"])
@pytest.mark.parametrize("sign", [1, -1])
def test_rounding_moves_scores_to_decimal_multiples(step, sign):
    scores = [Fraction(number, 1000) for number in range(-4000, 4000, 7)] + [Fraction(3, 10)]
    expected = [float(-sign * (-sign * score // Fraction(step)) * Fraction(step)) for score in scores]
    assert round_to_step(np.array(scores, float), float(step), sign < 0).tolist() == expected


def test_step_is_used_in_every_resample_and_not_in_auc(cli):
    marker = read_marker(cli, *BREAST, "--score", "mean_texture", "--threshold-step", 2)
    rounded = Predictor.from_scores(2 * np.ceil(DATA.mean_texture / 2), DATA.case)
    expected, best = bootstrap(rounded, prevalence=0.1, rng=0), marker["best"]["information"]
    assert (best["threshold"], best["interval"]) == (expected.best.threshold, list(expected.interval))
    assert best["corrected"] == expected.corrected < best["value"]
    assert best["tp"] == (DATA.mean_texture[DATA.case] > best["threshold"]).sum()
    assert marker["auc"]["value"] == pytest.approx(roc_auc_score(DATA.case, DATA.mean_texture))


def test_fixed_zones_follow_signs_and_are_not_corrected(cli):
    levels = read_marker(cli, *RADIUS, "--zone-thresholds", ">15,>=12")["zones"]["levels"]
    masks = DATA.mean_radius < 12, DATA.mean_radius.between(12, 15), DATA.mean_radius > 15
    for level, mask in zip(levels, masks, strict=True):
        tp, fp = (mask & DATA.case).sum(), (mask & ~DATA.case).sum()
        expected = count_estimates(tp=tp, fp=fp, fn=212 - tp, tn=357 - fp, prevalence=0.1)["lr_positive"]
        assert (level["n_cases"], level["n_noncases"]) == (tp, fp)
        assert level["likelihood_ratio"]["value"] == pytest.approx(tp / 212 / (fp / 357))
        assert level["likelihood_ratio"] == pytest.approx(asdict(expected), rel=0.03)
    assert "holds no subject" in cli("threshold", *RADIUS, "--zone-thresholds", "15,99")[1]


def test_groups_have_auc_and_real_difference_is_reported(cli, tmp_path):
    rng, is_case, site = np.random.default_rng(0), np.arange(600) % 2, np.arange(600) // 200
    data = pd.DataFrame({"x": rng.normal(1.5 * is_case + site * 0.7), "y": is_case, "site": site})
    data.to_csv(tmp_path / "x.csv", index=False)
    arguments = [tmp_path / "x.csv", "--score", "x", "--status", "y", "--prevalence", 0.3, "--by", "site"]
    marker = read_marker(cli, *arguments)
    expected = [roc_auc_score(group.y, group.x) for _, group in data.groupby("site")]
    assert [group["auc"]["value"] for group in marker["groups"]] == pytest.approx(expected)
    assert marker["heterogeneity"]["specificity"] < 0.001 and marker["heterogeneity"]["auc"] > 0.05
    assert "differ by more than chance in sensitivity" in cli("threshold", *arguments)[1]


def test_rate_heterogeneity_matches_chi_squared_test(threshold):
    content = "score,status,site,n\n1,1,a,150\n0,1,a,50\n1,1,b,128\n0,1,b,72\n1,0,a,20\n0,0,a,80\n1,0,b,20\n0,0,b,80\n"
    p_values = threshold(content, "--count", "n", "--by", "site", "--threshold", 0)["heterogeneity"]
    expected = 3 * stats.chi2_contingency([[150, 50], [128, 72]], correction=False).pvalue
    assert (p_values["sensitivity"], p_values["specificity"]) == (pytest.approx(expected, abs=0.012), 1)


def test_clustered_groups_that_do_not_differ_get_no_caution(cli):
    text = cli("threshold", *FIELD_STUDY_ARGUMENTS, "--cluster", "field", "--by", "region", "--prevalence", 0.2)[1]
    assert "No difference between the groups is beyond chance" in text


@pytest.mark.parametrize(
    "options, message",
    [
        (["--threshold-probability", 20], "such as 0.2 or 20%"),
        (["--threshold-probability", 0], "above 0 and below 1"),
        (["--threshold-probability", 0.2, "--cost-ratio", 4], "Give only one"),
        (["--threshold-step", 0], "must be positive"),
        (["--threshold-step", "0,5"], "decimal point"),
        (["--threshold-step", 100], "give a smaller step"),
        (["--threshold-step", 1, "--threshold", 15], "cannot go with --threshold"),
        (["--zone-thresholds", ">=12"], "needs two thresholds"),
        (["--zone-thresholds", "<12,>=16"], "opposite ways"),
        (["--zone-thresholds", "12,12"], "two different"),
        (["--zone-thresholds", "12,16", "--zones"], "Give only one"),
        (["--zone-thresholds", "12,16", "--threshold", "<14"], "opposite ways"),
        (["--label", " "], "not blank"),
        (["--score", "mean_texture", "--label", "radius"], "must name one of the --score columns"),
    ],
)
def test_bad_option_is_refused_and_earlier_report_is_kept(options, message, cli, tmp_path):
    (tmp_path / "r.html").write_text("earlier")
    code, output = cli("report", *RADIUS, *options, "-o", tmp_path / "r.html")
    assert code == 2 and message in output
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_report_opens_with_verdict_and_is_ready_for_manuscript(cli, tmp_path):
    label, path = "<b>Radius</b> ($µm^$)", tmp_path / "r.html"
    assert cli("report", *RADIUS, "--threshold-probability", 0.2, "--label", f"mean_radius={label}", "-o", path)[0] == 0
    page = path.read_text()
    assert re.search(r'</h1>\s*<p class="rule">Use the test', page) and "<b>" not in page and "mean_radius" not in page
    assert page.count("<img") == len(re.findall(r"<figcaption><strong>Figure \d\.</strong> \S", page)) == 7
    findings = html.unescape(page.partition(">Results</h2>")[2])
    tp, fp = ((DATA.mean_radius[mask] > 15.04).sum() for mask in (DATA.case, ~DATA.case))
    assert f"{label} > 15.04" in findings and f"positive in {tp} of the cases and {fp} of the non-cases" in findings
    assert f"<td>test negative</td><td>{212 - tp}</td><td>{357 - fp}</td><td>{569 - tp - fp}</td>" in page


def test_panels_mark_verdict_at_threshold_probability():
    keywords = {"status": "diagnosis", "case": "malignant", "prevalence": 0.1, "threshold_probability": 0.2}
    (marker,) = analyze_study(PATH, score="mean_radius", **keywords).markers
    panels, gain = Panels(marker).list_panels(), marker.decision.incremental_net_benefit
    decision, posterior = (
        {line.get_gid(): line.get_xydata() for line in create_panel(*panels[name]).axes[0].lines}
        for name in ("decision", "posterior")
    )
    assert decision["up"].tolist() == [[0.2, gain.low], [0.2, gain.high]]
    assert np.interp(0.2, *decision["apparent"].T) == pytest.approx(gain.apparent)
    scores, risks = posterior["curve"].T
    assert ((risks > 0.2) == (scores > marker.decision.threshold)).all()


def test_verdict_against_coarse_step_is_limited_to_its_rule(cli):
    arguments = ["threshold", *RADIUS, "--threshold-probability", 0.02]
    assert cli(*arguments)[1].startswith("Use the test: ")
    opening = cli(*arguments, "--threshold-step", 15)[1].splitlines()[0]
    assert opening.startswith("Treat all rather than use this rule: ") and "among multiples of 15 " in opening


@pytest.mark.parametrize(
    "options, is_expected",
    [
        (["--zones", "--threshold-probability", 0.05], True),
        (["--zones"], False),
        (["--zone-thresholds", ">12,>15", "--threshold-probability", 0.05], False),
    ],
)
def test_chosen_zones_are_said_to_ignore_costs(options, is_expected, cli):
    code, text = cli("threshold", *RADIUS, *options)
    assert code == 0 and ("no account of your costs" in text) == is_expected
