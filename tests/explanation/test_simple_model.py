import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from support import dataset_of, patients, recipe_with

from rarestack.baselines.logistic import SimpleModel
from rarestack.encoding.training_set import training_set
from rarestack.explanation.equation import equation_table
from rarestack.explanation.odds_ratios import odds_ratio_tables


def fitted(frame, **cohort):
    dataset = dataset_of(frame, **cohort)
    data = training_set(dataset, recipe_with().training, 0)
    return SimpleModel.fit(data.rows, 0), data.rows, dataset.take(data.places)


def by_hand(equation, row):
    """As docs/methods.md tells a reader to."""
    total = equation["coefficient"].iloc[0]
    for name, lines in equation.groupby("column"):
        x, term = row[name], lines.set_index("term")["coefficient"]
        if pd.isna(x):
            total += term["missing"]
        elif "line" in term:
            scale = lines.iloc[0]
            z = (np.arcsinh((x - scale["centre"]) / scale["width"]) - scale["mean"]) / scale[
                "deviation"
            ]
            z = np.clip(z, -6, 6)
            total += term["line"] * z
            for bend in lines.dropna(subset="knot").itertuples():
                total += bend.coefficient * max(
                    z - bend.knot if bend.term == "above" else bend.knot - z, 0
                )
        else:
            levels = lines.set_index("level")["coefficient"]
            total += levels.get(x if isinstance(x, str) else f"{x:g}", term.get("other"))
    return expit(total)


def varied_patients(seed):
    rows = patients(1500, seed)
    rng = np.random.default_rng(seed)
    return rows.assign(
        ward=[f"w{n}" for n in rng.integers(40, size=1500)], treated=rng.integers(2, size=1500)
    )


def test_the_equation_gives_the_risks_of_new_rows():
    model, rows, _ = fitted(varied_patients(0))
    new = dataset_of(varied_patients(1)[:200]).predictors
    new.loc[:3, ["age", "smoker", "ward", "treated"]] = np.nan
    new.loc[4:6, ["smoker", "ward"]] = "unheard of"
    new.loc[7, "dose"] = 1e9
    equation = equation_table(model, rows)
    assert "withheld" not in set(equation["term"])
    risks = [by_hand(equation, row) for _, row in new.iterrows()]
    np.testing.assert_allclose(risks, model.risk(rows.columns.matrix(new)), rtol=1e-4)


def test_the_terms_of_a_few_people_are_withheld_and_that_is_said():
    rows = varied_patients(0)
    rows.loc[0, "ward"] = "only mine"
    equation = equation_table(*fitted(rows)[:2])
    assert "withheld" in set(equation["term"])
    assert equation["level"].dropna().str.fullmatch(r"w\d+|[a-z]+|[01]").all()


def trial(rng, count, visits=1):
    people = pd.DataFrame({"x": rng.normal(size=count), "arm": rng.choice(["a", "b"], count)})
    risk = expit(-2.3 + 0.6 * people["x"] + 0.7 * (people["arm"] == "b"))
    people = people.assign(sick=rng.binomial(1, risk), id=[f"p{n}" for n in range(count)])
    return pd.concat([people] * visits, ignore_index=True)


def ratios_of(frame):
    return odds_ratio_tables(*fitted(frame, distinct_rows=True))["odds_ratios"].set_index("column")


def test_with_many_events_they_are_those_of_plain_logistic_regression():
    rows = trial(np.random.default_rng(0), 20_000)
    plain = sm.Logit(
        rows["sick"], sm.add_constant(rows[["x"]].assign(b=(rows["arm"] == "b") * 1.0))
    ).fit(disp=0)
    arm = ratios_of(rows).loc["arm"]
    assert (arm["value"], arm["reference"]) == ("b", "a")
    expected = np.exp([plain.params["b"], *plain.conf_int().loc["b"]])
    assert arm[["odds_ratio", "low", "high"]].tolist() == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("visits", [1, 4])
def test_intervals_cover_the_truth_with_few_events_and_repeated_people(visits):
    rng, covered = np.random.default_rng(0), []
    for _ in range(60):
        x, arm = (ratios_of(trial(rng, 350, visits)).loc[name] for name in ("x", "arm"))
        true = np.exp(0.6 * (float(x["value"]) - float(x["reference"])))
        covered += [x["low"] < true < x["high"], arm["low"] < np.exp(0.7) < arm["high"]]
    assert np.mean(covered) >= 0.93
