import numpy as np
import pandas as pd
import pytest

from rarestack.diagnostics.characteristics import characteristics

IS_CASE = np.arange(60) >= 40
GROUPS = {"control": ~IS_CASE, "case": IS_CASE}
ROWS = pd.DataFrame(
    {
        "age": np.r_[np.nan, np.arange(21, 60), np.arange(50, 70)],
        "smokes": np.r_[[1] * 10, [0] * 30, [1] * 10, [0] * 10].astype(float),
        "town": ["north"] * 30 + ["south"] * 28 + ["mine", None],
    }
)


def table(rows=ROWS, groups=GROUPS, weight=None):
    found = characteristics(rows, groups, np.ones(len(rows)) if weight is None else weight, None)
    return found.fillna({"level": ""}).set_index(["column", "level", "group"])


def test_a_worked_table():
    found = table()
    assert found.loc[("age", "", "control"), ["rows", "missing", "median"]].tolist() == [40, 1, 40]
    pooled = np.sqrt((np.arange(39).var() + np.arange(20).var()) / 2)
    assert found.loc[("age", "", "case"), "smd"] == pytest.approx(19.5 / pooled)
    smokes = found.loc[("smokes", "1", "case"), ["n", "mean", "smd"]]
    assert smokes.tolist() == pytest.approx([10, 0.5, 0.25 / np.sqrt((0.25 + 0.1875) / 2)])
    assert list(found.loc["town"].index.unique("level")) == ["north", "south", "(other)"]
    assert found.loc[("town", "south", "case"), "mean"] == pytest.approx(18 / 19)


def test_a_weight_acts_as_so_many_rows_but_is_not_counted():
    times = np.resize([1, 3], 60)
    weighted = table(weight=times * 1.0)
    repeated = table(
        ROWS.loc[ROWS.index.repeat(times)], {n: own.repeat(times) for n, own in GROUPS.items()}
    )
    pd.testing.assert_frame_equal(weighted[["mean", "smd"]], repeated[["mean", "smd"]])
    pd.testing.assert_series_equal(weighted["n"], table()["n"])
