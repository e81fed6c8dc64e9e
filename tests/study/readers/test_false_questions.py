"""Sound tables with blanks, small integers and mixed identifiers are read whole, and almost never get a question."""

import numpy as np
import pandas as pd

from infocut import InputError
from infocut.study import read_study

TABLE_COUNT, MAX_QUESTION_RATE = 2000, 0.005
FIRST_NAMES = ["Ana", "Max", "Min", "Li", "Omar", "Sue", "Tom", "Eva", "Raj", "Kim"]
SCORES = [
    lambda rng, shift: rng.normal(20 + 6 * shift, 9).round(),
    lambda rng, shift: rng.normal(90 + 10 * shift, 12).round(),
    lambda rng, shift: rng.normal(2 * shift, 3).round(),
    lambda rng, shift: rng.normal(5 + 2 * shift, 2).round(1),
    lambda rng, shift: rng.normal(shift, 1),
    lambda rng, shift: rng.poisson(1 + 2 * shift),
    lambda rng, shift: rng.negative_binomial(2, 0.2 - 0.1 * shift),
    lambda rng, shift: 1 + rng.binomial(4, 0.3 + 0.3 * shift),
    lambda rng, shift: rng.binomial(9, 0.4 + 0.3 * shift),
    lambda rng, shift: rng.binomial(100, 0.97 - 0.05 * shift),
    lambda rng, shift: rng.integers(18, 85, len(shift)) + 8 * shift,
    lambda rng, shift: rng.lognormal(3 + shift, 1).round(),
    lambda rng, shift: rng.lognormal(shift, 0.8).round(2),
    lambda rng, shift: 5 * rng.binomial(20, 0.1 + 0.3 * shift),
    lambda rng, shift: 10 * 2 ** rng.binomial(7, 0.2 + 0.4 * shift),
]
FIRST_COLUMNS = [
    lambda rng, size: ("id", np.arange(1, size + 1)),
    lambda rng, size: (
        "id",
        [f"ctrl {chr(65 + i % 26)}{'x' * (i // 26)}" if rng.random() < 0.05 else f"P{i:03}" for i in range(size)],
    ),
    lambda rng, size: ("id", [f"#{i}" for i in range(size)]),
    lambda rng, size: ("name", rng.choice(FIRST_NAMES, size)),
    lambda rng, size: ("state", rng.choice(["SD", "ND", "SE", "N", "New York"], size)),
    lambda rng, size: ("surgery", rng.choice(["total", "partial"], size)),
    lambda rng, size: ("age", pd.array(rng.integers(18, 90, size), "Int64")),
]


def create_table(rng):
    """Return a table, and the keywords that read it."""
    size = int(rng.choice([12, 30, 60, 100, 200, 500]))
    is_case = rng.permutation(np.arange(size) % 3 == 0).astype(int)
    name, first_column = FIRST_COLUMNS[rng.integers(len(FIRST_COLUMNS))](rng, size)
    table = pd.DataFrame({name: first_column, "x": SCORES[rng.integers(len(SCORES))](rng, is_case), "y": is_case})
    keywords = {}
    if rng.random() < 0.4:
        table["y"], keywords = rng.integers(0, 5, size) + 5 * is_case, {"case_above": 4.5}
    table["visits"] = rng.integers(1, 5, size)
    table = table.convert_dtypes().mask(rng.random(table.shape) < rng.choice([0, 0.02, 0.1]))
    return table.sort_values("x") if rng.random() < 0.2 else table, keywords


def test_sound_tables_rarely_get_question(tmp_path):
    path, questions = tmp_path / "table.csv", []
    for seed in range(TABLE_COUNT):
        rng = np.random.default_rng(seed)
        table, keywords = create_table(rng)
        lines = table.to_csv(index=False, na_rep=rng.choice(["", "NA"])).splitlines()
        for index in rng.integers(1, len(lines), rng.integers(3)):
            lines.insert(index, "")
        path.write_text("\n".join(lines))
        try:
            scores = read_study(path, score="x", status="y", **keywords).scores["x"]
        except InputError as error:
            questions.append((seed, str(error)))
        else:
            assert scores[~np.isnan(scores)].tolist() == table.dropna(subset=["x", "y"]).x.tolist(), seed
    assert len(questions) <= MAX_QUESTION_RATE * TABLE_COUNT, questions
