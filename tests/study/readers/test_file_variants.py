"""Files as people save them give the same answer as a clean one, or a message that names the cause."""

import zipfile

import openpyxl
import pytest

from infocut.study.readers.formats import dispatch
from infocut.study.readers.formats import workbook as workbooks

CLEAN = "score,status,note\n0.5,no,é\n1.5,no,\n2.25,yes,\n3,no,\n4.5,yes,\n1200.5,yes,\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "semicolons and decimal commas": EUROPEAN,
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": EUROPEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title and empty rows": "Trial 3, Zürich\n\n,,\n" + CLEAN.replace("3,no,\n", "3,no,\n\n , ,\n") + "\n\n",
    "spaces and case": CLEAN.replace("score,status", " Score , STATUS").replace("4.5,yes", " 4.5 , Yes\u00a0"),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("note,", "note"),
    "an inch mark": CLEAN.replace("é", '5" pot'),
    "escaped quotation marks": CLEAN.replace("é", r'"a \"b\" c"'),
    "spaces as separators": CLEAN.replace(",\n", ",NA\n").replace(",", " "),
    "quoted line break": CLEAN.replace("é", '"a,\nb ""c"""'),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "european thousands": EUROPEAN.replace("1200,5", "1.200,5"),
    "numbers as labels": CLEAN.replace("3,no", "3,0.0").replace(",no,", ",0,").replace(",yes,", ",1,"),
}


@pytest.mark.parametrize("name", SAME)
def test_file_variants_give_same_result(name, threshold):
    marker = threshold(SAME[name])
    assert marker["auc"]["value"] == pytest.approx(8 / 9)
    assert (marker["best"]["youden"]["ties"], marker["n_dropped"]) == ([1.5, 3], 0)
    assert marker == threshold(CLEAN)


@pytest.mark.parametrize(
    "content, options, message",
    [
        (CLEAN.replace("score", "scores"), [], "no column 'score'. Did you mean 'scores'?"),
        (CLEAN.replace("note", "Score").replace("score", "SCORE"), [], "2 columns called 'score'"),
        (CLEAN.replace("4.5,yes", "4.5,yse"), [], "'yse' in row 6 of 'status' is a third label"),
        ("title\n\n" + CLEAN.replace("2.25", "high"), [], "'high' in row 6 of 'score' is not a number"),
        (CLEAN.replace("2.25", '"2,25"'), [], "marks are mixed: '2,25' in row 4"),
        (CLEAN.replace("2.25,yes,", "2,25,yes,x"), [], "Row 4, which starts '2', has more cells"),
        (CLEAN.replace("3,no,", "3,no"), [], "Row 5, which starts '3', has fewer cells"),
        (CLEAN.replace("3,no,", "3,no,,"), [], "Row 5, which starts '3', has more cells"),
        ("score,status\n1,0\n5.5,1,,7\n2,1\n", [], "Row 3, which starts '5.5', has more cells"),
        (CLEAN.replace("é", '"5 pot'), [], "Row 2 opens a quotation"),
        (CLEAN.replace("é", r'"5\""'), [], "Row 2 opens a quotation"),
        (CLEAN + CLEAN, [], "Row 8 repeats the header"),
        ("score,status\n980,0\n1.250,1\n", [], "'1.250' in row 3 of 'score' is ambiguous"),
        ("score;status\n980;0\n1.250;1\n", [], "'1.250' in row 3 of 'score' is ambiguous"),
        ('score,status\n980,0\n"1,250",1\n', [], "'1,250' in row 3 of 'score' is ambiguous"),
        (CLEAN.replace("1.5", "<1"), [], "'<1' in row 3 of 'score' cannot be ranked against '0.5' in row 2"),
        (CLEAN.replace("0.5,no", "<1,no"), ["--threshold", "0.7"], "lies within '<1'"),
        (CLEAN.replace("yes", "no"), [], "one class only"),
        (CLEAN.replace("yes", "ill"), [], "Say which is the case with --case"),
        (CLEAN, ["--case", "yess"], "Did you mean 'yes'?"),
        (CLEAN, ["--case", "no"], "Is lower the case?"),
        (CLEAN, ["--order", "0.5,1.5"], "'2.25' in row 4 of 'score' is not listed"),
        (CLEAN, ["--count", "note"], "is not a number"),
        ("score,status,n\n1,0,2\n2,1,\n", ["--count", "n"], "count in row 3 of 'n' is blank"),
        (CLEAN, ["--prevalence", "5"], "For 5%, give 0.05"),
        (CLEAN, ["--resamples", "1000000"], "limit of 100,000"),
        (CLEAN, ["--min-sensitivity", "1", "--min-specificity", "1"], "Lower --min-sensitivity or --min-specificity"),
        (CLEAN, ["--lower-is-case", "scor"], "Did you mean 'score'?"),
        ("s;y\n1,5;0\n2,5;1\n", [], "seems to be: 's', 'y'"),
        ("score,status\n1,0.02\n2,0.4\n", ["--case-above", "10"], "runs from 0.02 to 0.4"),
        ("score,status\n", [], "no rows"),
        ("score,status\n1,\n2,NA\n", ["--case-above", "10"], "'status' is blank in every row"),
        ("", [], "is empty"),
        (CLEAN.encode("utf-16-le"), [], "cannot be read as UTF-8"),
        (CLEAN.replace("4.5", "4.5%"), [], "'4.5%' in row 6 of 'score' has a % sign but '0.5'"),
        ("id,score,status\na,1,0\nb,2,1\nMedian,1.5,1\n", [], "Row 4, called 'Median', looks like a total"),
    ],
)
def test_errors_name_cause(content, options, message, threshold):
    assert message in threshold(content, *options)


def test_missing_prevalence_is_explained(threshold):
    assert "3 of 6 subjects are cases (0.5)" in threshold(CLEAN, prevalence=None)


def test_decimal_mark_can_be_stated(threshold):
    content = "score;status\n980;0\n1.250;1\n"
    assert threshold(content, "--decimal", "comma")["best"]["youden"]["next_score"] == 1250
    assert threshold(content, "--decimal", "point", "--lower-is-case")["best"]["youden"]["next_score"] == 1.25


def test_blank_rows_are_counted_and_footnote_is_ignored(threshold):
    marker = threshold(CLEAN + "NA,yes,\n7,,\n,,no data\nSource: our lab\n")
    assert (marker["n_dropped"], marker["n_cases"], marker["n_noncases"]) == (3, 3, 3)


def test_case_above_thresholds_measured_status(threshold):
    marker = threshold("score;status\n1;0\n2;12,5\n3;12,6\n4;40\n5;\n", "--case-above", "12.5")
    assert (marker["n_cases"], marker["n_noncases"], marker["n_dropped"]) == (2, 2, 1)


FIELDS = "field,score,status\n" + "".join(f"F{i},{i},{i * i}\n" for i in range(1, 13))


@pytest.mark.parametrize(
    "content, message",
    [
        (FIELDS + "Mean:,7,54", "Row 14, called 'Mean:', looks like a total"),
        (FIELDS + "Min,1,1\nMAX,12,144", "Row 14, called 'Min', looks like a total"),
        (FIELDS.replace("F4", "2025 Total,6,14\nF4"), "Row 5, called '2025 Total', looks like a total"),
        (FIELDS + ",78,650\n\nSource: our lab", "Row 14 looks like a total"),
        (FIELDS + ",6.5,54.17\n,3.6,48.1", "Row 14 looks like a total"),
        (FIELDS.replace("F9,9,", "F9,,") + ",69,650", "Row 14 looks like a total"),
        (FIELDS.replace("F1,", "all,78,650\nF1,"), "Row 2, called 'all', looks like a total"),
    ],
)
def test_summary_row_is_flagged(content, message, threshold):
    assert message in threshold(content, "--case-above", "30")
    skipped = threshold(content, "--case-above", "30", "--rows", "summary=skip")
    assert skipped["n_cases"] + skipped["n_noncases"] + skipped["n_dropped"] == 12


@pytest.mark.parametrize(
    "content, cases",
    [
        (FIELDS + "Max,7,650", 8),
        (FIELDS + "Total,78,", 7),
        ("surgery,score,status\n" + "total,1,20\npartial,2,30\ntotal,3,40\n" * 5 + "total,2,30", 5),
    ],
)
def test_rows_that_resemble_summaries_are_read(content, cases, threshold):
    assert threshold(content, "--case-above", "30")["n_cases"] == cases


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_non_ascii_signs_are_parsed(encoding, threshold):
    marker = threshold("score,status\n≤5,0\n≤5,0\n7,1\n8,1\n".encode(encoding))
    assert marker["best"]["youden"]["threshold"] == "<=5"


def test_rounding_noise_does_not_cross_case_level(threshold, tmp_path):
    path, saved = tmp_path / "book.xlsx", tmp_path / "saved.xlsx"
    book = openpyxl.Workbook()
    for row in ["score", "status"], [1, 0.1], [2, 0.3], [3, 0.5]:
        book.active.append(row)
    book.save(path)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(saved, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b">0.3<", f">{1 - 0.7}<".encode()))
    assert openpyxl.load_workbook(saved).active["B3"].value > 0.3
    assert threshold(saved, "--case-above", "0.3")["n_cases"] == 1


def write_workbook(path, *titles):
    book = openpyxl.Workbook()
    for title in titles:
        sheet = book.create_sheet(title)
        for i, row in enumerate([["Title"], ["Score", "Status"], [1.234, 0], [2.5, 1], ["3", "1"]]):
            for j, value in enumerate(row):
                sheet.cell(i + 3, j + 2, value)
    book.save(path)
    return book


def test_workbook_sheet_selection(threshold, tmp_path):
    path = tmp_path / "book.xlsx"
    book = write_workbook(path, "2025")
    assert threshold(path)["best"]["youden"]["threshold"] == 1.234
    assert threshold(path, "--decimal", "comma")["best"]["youden"]["threshold"] == 1.234
    book["2025"]["B7"] = "oops"
    book.save(path)
    assert "'oops' in row 7" in threshold(path)
    write_workbook(path, "2025", "2026")
    assert "Choose one with --sheet" in threshold(path)
    assert threshold(path, "--sheet", "2026")["n_cases"] == 2
    assert "no sheet '2027'" in threshold(path, "--sheet", "2027")
    path.write_text(CLEAN)
    assert "not a readable xlsx" in threshold(path)


def test_oversized_input_is_rejected(threshold, tmp_path, monkeypatch):
    oversized_path, path = tmp_path / "huge.csv", tmp_path / "book.xlsx"
    with oversized_path.open("wb") as file:
        file.truncate(dispatch.MAX_FILE_BYTES + 1)
    assert "limit of 2 GiB" in threshold(oversized_path)
    book = write_workbook(path, "a")
    book["a"]["XFD1048576"] = 1
    book.save(path)
    assert threshold(path)["n_cases"] == 2  # a stray cell does not count towards any limit
    with zipfile.ZipFile(path) as archive:
        monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", archive.infolist()[0].file_size)
    assert "unpacks to more" in threshold(path)
