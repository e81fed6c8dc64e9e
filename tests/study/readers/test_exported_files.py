"""Files as clinics export them give the right answer or a question, and sound files that resemble them are read."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from support import FAULTS, run_cli_process

BASE = pd.read_csv(FAULTS / "base.csv")


@pytest.fixture
def run(threshold):
    def run_file(file, *options, score="x"):
        return threshold(
            FAULTS / file if isinstance(file, str) else file, *options, score=score, status="y", prevalence=0.1
        )

    return run_file


@pytest.fixture
def printed(cli):
    return lambda file, *options: cli("threshold", FAULTS / file, "--status", "y", "--prevalence", 0.1, *options)[1]


@pytest.mark.parametrize(
    "file, options, rule, auc, dropped",
    [
        ("base.csv", [], 12.4, 0.929, 0),
        *((f"miss_{kind}.csv", [], 13.5, 0.925, 15) for kind in ("blank", "dot", "sasA", "nullbang")),
        ("miss_999.csv", ["--missing", "999"], 13.5, 0.925, 15),
        ("miss_999.csv", ["--missing", "X=999.0"], 13.5, 0.925, 15),
        ("miss_m99.csv", ["--missing", "-99"], 13.5, 0.925, 15),
        ("miss_999.csv", ["--missing", "none"], None, 0.817, 0),
        ("ferritin_plain.csv", [], None, 0.839, 0),
        ("ferritin_semi.csv", ["--decimal", "point"], None, 0.839, 0),
        ("ferritin_de_unicode.txt", ["--decimal", "comma"], None, 0.839, 0),
        ("textnum_de.xlsx", ["--decimal", "comma"], 12.4 * 90, 0.929, 0),
        ("sdrow_clean.xlsx", ["--case-above", 5], 12.4, 0.929, 0),
        ("spacequote.csv", ["--case", "sick"], 12.4, 0.929, 0),
        *((file, [], 12.4, 0.929, 0) for file in ("merged.xlsx", "units.xlsx", "r_write_table.txt")),
        ("pct.xlsx", [], 0.124, 0.929, 0),
    ],
)
def test_exported_file_gives_expected_result(file, options, rule, auc, dropped, run):
    marker = run(file, *options)
    assert (marker["auc"]["value"], marker["n_dropped"]) == (pytest.approx(auc, abs=5e-4), dropped)
    assert rule is None or marker["best"]["information"]["threshold"] == pytest.approx(rule)


@pytest.mark.parametrize(
    "file, options, location, hint",
    [
        ("miss_999.csv", [], "'999' in row 2", "--missing 999"),
        ("miss_m99.csv", [], "'-99' in row 2", "--missing none"),
        ("ferritin_semi.csv", [], "'1,853' in row 2", "--decimal"),
        ("ferritin_de_unicode.txt", [], "'1.853' in row 2", "--decimal"),
        ("textnum_de.xlsx", [], "'1.215' in row 2", "--decimal"),
        ("ditto.csv", [], "Row 11", "stray quotation mark"),
        ("quote_min.csv", [], "Row 3", "stray quotation mark"),
        ("short_row.csv", [], "Row 16", "separator for each blank"),
        ("two_tables.xlsx", [], "Row 123", "--rows appended=skip"),
        ("sdrow.xlsx", ["--case-above", 5], "Row 122, called 'SD'", "--rows summary=skip"),
        ("hidden_excluded.xlsx", [], "Row 2 is hidden", "--hidden-rows use or --hidden-rows skip"),
        ("pct_mixed.xlsx", [], "'15.6%' in row 3", "all in one way"),
        ("pct.xlsx", ["--threshold", 12.4], "stores 12.4% as 0.124", "--threshold 0.124"),
        ("formula_some.xlsx", [], "Row 2 of 'x'", "save it again"),
        ("status_9.csv", [], "'9' in row 2", "--missing y=9"),
        ("redcap_long.csv", [], "No row has both", "one row"),
        ("repeats.csv", [], "Rows 2 and 3", "--cluster record_id"),
        ("base.csv", ["--missing", "z=9"], "z=9", "one of the columns"),
        ("base.csv", ["--threshold", ">3", "--lower-is-case"], "--threshold '>3'", "Drop one"),
    ],
)
def test_ambiguous_file_error_names_location_and_hint(file, options, location, hint, run):
    message = run(file, *options)
    assert location in message and hint in message and "`" not in message and "--case-above" not in message


def test_hidden_rows_are_used_or_skipped(run):
    used, skipped = (
        run("hidden_excluded.xlsx", "--hidden-rows", mode, "--missing", "none") for mode in ("use", "skip")
    )
    assert [marker["n_cases"] + marker["n_noncases"] for marker in (used, skipped)] == [120, 80]


def test_text_summarizes_input(printed, run):
    text = printed("count_blank.csv", "--score", "x", "--count", "n")
    assert "1 dropped (1 with a blank score; 500 subjects in all)" in text
    assert run("count_blank.csv", "--count", "n")["n_dropped_subjects"] == 500
    assert "Read as notes, not subjects: rows 2, 124." in printed("units.xlsx", "--score", "x")
    *_, cases, noncases = printed("base.csv", "--score", "x").splitlines()
    expected = BASE.groupby("y").x.agg(["min", "median", "max"]).to_numpy()
    np.testing.assert_allclose(np.array([noncases.split()[1:], cases.split()[1:]], float), expected)


def test_percentages_are_parsed(printed, run):
    assert "positive if x > 12.4%;" in printed("pct.xlsx", "--score", "x")
    for level in "0.124", "12.4%":
        assert run("pct.xlsx", "--threshold", level)["fixed"]["tp"] == ((BASE.x > 12.4) & (BASE.y == 1)).sum()
    for min_specificity in "99.9%", "0.999":
        marker = run(
            "exact_limit.csv", "--count", "n", "--criterion", "youden", "--min-specificity", min_specificity, score="s"
        )
        assert marker["best"]["youden"]["threshold"] == 1


@pytest.mark.parametrize("rule", [">=10", ">10", "≥ 10", "PHQ9>=10", "PHQ9=>=9.5", "<=-10", "<-10", "-1e-05"])
def test_published_rule_is_taken_as_written(rule, run, tmp_path):
    data = pd.read_csv(FAULTS / "phq.csv")
    data["PHQ9"] *= -1 if "<" in rule else 1
    data.to_csv(tmp_path / "phq.csv", index=False)
    written = rule.removeprefix("PHQ9").removeprefix("=").replace("≥", ">=")
    positive = data.eval(f"PHQ9 {written if written[0] in '<>' else '>' + written}")
    fixed = run(tmp_path / "phq.csv", "--threshold", rule, score="PHQ9")["fixed"]
    assert (fixed["tp"], fixed["fp"]) == (data.y[positive].sum(), (1 - data.y)[positive].sum())


def test_rules_are_formatted_shortly_and_exactly(printed, tmp_path):
    assert "PHQ9 > 10; that is, 11 or more." in printed("phq.csv", "--score", "PHQ9", "--threshold", 10)
    assert "positive if PHQ9 >= 10.\n" in printed("phq.csv", "--score", "PHQ9", "--threshold", ">=10")
    BASE.assign(x=BASE.x / 203).to_csv(tmp_path / "computed.csv")  # 12.4 and 12.5 become 0.06108... and 0.06157...
    assert "x > 0.0611;" in printed(tmp_path / "computed.csv", "--score", "x")


def write_marker_file(values, tmp_path):
    pd.DataFrame({"x": values, "y": np.asarray(values) > np.median(values)}).to_csv(tmp_path / "x.csv", index=False)
    return tmp_path / "x.csv"


RNG = np.random.default_rng(0)
FERRITIN, AGES = RNG.lognormal(5, 1, 200).round(), RNG.integers(18, 90, 200)
RATINGS, COUNTS = RNG.integers(1, 6, 200), RNG.poisson(9, 200)


@pytest.mark.parametrize(
    "values",
    [
        [*FERRITIN, 999],
        [*FERRITIN[FERRITIN < 999], 999],
        [*RNG.binomial(99, 0.97, 200), 99],
        [*RNG.integers(-3, 4, 200)],
        [*RNG.integers(-1, 3, 200)],
        [*RNG.integers(0, 10, 200)],
        [*RNG.normal(0, 4, 200).round()],
        [*RNG.normal(20, 4, 200).round(3)],
        [0.627, 1.250, 2, 3, 4.125],
        [*RNG.integers(1, 100, 50), 99],
    ],
)
def test_valid_columns_that_resemble_faults_are_read(values, run, tmp_path):
    marker = run(write_marker_file(values, tmp_path))
    assert marker["n_cases"] + marker["n_noncases"] == len(values)


@pytest.mark.parametrize(
    "values, code, count",
    [
        (FERRITIN, 999, 9),
        (FERRITIN, -1, 1),
        (FERRITIN, 99999, 1),
        (AGES, 99, 8),
        (AGES, 888, 1),
        (RATINGS, 9, 1),
        (COUNTS, -9, 2),
        (RNG.normal(size=100), -99.9, 1),
        (RNG.random(100), 9.99, 2),
        (RNG.lognormal(3, 1.2, 100).round(1), 99, 12),
        (BASE.x, 666, 6),
        (BASE.x, -100, 2),
        ([-1, -1, *FERRITIN], -2, 3),
    ],
)
def test_undeclared_missing_codes_raise(values, code, count, run, tmp_path):
    assert f"--missing {code}" in run(write_marker_file([*[code] * count, *values], tmp_path))


def test_status_missing_code_does_not_drop_scores(run, tmp_path):
    data = pd.read_csv(FAULTS / "status_9.csv")
    assert run("status_9.csv", "--missing", 9)["n_dropped"] == (data.y == 9).sum()
    data.loc[2, "x"] = 9
    data.to_csv(tmp_path / "both.csv")
    assert "--missing y=9 or --missing x=9" in run(tmp_path / "both.csv", "--missing", 9)
    assert run(tmp_path / "both.csv", "--missing", "y=9")["n_dropped"] == (data.y == 9).sum()


@pytest.mark.parametrize("column_index", [0, 2, 3])
def test_multiline_quoted_field_is_read(column_index, run, tmp_path):
    data = BASE.copy()
    data.insert(column_index, "note", ["seen twice, in May,\nthen well, at home, no cough"] * 3 + [""] * 117)
    data.to_csv(tmp_path / "notes.csv", index=False)
    assert run(tmp_path / "notes.csv") == run("base.csv")


def test_unusual_workbook_layouts(run, tmp_path):
    assert run("formatted_far.xlsx", score="x0")["n_cases"] == 30
    BASE.to_excel(path := tmp_path / "odd.xlsx", startrow=250, index=False)
    book = openpyxl.load_workbook(path)
    book.active["E255"], book.active["E255"].number_format = 4412345678, "[h]:mm"
    book.active["XFD900000"].number_format = "0.0"
    book.save(path)
    assert run(path) == run("base.csv")
    book.active["B260"].number_format = "d-mmm"
    book.save(path)
    assert "row 260 of 'x' is not a number" in run(path)


def test_uncalculated_formula_is_rejected(run, tmp_path):
    with zipfile.ZipFile(FAULTS / "formula_some.xlsx") as source, zipfile.ZipFile(tmp_path / "0.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<v></v>", b"<v>0</v>").replace(b"<v />", b"<v>0</v>"))
    assert openpyxl.load_workbook(tmp_path / "0.xlsx", data_only=True).active["B2"].value == 0
    assert "never calculated" in run(tmp_path / "0.xlsx")


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_spss_and_stata_files(kind, run, tmp_path):
    data, path = pd.read_csv(FAULTS / "miss_999.csv").assign(y=BASE.y + 1), tmp_path / f"data.{kind}"
    labels = {"y": {1: "healthy", 2: "diseased"}}
    if kind == "sav":
        pyreadstat.write_sav(data, path, variable_value_labels=labels)
        assert "--missing 999" in run(path, "--case", "diseased")
        pyreadstat.write_sav(data, path, variable_value_labels=labels, missing_ranges={"x": [999]})
    else:
        data.assign(x=data.x.mask(data.x == 999).astype("float32")).to_stata(path, value_labels=labels)
    assert run(path, "--case", "Diseased") == run(path, "--case", 2) == run("miss_blank.csv")
    assert "holds 'diseased' and 'healthy'" in run(path)
    path.write_text("x,y")
    assert "not a readable" in run(path)


def test_code_that_is_only_labelled_or_shown_as_percentage(run, tmp_path):
    grades = BASE.assign(x=(BASE.x / 2.5).round().clip(1, 8).mask(BASE.id < 5, 9))
    pyreadstat.write_sav(grades, tmp_path / "x.sav", variable_value_labels={"x": {1: "low", 9: "Not assessed"}})
    assert "labelled 'Not assessed'" in run(tmp_path / "x.sav")
    assert run(tmp_path / "x.sav", "--missing", "not assessed")["n_dropped"] == 4
    book = openpyxl.load_workbook(FAULTS / "pct.xlsx")
    book.active["B5"] = 0.99
    book.save(tmp_path / "pct.xlsx")
    assert "--missing 99 " in run(tmp_path / "pct.xlsx")
    assert run(tmp_path / "pct.xlsx", "--missing", "99%")["n_dropped"] == 1


DAMAGE = pd.read_excel(FAULTS / "sdrow_clean.xlsx", engine="openpyxl")
WORDS = [f"{first}{second}" for first in "ABCDEFGHIJKL" for second in "abcdefghij"]


@pytest.mark.parametrize(
    "names, rows",
    [
        (WORDS, [["Mean", round(DAMAGE.x.mean(), 1), round(DAMAGE.y.mean(), 1)]]),
        (WORDS, [["Altogether", round(DAMAGE.x.sum(), 1), round(DAMAGE.y.sum(), 1)]]),
        (WORDS, [[], ["LSD", 1.9, 12], ["CV", 20, 31]]),
        ("T" + DAMAGE.id.astype(str), [["LSD (0.05)", 1.9, 12]]),
    ],
)
def test_trailing_rows_below_table(names, rows, run, tmp_path):
    table = DAMAGE.assign(id=names).to_csv(index=False)
    (tmp_path / "x.csv").write_text(table)
    assert run(tmp_path / "x.csv", "--case-above", 5)["n_cases"] == 60
    (tmp_path / "x.csv").write_text(table + "\n".join(",".join(map(str, row)) for row in rows))
    assert f"Row {122 + rows.count([])}" in run(tmp_path / "x.csv", "--case-above", 5)


def test_unquoted_row_names_and_oddly_named_last_subject(run, tmp_path):
    BASE.set_index(BASE.id * 2).to_csv(tmp_path / "r.txt", sep="\t", index_label=False)
    BASE.assign(id=[*BASE.id[:-1], "extra"]).to_csv(tmp_path / "odd.csv", index=False)
    assert run(tmp_path / "r.txt") == run(tmp_path / "odd.csv") == run("base.csv")


def test_unencodable_output_is_escaped():
    words = ["threshold", FAULTS / "beta.csv", "--score", "β-hCG", "--status", "y", "--prevalence", 0.1]
    process = run_cli_process(*words, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert process.returncode == 0 and r"\u03b2-hCG" in process.stdout
    assert json.loads(run_cli_process(*words, "--json").stdout)["markers"][0]["score"] == "β-hCG"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_error_prints_message(tmp_path):
    (tmp_path / "big.csv").write_text("x,y\n" + "1.5,0\n2.5,1\n" * 2_000_000)
    code = """
import resource, infocut.cli, infocut.study.output.serialization, infocut.study.readers.formats.delimited
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 150_000_000,) * 2)
raise SystemExit(infocut.cli.main("threshold big.csv --score x --status y --prevalence 0.1".split()))
"""
    process = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (process.returncode, process.stderr[:22]) == (1, "infocut: out of memory")
