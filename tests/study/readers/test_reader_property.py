"""A clean table, saved in any legitimate style and then damaged, gives the clean answer or a refusal."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from infocut import InputError
from infocut.study import read_study

DAMAGES = ["none", "code", "ditto", "short", "long", "summary", "second table", "grouped", "footnote", "units"]


def create_clean_table(rng, damage):
    size = int(rng.integers(30, 90))
    is_case = rng.permutation(np.arange(size) % 3 == 0)
    scores = (
        rng.lognormal(6.5 + is_case, 0.5).round() if damage == "grouped" else rng.normal(12 + 3 * is_case, 2).round(2)
    )
    names = [[f"{i}", f"P-{i:03}"][size % 2] for i in range(1, size + 1)]
    notes = rng.choice(["", "ok", "wet; windy, cold", 'a 5" pot', "seen\nagain"], size)
    damage_level = np.where(is_case, rng.uniform(6, 80, size), rng.uniform(0, 5, size)).round(1)
    columns = {
        "x": scores.tolist(),
        "y": damage_level.tolist(),
        "age": rng.integers(20, 80, size).tolist(),
        "note": notes.tolist(),
    }
    order = rng.permutation(list(columns)).tolist()
    return (
        ["id", *order],
        [list(row) for row in zip(names, *(columns[name] for name in order), strict=True)],
        scores,
        is_case,
    )


def apply_damage(rng, damage, header, rows, is_workbook):
    x, y, i = header.index("x"), header.index("y"), int(rng.integers(2, len(rows) - 10))
    if damage == "code":
        rows[i][x] = float(rng.choice([999, -99, -9, 9999, 99]))
    elif damage == "ditto":
        rows[i][header.index("note")] = rows[i + 7][header.index("note")] = "DITTO"
    elif damage == "short" and not is_workbook:
        del rows[i][rng.integers(len(header))]
    elif damage == "long" and not is_workbook:
        rows[i].insert(rng.integers(len(header)), 7)
    elif damage == "summary":
        name, statistic = [("Mean", np.mean), ("Σ", np.sum), ("", np.sum), ("SD", np.std), ("n", len)][rng.integers(5)]
        summary = {j: round(float(statistic([row[j] for row in rows])), 2) for j in (x, y)}
        rows += [[]] * rng.integers(2) + [[name, *(summary.get(j, "") for j in range(1, len(header)))]]
    elif damage == "second table":
        rows += [[], ["Excluded subjects", "", "", "", ""], *[header] * rng.integers(2), *map(list, rows[:8])]
    elif damage == "grouped":
        mark = rng.choice([",", "."])
        for row in rows:
            row[x] = f"{row[x]:,.0f}".replace(",", mark)
    elif damage == "footnote":
        rows += [[]] * rng.integers(2) + [["* measured twice", *[""] * 4 * rng.integers(2)]]
    elif damage == "units":
        rows.insert(0, [{"x": "ng/mL", "y": "% of leaf"}.get(name, "") for name in header])
    return rows


def save_table(rng, path, header, rows, is_workbook):
    rows = [
        *[["Trial 4, spring"], []] * rng.integers(2),
        [[name, f" {name.upper()}"][rng.integers(2)] for name in header],
        *rows,
    ]
    rows.insert(rng.integers(len(rows)), [])
    if is_workbook:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        return book.save(path)
    separator, mark = [(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), ("|", ".")][rng.integers(6)]
    text, quoting = io.StringIO(), [csv.QUOTE_MINIMAL, csv.QUOTE_ALL][rng.integers(2)]
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"]).item())
    writer.writerows(
        [f"{cell:g}".replace(".", mark) if isinstance(cell, float) else cell for cell in row] for row in rows
    )
    content = text.getvalue().replace('"DITTO"', '"').replace("DITTO", '"')
    return path.write_bytes(content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_file_gives_clean_result_or_error(damage, tmp_path):
    for seed in range(60):
        rng, is_workbook = np.random.default_rng([seed, DAMAGES.index(damage)]), seed % 5 == 0
        header, rows, scores, is_case = create_clean_table(rng, damage)
        path = tmp_path / ("table.xlsx" if is_workbook else "table.csv")
        save_table(rng, path, header, apply_damage(rng, damage, header, rows, is_workbook), is_workbook)
        try:
            study = read_study(path, score="x", status="y", case_above=5.5, cluster="none")
        except InputError as error:
            assert damage not in ("none", "footnote", "units"), (seed, error)
        else:
            assert (study.scores["x"].tolist(), study.is_case.tolist()) == (scores.tolist(), is_case.tolist()), seed
