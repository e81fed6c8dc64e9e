"""A published table of thresholds is analysed as the counts behind it."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT

TABLE = "cut,se,sp\n2,0.941,0.569\n3,0.902,0.672\n4,0.863,0.776\n5,0.647,0.966\n"
COLUMNS = ["--score", "cut", "--sensitivity", "se", "--specificity", "sp", "--cases", 51, "--noncases", 58]
COUNTS = [(2, 48, 33), (3, 46, 39), (4, 44, 45), (5, 33, 56)]  # from Hanley and McNeil's ratings


@pytest.fixture
def run_table(cli, tmp_path):
    def run(content, *options, rule=">=", command="threshold"):
        path = tmp_path / "table.csv"
        path.write_text(content)
        return cli(command, path, *COLUMNS, "--rule", rule, "--prevalence", 0.2, "--resamples", 200, *options)

    return run


def test_analysis_equals_that_of_ratings(run_table, threshold):
    options = ["--threshold-probability", 0.3, "--zones"]
    published = json.loads(run_table(TABLE, *options, "--json")[1])["markers"][0]
    ratings = threshold(
        ROOT / "examples/ct_ratings.csv",
        "--case",
        "abnormal",
        "--count",
        "patients",
        *options,
        score="rating",
        prevalence=0.2,
    )
    assert published["auc"] == ratings["auc"]
    assert published["decision"] == ratings["decision"] | {"threshold": ratings["best"]["cost"]["next_score"]}
    for name, rule in ratings["best"].items():
        assert published["best"][name]["estimates"] == rule["estimates"]
        assert published["best"][name]["threshold"] == rule["next_score"]


@pytest.mark.parametrize("rule, sign", [(">=", 1), (">", 1), ("<=", -1), ("<", -1)])
def test_rules_keep_published_thresholds_and_sign(rule, sign, run_table):
    rows = "".join(f"{sign * 10 * cut},{tp / 51:.3f},{tn / 58:.3f}\n" for cut, tp, tn in COUNTS)
    text = run_table(f"cut,se,sp\n{rows}", "--criterion", "youden", rule=rule)[1]
    assert text.startswith(f"The rule: positive if cut {rule} {sign * 40}.\n")
    assert f"4 {rule} {sign * 40} 44 of 51 45 of 58" in " ".join(text.split())
    stated = [f"--threshold={rule}{sign * 30}", f"--zone-thresholds={rule}{sign * 20},{rule}{sign * 50}", "--json"]
    marker = json.loads(run_table(f"cut,se,sp\n{rows}", *stated, rule=rule)[1])["markers"][0]
    assert (marker["fixed"]["tp"], marker["fixed"]["tn"]) == (46, 39)
    assert [level["n_cases"] for level in marker["zones"]["levels"]] == [3, 15, 33]


@pytest.mark.parametrize(
    "content",
    [
        "Table 2\n\nCut;SE;SP\n≥2;94,1;56,9\n≥ 3;90,2;67,2\n\n≥4;86,3;77,6\n≥5;64,7;96,6\n\nCT images\n",
        'sp,cut,se\n97%,5,"65% (50, 78)"\n78%,4,86% [74-94]\n57%,2,94%\n67%,3,90%\n',
        "cut,se,sp\n>1 mg/L,51/51,0\n>=2 mg/L,48/51,57\n3 mg/L*,46/51 (90),67\n4 mg/L,44/51,78\n5 mg/L,33/51,97\n",
        "cut\tse\tsp\n" + "".join(f"{cut}\t{tp / 51}\t{tn / 58}\n" for cut, tp, tn in COUNTS),
    ],
)
def test_table_as_printed_gives_same_counts(content, run_table):
    rows = json.loads(run_table(content, "--json")[1])["published_rows"]
    assert [(row["threshold"], row["tp"], row["tn"]) for row in rows] == COUNTS


def test_workbook_gives_same_counts(cli, tmp_path):
    frame = pd.DataFrame(np.divide(COUNTS, [1, 51, 58]), columns=["cut", "se", "sp"])
    frame.round({"se": 2}).to_excel(tmp_path / "t.xlsx", index=False)
    output = cli("threshold", tmp_path / "t.xlsx", *COLUMNS, "--rule", ">=", "--prevalence", 0.2, "--json")[1]
    assert [(row["threshold"], row["tp"], row["tn"]) for row in json.loads(output)["published_rows"]] == COUNTS


@pytest.mark.parametrize(
    "old, new, options, message",
    [
        ("0.902", "0.912", [], "Row 3 of 'se': No count of 51 cases"),
        ("0.863", "0.922", [], "Row 3 and row 4 are not monotone"),
        ("0.776", "0.655", [], "row 4 is stricter, and yet has a lower specificity"),
        ("0.863", "", [], "in row 4 of 'se' is not a rate"),
        ("0.863", "86.3", [], "in row 2 of 'se' looks like a proportion among percentages"),
        ("\n4,", "\n3,", [], "Row 3 and row 4 have the same threshold"),
        ("\n4,", "\n,", [], "Row 4 has rates but no threshold"),
        ("\n4,", "\n>4,", [], "in row 4 of 'cut' has another sign"),
        ("", "", ["--threshold", ">4"], "must use thresholds of the published table"),
        ("", "", ["--threshold", ">=3.5"], "must use thresholds of the published table"),
        ("", "", ["--threshold-step", 1], "cannot go with --rule"),
        ("", "", ["--status", "se"], "--status is for a file of subjects"),
        ("", "", ["--lower-is-case"], "--rule calls higher scores positive"),
    ],
)
def test_faulty_table_is_refused_and_nothing_is_written(old, new, options, message, run_table, tmp_path):
    code, output = run_table(TABLE.replace(old, new), *options, "-o", tmp_path / "r.html", command="report")
    assert code == 2 and message in output
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_reversed_rule_and_missing_option_get_hints(run_table, cli, tmp_path):
    assert "reverse its sign" in run_table(TABLE, rule="<=")[1]
    assert "also needs --rule" in cli("threshold", tmp_path / "table.csv", *COLUMNS, "--prevalence", 0.2)[1]


def test_column_named_as_complement_is_read_so(cli, tmp_path):
    rows = "".join(f"{cut},{tp / 51:.3f},{1 - tn / 58:.3f}\n" for cut, tp, tn in COUNTS)
    (tmp_path / "t.csv").write_text(f"cut,se,1 - Specificity\n{rows}")
    columns = ["1 - Specificity" if word == "sp" else word for word in COLUMNS]
    output = cli("threshold", tmp_path / "t.csv", *columns, "--rule", ">=", "--prevalence", 0.2, "--json")[1]
    assert [(row["threshold"], row["tp"], row["tn"]) for row in json.loads(output)["published_rows"]] == COUNTS
