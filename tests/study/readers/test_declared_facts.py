"""The reader obeys what a file declares, reads sound files, and asks questions whose hints run as printed."""

import re
import shlex
import struct
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.csv
import pyreadstat
import pytest
from openpyxl.styles import Font
from sklearn.metrics import roc_auc_score
from support import FAULTS

from infocut.study import read_study

BASE = pd.read_csv(FAULTS / "base.csv")
BASE_AUC = roc_auc_score(BASE.y, BASE.x)


@pytest.fixture
def run(threshold):
    def run_file(file, options=""):
        return threshold(FAULTS / file, *shlex.split(options), score="x", status="y", prevalence=0.1)

    return run_file


def count_subjects(marker):
    return marker["n_cases"] + marker["n_noncases"]


def extract_hints(message):
    """Return each option in the last sentence that starts with "Give", as a shell would receive it."""
    return re.findall(r"--[a-z-]+[ =](?:'[^']*'|\S)+", message[message.lower().rindex("give ") :])


@pytest.mark.filterwarnings("ignore:Cell C5 is marked as a date")
@pytest.mark.parametrize(
    "file",
    [
        "min_summary.csv",
        "age_blank.csv",
        "age_blank.xlsx",
        "zero_formula.xlsx",
        "neghugedate.xlsx",
        "stray_row.xlsx",
        "aligned.txt",
        "late_id.sav",
        "lab_ok.sav",
    ],
)
def test_sound_file_matches_pandas(file, run):
    readers = {
        "csv": pd.read_csv,
        "txt": lambda path: pd.read_csv(path, sep=r"\s+"),
        "sav": lambda path: pyreadstat.read_sav(path)[0],
        "xlsx": lambda path: pd.read_excel(path, usecols=["x", "y"], nrows=200, engine="openpyxl"),
    }
    data = readers[file.rpartition(".")[2]](FAULTS / file)
    marker = run(file)
    assert (count_subjects(marker), marker["auc"]["value"]) == (len(data), pytest.approx(roc_auc_score(data.y, data.x)))


@pytest.mark.parametrize(
    "file, options, cause, hint_index, auc, subject_count",
    [
        ("lab_dk.sav", "", "5 = 'severe', 8 = 'DK'", 0, 0.813, 505),
        ("lab_de.sav", "", "labelled 'keine Angabe'", 0, 0.813, 505),
        ("rate_raw9.csv", "", "'9' in row 7", 0, 0.813, 505),
        ("rate_tally9.csv", "--count n", "'9' in row 12", 0, 0.813, 505),
        ("weighted.sav", "", "weighted by 'wt'", 0, 0.956, 505),
        ("weighted.sav", "", "weighted by 'wt'", 1, 0.873, 120),
        ("class_means_id.csv", "--case sick", "Row 122, called 'Mean'", 1, 0.902, 120),
        ("comment.csv", "", "Row 3, called '#2', starts with #", 1, None, 100),
        ("superscript.xlsx", "", "Row 24 of 'x' has a superscript", 0, 0.820, 40),
        ("struck.xlsx", "", "Row 42 of 'y' is struck out", 1, 0.9475, 40),
        ("struck.xlsx", "", "Row 42 of 'y' is struck out", 0, 0.792, 44),
        ("hidden_only.xlsx", "", "hidden sheet 'Old'", 0, 0.751, 40),
        ("vmerge.xlsx", "", "Row 3 of 'x' is merged", 1, 0.9475, 40),
        ("hmerge.xlsx", "", "Row 2 of 'x' is merged", 0, 0.9475, 40),
        ("row_no_r.xlsx", "", "Row 5 is hidden", 1, None, 80),
        ("two_tables.xlsx", "", "Row 123", 1, BASE_AUC, 120),
        ("cluster_na.csv", "--cluster house", "'NA' in row 2 of 'house'", 0, 0.902, 120),
        ("geno.csv", "--by g", "'AA' and 'Aa'", 0, 0.902, 120),
        ("restart.csv", "--cluster id --by site", "several groups of 'site'", 0, None, 80),
        ("od_onecomma.tsv", "", "'1,050' in row 3", 0, None, 120),
        ("none_two.csv", "--score crp --missing crp=none", "'999.0' in row 22 of 'x'", 0, None, 108),
        ("weak_zones.csv", "--rule-out 0.1 --rule-in 40%", "looks like a score", None, None, None),
    ],
)
def test_question_names_cause_and_hint_runs(file, options, cause, hint_index, auc, subject_count, run):
    message = run(file, options)
    assert cause in message and "delete" not in message.lower()
    if hint_index is not None:
        marker = run(file, f"{options} {extract_hints(message)[hint_index]}")
        assert count_subjects(marker) == subject_count
        assert auc is None or marker["auc"]["value"] == pytest.approx(auc, abs=5e-4)


@pytest.mark.parametrize(
    "file, options, cause",
    [
        ("lab01.sav", "", "Say which is the case with --case"),
        ("zero.csv", "--case sick --missing 0,999", "Repeat --missing for each code"),
        ("unnamed_shift.csv", "", "Row 2, which starts 'Plot AA', has more cells"),
        ("spill_dec.csv", "", "split at a decimal comma"),
        ("scoredate.xlsx", "", "row 5 of 'x' is not a number"),
        ("cutq.csv", "", "Row 202 opens a quotation that is never closed"),
        ("base.csv", "--prevalence 0.05 --prevalence 0.2", "--prevalence is given twice"),
        ("base.csv", "--rows total=skip", "KIND=use or KIND=skip"),
    ],
)
def test_error_names_cause(file, options, cause, run):
    assert cause in run(file, options)


def test_repeated_table_counts_are_rejected(cli):
    code, text = cli("table", *shlex.split("--tp 1 --fp 2 --fn 3 --tn 4 --tp 9 --prevalence 0.1"))
    assert code == 2 and "--tp is given twice" in text


@pytest.mark.parametrize("name", ["Patient ID", "subject no."])
def test_cluster_hint_is_quoted(name, run, tmp_path):
    BASE.assign(id=BASE.id // 2).rename(columns={"id": name}).to_csv(tmp_path / "x.csv", index=False)
    assert run(tmp_path / "x.csv", extract_hints(run(tmp_path / "x.csv"))[0])["n_clusters"] == 61


@pytest.mark.parametrize("name", ["-log p", "it's `odd`"])
def test_missing_hint_survives_awkward_column_name(name, run, tmp_path):
    BASE.assign(**{name: BASE.x.mask(BASE.id < 6, 999)}).to_csv(tmp_path / "x.csv", index=False)
    options = f"--score={shlex.quote(name)}"
    message = run(tmp_path / "x.csv", options)
    hint = message[message.index("--missing") : message.index(" if it is a code")]
    assert count_subjects(run(tmp_path / "x.csv", f"{options} {hint}")) == 120


@pytest.mark.parametrize("name, options", [("titre", ""), ("grade_factor", "--order 0,1,2,3,4"), ("grade_factor", "")])
def test_numeric_labels_are_values(name, options, run):
    assert run(f"{name}.dta", options) == run(f"{name}.csv", options)


def test_numeric_labels_of_status_are_values(run):
    assert run("sev.dta", "--case-above 2")["n_cases"] == 39


def test_partly_labelled_numbers_get_question(run, tmp_path):
    data = BASE.assign(x=(BASE.x // 5).clip(1, 3).mask(BASE.id < 4, 9))
    pyreadstat.write_sav(data, tmp_path / "x.sav", variable_value_labels={"x": {1: "10", 2: "20", 3: "40"}})
    assert "has no label" in run(tmp_path / "x.sav")
    scores = read_study(tmp_path / "x.sav", score="x", status="y", missing=9).scores["x"]
    np.testing.assert_array_equal(scores, data.x.map({1: 10, 2: 20, 3: 40}))


@pytest.mark.parametrize(
    "file, options, tp, fp",
    [
        ("rise.sav", "--threshold '>=0.3'", 17, 6),
        ("rise.xlsx", "--threshold '>=0.1'", 20, 16),
        ("adamts.csv", "--threshold '<10'", 24, 1),
        ("lab_ok.sav", "--threshold '>=moderate'", 266, 139),
    ],
)
def test_fixed_rule_counts(file, options, tp, fp, run):
    marker = run(file, options)
    assert (marker["fixed"]["tp"], marker["fixed"]["fp"]) == (tp, fp)
    assert not file.startswith("rise") or marker["auc"]["value"] == pytest.approx(0.86125)


@pytest.mark.parametrize("suffix, dtype", [("csv", float), ("dta", float), ("dta", np.float32)])
def test_computed_differences_lose_rounding_noise(suffix, dtype, tmp_path):
    before = BASE.x.to_numpy().astype(dtype)
    expected = BASE.id % 7 / 10
    data = BASE.assign(x=(BASE.x + expected).round(1).astype(dtype) - before)
    getattr(data, {"csv": "to_csv", "dta": "to_stata"}[suffix])(path := tmp_path / f"x.{suffix}")
    assert data.x.nunique() > 7 and read_study(path, score="x", status="y").scores["x"].tolist() == expected.tolist()


def test_full_precision_scores_are_not_rounded(tmp_path):
    scores = 1 / (1 + np.exp(np.random.default_rng(0).normal(0, 25, len(BASE))))
    BASE.assign(x=scores).to_csv(tmp_path / "x.csv")
    assert read_study(tmp_path / "x.csv", score="x", status="y").scores["x"].tolist() == scores.tolist()


@pytest.mark.parametrize(
    "file, options, expected",
    [
        ("dup_labels.dta", "--by site", ["North", "Other (3)", "Other (4)", "South"]),
        ("hours.sav", "--by t", [f"{hours:02}:00:00" for hours in range(0, 120, 12)]),
        ("bigcode2.sav", "--by g", ["20000000001", "A"]),
        ("late_date.dta", "--by visit", ["(blank)", "2020-01-01", "2020-01-02", "2020-01-03"]),
        ("bigdate.sav", "--by visit", ["2023-04-04 15:06:40", "318153-04-13"]),
        ("quoteedit.csv", "--by g", ['Ward, "A"', 'Ward,"A"']),
        ("cp1252_81.csv", "--by g", ["Bern\x81", "Genève", "Zürich"]),
        ("geno.csv", "--by g --letter-case keep", ["AA", "Aa", "aa"]),
        ("geno.csv", "--by dose", ["1", "1,000", "10", "100"]),
    ],
)
def test_groups_hold_every_subject(file, options, expected, run):
    marker = run(file, options)
    assert [group["name"] for group in marker["groups"]] == expected
    assert sum(group[cell] for group in marker["groups"] for cell in ("tp", "fp", "fn", "tn")) == count_subjects(marker)


def test_cluster_scope_nests_restarting_identifiers(run):
    nested, crossed = (run("restart.csv", f"--cluster id --by site --cluster-scope {s}") for s in ("group", "study"))
    assert (nested["n_clusters"], crossed["n_clusters"]) == (40, 10)
    assert nested["auc"]["se"] == pytest.approx(run("restart.csv", "--cluster key --by site")["auc"]["se"])


def test_declared_codes_are_counted(run, cli):
    assert run("min_limit999.csv", "--missing 999")["n_dropped"] == 1
    zero_count = (pd.read_csv(FAULTS / "zero.csv").x == 0).sum()
    options = shlex.split("--score x --status y --case sick --prevalence 0.1 --missing 0 --missing 999 --missing 77")
    text = cli("threshold", FAULTS / "zero.csv", *options)[1]
    assert f"the code '0': {zero_count} in x." in text and "the code '77': none." in text


def test_case_level_may_be_percentage(run):
    damage = pd.read_csv(FAULTS / "dam.csv").y.str.rstrip("%").astype(float)
    assert run("dam.csv", "--case-above 10%")["n_cases"] == (damage > 10).sum()


def test_invalid_byte_in_unused_label_is_ignored(run):
    assert run("enc_label.sav", "--case infectZZ") == run("backslash.xlsx")


def test_spss_text_and_weight_follow_declarations(run, tmp_path):
    data = BASE.assign(note="n" * 600, größe=2.0, y=BASE.y.map({0: "sain", 1: "infecté"}))[["note", "y", "x", "größe"]]
    pyreadstat.write_sav(data, path := tmp_path / "x.sav")
    content = bytearray(path.read_bytes())
    content[76:80] = content[68:72]  # the weight is the last slot of a record
    path.write_bytes(content)
    assert struct.unpack("<i", content[76:80])[0] > 75 and "--count 'größe'" in run(path, "--case infecté")
    assert run(path, "--case infecté --count größe")["n_cases"] == 2 * BASE.y.sum()


@pytest.mark.parametrize("suffix", ["xls", "ods", "sas7bdat", "xpt", "por", "zsav"])
def test_other_formats_match_csv(suffix, run, tmp_path):
    writers = {"sas7bdat": pyreadstat.write_sas7bdat, "xpt": pyreadstat.write_xport, "por": pyreadstat.write_por}
    path = FAULTS / f"base.{suffix}" if suffix in ("xls", "ods") else tmp_path / f"base.{suffix}"
    if not path.exists():
        writers.get(suffix, lambda data, path: pyreadstat.write_sav(data, path, compress=True))(BASE, path)
    assert run(path) == run("base.csv")


@pytest.mark.parametrize(
    "suffix, name", [("rds", "an R data file"), ("xlsb", "xlsb workbook"), ("xls", "xls workbook")]
)
def test_unreadable_format_is_named(suffix, name, run, tmp_path):
    (tmp_path / f"x.{suffix}").write_bytes(b"\x1f\x8b\0\0")
    assert name in run(tmp_path / f"x.{suffix}")


@pytest.mark.parametrize("rename", [str.upper, lambda name: name.removeprefix("xl/")])
def test_workbook_parts_are_found_by_relationships(rename, run, tmp_path):
    with zipfile.ZipFile(FAULTS / "age_blank.xlsx") as source, zipfile.ZipFile(tmp_path / "x.xlsx", "w") as target:
        for name in source.namelist():
            content = source.read(name).replace(b'"xl/workbook.xml', f'"{rename("xl/workbook.xml")}'.encode())
            target.writestr(rename(name), content)
    assert run(tmp_path / "x.xlsx") == run("age_blank.csv")


def test_formatting_matters_only_in_used_cells(run, tmp_path):
    BASE.assign(note="a").to_excel(path := tmp_path / "x.xlsx", index=False)
    book = openpyxl.load_workbook(path)
    book.active["D5"].font, book.active["D6"], book.active.column_dimensions["A"].hidden = (
        Font(strike=True),
        "=1/0",
        True,
    )
    book.active.merge_cells("D7:D9")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(path)
    assert run(path) == run("base.csv")
    book.active["B9"].number_format = '"<"0.0'
    book.save(path)
    assert "Row 9 of 'x' has a number format" in run(path)
    book.active.column_dimensions["B"].hidden = True
    book.save(path)
    assert "--rows hidden-column=use" in run(path)


@pytest.mark.parametrize("cell, expected", [("#DIV/0!", np.nan), ("#WERT!", np.nan), ("１２．５", 12.5), ("＜1", 1)])
def test_error_values_and_full_width_characters(cell, expected, tmp_path):
    (tmp_path / "x.csv").write_text(f"x,y\n2,0\n{cell},0\n3,1\n")
    assert read_study(tmp_path / "x.csv", score="x", status="y").scores["x"][1] == pytest.approx(expected, nan_ok=True)


def test_superscript_character_is_no_digit(threshold):
    assert "'42¹' in row 3 of 'score' is not a number" in threshold("score,status\n2,0\n42¹,0\n3,1\n")


def test_sparse_subject_after_empty_rows_is_dropped(run, tmp_path):
    lines = BASE.assign(id="P" + BASE.id.astype(str)).to_csv(index=False).splitlines()
    (tmp_path / "x.csv").write_text("\n".join([*lines[:60], "", "", "P200,,", *lines[60:]]))
    assert (count_subjects(marker := run(tmp_path / "x.csv")), marker["n_dropped"]) == (120, 1)


def test_blank_row_does_not_load_unused_columns(tmp_path, monkeypatch):
    parsed_counts, read_csv = [], pyarrow.csv.read_csv

    def record_width(*arguments):
        table = read_csv(*arguments)
        parsed_counts.append(table.num_columns)
        return table

    monkeypatch.setattr(pyarrow.csv, "read_csv", record_width)
    header, padding = "x,y," + ",".join(f"c{i}" for i in range(500)), ",1" * 500
    (tmp_path / "x.csv").write_text("\n".join([header, *(f"{i},{i % 2}{padding}" for i in range(20)), f",{padding}"]))
    study = read_study(tmp_path / "x.csv", score="x", status="y")
    assert np.isnan(study.is_case).tolist() == [False] * 20 + [True] and parsed_counts == [2]


NAMED_ROWS = BASE.assign(id="P" + BASE.id.astype(str)).to_csv(index=False).splitlines()
STATISTIC_ROWS = ["Mean,12.5,1", "SD,2.5,1", "n,60,1"]


@pytest.mark.parametrize(
    "lines, kind",
    [
        ([*NAMED_ROWS, "Excluded patients,,", "Q1,20,0"], "appended"),
        ([*NAMED_ROWS, "", "Table 2,,", "Q1,20,0"], "appended"),
        ([*NAMED_ROWS, "", "name,age,sex", "Q1,20,0"], "appended"),
        ([*NAMED_ROWS[:61], *STATISTIC_ROWS, *NAMED_ROWS[61:], *STATISTIC_ROWS], "summary"),
        ([*NAMED_ROWS, "SD,2.5,1", "SD,2.1,0", "Source: clinic records,,"], "summary"),
        ([*NAMED_ROWS[:9], "#P300,20,0", *NAMED_ROWS[9:]], "comment"),
    ],
)
@pytest.mark.parametrize("options", ["", "--cluster id"])
def test_skipping_flagged_rows_gives_clean_result(lines, kind, options, run, tmp_path):
    (tmp_path / "x.csv").write_text("\n".join(lines))
    assert f"--rows {kind}=skip" in run(tmp_path / "x.csv", options)
    marker = run(tmp_path / "x.csv", f"{options} --rows {kind}=skip")
    assert (count_subjects(marker), marker["auc"]["value"]) == (120, pytest.approx(BASE_AUC))


@pytest.mark.parametrize(
    "line",
    ["\nP200 (withdrew),,", "# a comment", f"P200,,{'':>200000}", "P2\0,,"],
    ids=["sparse", "comment", "long", "nul"],
)
def test_harmless_line_within_table_is_read(line, run, tmp_path):
    (tmp_path / "x.csv").write_text("\n".join([*NAMED_ROWS[:60], line, *NAMED_ROWS[60:], "Source: Lee et al., 2019"]))
    assert count_subjects(run(tmp_path / "x.csv")) == 120


def test_adjacent_codes_do_not_mask_each_other(run, tmp_path):
    BASE.assign(x=(BASE.x // 4).clip(1, 5).mask(BASE.id < 8, 9).mask(BASE.id == 8, 8)).to_csv(tmp_path / "x.csv")
    assert "--missing 8 " in run(tmp_path / "x.csv") and "--missing 9 " in run(tmp_path / "x.csv", "--missing 8")


@pytest.mark.parametrize("count", ["70%", "<=5", "inf"])
def test_count_must_be_plain_number(count, threshold):
    rows = [f"{score},{score % 2},{count if count.endswith('%') or score == 1 else 9}" for score in range(4)]
    assert "must be a whole number" in threshold("\n".join(["score,status,n", *rows]), "--count", "n")


def test_labelled_bands_keep_their_codes(run, tmp_path):
    data = BASE.assign(x=pd.qcut(BASE.x, 3, labels=False) + 1.0)
    pyreadstat.write_sav(data, tmp_path / "x.sav", variable_value_labels={"x": {1: "<10", 2: "10-19", 3: "20-29"}})
    assert run(tmp_path / "x.sav")["auc"]["value"] == pytest.approx(roc_auc_score(data.y, data.x))


@pytest.mark.parametrize("label", ["None", "2=unsure"])
def test_third_label_hint_runs(label, run, tmp_path):
    BASE.assign(y=BASE.y.astype(str).mask(BASE.id == 5, label)).to_csv(tmp_path / "x.csv")
    assert run(tmp_path / "x.csv", extract_hints(run(tmp_path / "x.csv"))[0])["n_dropped"] == 1


def test_formulas_that_return_empty_text_are_empty_rows(run, tmp_path):
    cells = '<c r="{0}300" t="str"><f>IF(1,"")</f><v></v></c>'
    row = f'<row r="300">{cells.format("B")}{cells.format("F")}</row><row r="301"><c r="F301"><v>7</v></c></row>'
    with zipfile.ZipFile(FAULTS / "age_blank.xlsx") as source, zipfile.ZipFile(tmp_path / "x.xlsx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</sheetData>", f"{row}</sheetData>".encode()))
    assert read_study(tmp_path / "x.xlsx", score="x", status="y").is_case.size == 201  # row 301 may be a subject
