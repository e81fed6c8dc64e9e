"""What `threshold`, `report` and `table` say: seeds, zones, subgroups, verdicts, panels and published rates."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from support import FAULTS, ROOT

from infocut.maths.criteria import CRITERIA, UNCONSTRAINED_CRITERIA, Criterion
from infocut.maths.measures import Measure
from infocut.study import analyze_study
from infocut.study.options import CHOICES
from infocut.study.report.figures import Panels, create_panel

BREAST = ROOT / "examples/breast_cancer.csv"
DATA = pd.read_csv(BREAST).assign(case=lambda data: data.diagnosis == "malignant")
RADIUS = [BREAST, "--score", "mean_radius", "--status", "diagnosis", "--case", "malignant", "--prevalence", 0.1]
RATINGS = [
    ROOT / "examples/ct_ratings.csv",
    "--score",
    "rating",
    "--status",
    "status",
    "--case",
    "abnormal",
    "--count",
    "patients",
]


@pytest.fixture
def marker(cli):
    return lambda *words: json.loads(cli("threshold", *words, "--json")[1])["markers"][0]


def test_seed_reaches_bootstrap(marker):
    first, other = (marker(*RADIUS, "--seed", seed)["best"]["information"]["corrected"] for seed in (0, 1))
    assert first != other == pytest.approx(first, abs=0.002)


def test_printed_partial_auc(cli):
    assert "partial AUC 0.887 over specificity 0.8 to 1" in cli("threshold", *RADIUS)[1]  # pROC's 0.88716975
    assert "partial AUC 0.938 over specificity 0 to 1" in cli("threshold", *RADIUS, "--partial-auc", 0)[1]


def test_report_draws_intervals_on_matching_axes():
    (result,) = analyze_study(
        BREAST, score="mean_texture", status="diagnosis", case="malignant", prevalence=0.3
    ).markers
    axes = {name: create_panel(*panel).axes[0] for name, panel in Panels(result).list_panels().items()}
    low, high = result.chosen.bootstrap.interval
    thresholds = np.unique(DATA.mean_texture[DATA.mean_texture.between(low, high)])
    tpp, fpp = (
        (DATA.mean_texture[DATA.case == state].to_numpy()[:, None] > thresholds).mean(0) for state in (True, False)
    )
    risks = [0.3 * (1 - tpp) / (0.3 * (1 - tpp) + 0.7 * (1 - fpp)), 0.3 * tpp / (0.3 * tpp + 0.7 * fpp)]
    for panel, band, across, up in ("roc", [fpp, tpp], "tnp", "tpp"), ("proc", risks, "npv", "ppv"):
        drawn, x, y = (
            {line.get_gid(): line.get_xydata().T for line in axes[panel].lines},
            result.headline.estimates[across],
            result.headline.estimates[up],
        )
        np.testing.assert_allclose(drawn["band"], band)
        np.testing.assert_allclose(drawn["across"], [[1 - x.low, 1 - x.high], [y.value] * 2])
        np.testing.assert_allclose(drawn["up"], [[1 - x.value] * 2, [y.low, y.high]])


def test_most_informative_zones(marker):
    zones = marker(*RADIUS, "--zones")["zones"]
    counts = pd.crosstab(np.digitize(DATA.mean_radius, zones["thresholds"], right=True), DATA.case).to_numpy()
    assert [[level["n_noncases"], level["n_cases"]] for level in zones["levels"]] == counts.tolist()
    with np.errstate(divide="ignore"):
        ratios = counts[:, 1] / 212 / (counts[:, 0] / 357)
    for level, ratio in zip(zones["levels"], ratios, strict=True):
        assert level["likelihood_ratio"]["low"] < float(level["likelihood_ratio"]["apparent"]) == pytest.approx(ratio)
        assert level["risk"]["low"] < level["risk"]["apparent"] == pytest.approx(1 / (1 + 9 / ratio))
    assert zones["levels"][0]["risk"]["value"] > zones["levels"][0]["risk"]["apparent"]  # chosen to look safe


def test_conventional_zones(marker, cli):
    cases, noncases = (np.sort(DATA.mean_radius[DATA.case == state]) for state in (True, False))
    rule_out = DATA.mean_radius[DATA.mean_radius < cases[10]].max()  # 10 of 212 may be missed, and 17 of 357 flagged
    assert marker(*RADIUS, "--rule-out", "95%", "--rule-in", 0.95)["zones"]["thresholds"] == [rule_out, noncases[-18]]
    assert "no grey zone" in cli("threshold", *RADIUS, "--rule-out", 0.7, "--rule-in", 0.7)[1]
    text = cli("threshold", *RATINGS, "--prevalence", 0.1, "--rule-out", 0.99, "--rule-in", 0.95)[1]
    assert "No threshold rules anyone out" in text and "> 4" in text
    assert "come as a pair" in cli("threshold", *RADIUS, "--rule-in", 0.9)[1]


def test_subgroups_get_pooled_rule(marker, cli, tmp_path):
    site = np.where(DATA.case & (DATA.index < 20), "only cases", np.array(["A", "a ", "B", ""])[DATA.index % 4])
    DATA.assign(site=site).to_csv(tmp_path / "sites.csv", index=False)
    result = marker(tmp_path / "sites.csv", *RADIUS[1:], "--by", "site")
    groups = {group["name"].lower(): group for group in result["groups"]}
    assert list(groups) == ["(blank)", "a", "b", "only cases"]
    in_b = DATA[site == "B"]
    assert [groups["b"]["tp"], groups["b"]["fp"]] == [
        (in_b.mean_radius[in_b.case == state] > 15.04).sum() for state in (1, 0)
    ]
    assert (
        groups["b"]["estimates"]["sensitivity"]["low"]
        < result["best"]["information"]["estimates"]["sensitivity"]["low"]
    )
    assert groups["only cases"]["estimates"]["specificity"]["value"] is None
    assert "0 of 0" in cli("threshold", tmp_path / "sites.csv", *RADIUS[1:], "--by", "site")[1]


def test_clusters_widen_intervals_and_are_counted(marker, cli):
    words = [FAULTS / "repeats.csv", "--score", "x", "--status", "y", "--prevalence", 0.1, "--cluster"]
    clustered, independent = marker(*words, "record_id"), marker(*words, "none")
    assert (clustered["n_clusters"], independent["n_clusters"]) == (20, None)
    assert clustered["auc"]["se"] > 3 * independent["auc"]["se"]
    text = cli("threshold", *words, "record_id")[1]
    assert text.startswith("These data do not show") and "only 20 clusters" in text and clustered["recommended"] is None


def test_text_gives_threshold_interval_and_rival_peak(cli, tmp_path):
    text = cli("threshold", *RATINGS, "--prevalence", "sample")[1]
    assert text.startswith("The rule") and "best threshold: 1 to 4." in text and "PSEP" not in text
    (tmp_path / "twin.csv").write_text("x,y,n\n1,0,500\n2,1,490\n3,0,500\n4,1,510\n1,1,9\n4,0,9\n")
    text = cli(
        "threshold", tmp_path / "twin.csv", "--score", "x", "--status", "y", "--count", "n", "--prevalence", 0.5
    )[1]
    assert "A rival peak does almost as well: 1 (sensitivity 99%" in text


def test_bits_change_display_and_not_json(cli, marker):
    nats = marker(*RADIUS, "--unit", "bits")["best"]["information"]["value"]
    assert nats == marker(*RADIUS)["best"]["information"]["value"]
    assert re.search(rf"information \(bits\) +{nats / np.log(2):.3f}", cli("threshold", *RADIUS, "--unit", "bits")[1])


def test_validation_shows_no_other_threshold_and_writes_its_panels(cli, tmp_path):
    options = ["--threshold", ">=15", "--cost-ratio", 9, "--figures", tmp_path / "f", "-o", tmp_path / "r.html"]
    assert cli("report", *RADIUS, *options)[0] == 0
    page = (tmp_path / "r.html").read_text()
    assert (
        "15.04" not in re.sub('src="[^"]*"', "", page) and "0.900 for treating all and 0.900 for treating none" in page
    )
    assert f"<td>test positive</td><td>{(DATA.mean_radius[DATA.case] >= 15).sum()}</td>" in page
    names = {
        f"{panel}.{kind}"
        for panel in ("scores", "cost", "roc", "proc", "leaf", "decision")
        for kind in ("pdf", "svg", "png")
    }
    assert names <= {path.name for path in (tmp_path / "f").iterdir()}
    with Image.open(tmp_path / "f/roc.png") as picture:
        assert (picture.width, round(picture.info["dpi"][0])) == (1050, 300)


def test_table_command_accepts_published_rates(cli):
    sizes = ["--cases", 51, "--noncases", 580, "--prevalence", 0.1]
    code, text = cli("table", "--sensitivity", "86.3%", "--specificity", 0.78, *sizes)
    assert code == 0 and "44 of 51 cases." in text and "452 of 580 non-cases (any count from 450 to 455" in text
    assert json.loads(cli("table", "--sensitivity", 0.86, "--specificity", 1, *sizes, "--json")[1])["fn"] == 7
    assert "No count of 51 cases" in cli("table", "--sensitivity", "85.0%", "--specificity", 0.78, *sizes)[1]
    assert "either all of" in cli("table", "--sensitivity", 0.86, "--tp", 4, *sizes)[1]


def test_zone_shares_are_weighted_by_prevalence(marker, cli):
    zones = marker(*RADIUS, "--zones")["zones"]
    level_index = np.digitize(DATA.mean_radius, zones["thresholds"], right=True)
    expected = pd.crosstab(level_index, DATA.case, normalize="columns").to_numpy() @ [0.9, 0.1]
    assert [level["share"] for level in zones["levels"]] == pytest.approx(expected)
    printed = re.findall(r"(?m)^  [≤><].* (\d+)% ", cli("threshold", *RADIUS, "--zones")[1])
    assert list(map(int, printed)) == (100 * expected).round().tolist()


@pytest.fixture
def sites(tmp_path):
    """The breast masses in two sites, and the arguments that analyse them by site."""
    data = DATA.assign(site=np.array(["A", "B"])[DATA.index % 2])
    data.to_csv(tmp_path / "sites.csv", index=False)
    return data, [tmp_path / "sites.csv", *RADIUS[1:], "--by", "site"]


def test_subgroup_rates_subtract_pooled_optimism(marker, sites):
    data, arguments = sites
    result = marker(*arguments)
    pooled = result["best"]["information"]["estimates"]
    is_correct = (data.mean_radius > 15.04) == data.case
    for group in result["groups"]:
        for name, state in ("sensitivity", True), ("specificity", False):
            apparent = is_correct[(data.site == group["name"]) & (data.case == state)].mean()
            optimism = pooled[name]["apparent"] - pooled[name]["value"]
            assert optimism > 0.001 and group["estimates"][name]["value"] == pytest.approx(apparent - optimism)


def test_subgroup_table_prints_each_rate_under_its_heading(cli, sites):
    data, arguments = sites
    text = cli("threshold", *arguments, "--threshold", 15)[1]
    header, row = (re.split(r"\s{3,}", re.search(rf"(?m)^  {name}   .*", text)[0].strip()) for name in ("site", "A"))
    cells, site = dict(zip(header, row, strict=True)), data[data.site == "A"]
    assert cells["sensitivity"].startswith(f"{(site.mean_radius[site.case] > 15).mean():.3f} ")
    assert cells["specificity"].startswith(f"{(site.mean_radius[~site.case] <= 15).mean():.3f} ")


def test_subgroup_intervals_do_not_narrow_when_clustered_rows_are_copied(marker, sites, tmp_path):
    data, arguments = sites
    data.loc[data.index.repeat(9)].to_csv(tmp_path / "copies.csv", index_label="mass")
    original = marker(*arguments, "--threshold", 15)
    copied = marker(tmp_path / "copies.csv", *arguments[1:], "--threshold", 15, "--cluster", "mass")
    widths = [
        [group["estimates"]["sensitivity"]["high"] - group["estimates"]["sensitivity"]["low"] for group in groups]
        for groups in (original["groups"], copied["groups"])
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


@pytest.mark.parametrize("case, expected", [(["malignant"], "Higher"), (["benign", "--lower-is-case"], "Lower")])
def test_text_states_score_direction(cli, case, expected):
    text = cli("threshold", *RADIUS[:5], "--case", *case, "--prevalence", 0.1)[1]
    assert re.findall(r"(\w+) scores point to a case", text) == [expected]


def test_command_line_offers_every_criterion():
    assert set(CHOICES["criterion"]) == {*CRITERIA, "cost"}


def test_added_criterion_gets_estimates_where_optima_coincide(threshold, monkeypatch):
    measure = Measure("geometric_mean", lambda table: np.sqrt(table.tpp * table.tnp))
    for registry in CRITERIA, UNCONSTRAINED_CRITERIA:
        monkeypatch.setitem(registry, measure.name, Criterion(measure, "maximise the geometric mean"))
    rows = [f"{score},{int(score >= 20 or score in (3, 7))}" for score in range(40)]
    optima = threshold("\n".join(["score,status", *rows]))["best"]
    assert optima["geometric_mean"]["threshold"] == optima["youden"]["threshold"] == 19
    assert optima["geometric_mean"]["value"] == pytest.approx(np.sqrt(20 / 22))
