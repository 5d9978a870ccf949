import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import real_data, settings_with

from rarestack import RareStackClassifier, UserError
from rarestack.cohort.build import build_cohort
from rarestack.evaluation.metrics import Scored
from rarestack.schema.cells import Cells
from rarestack.sources.nhanes.answers import without_refusals
from rarestack.sources.nhanes.bridging import bridged
from rarestack.sources.nhanes.catalogue import catalogue, latest_name
from rarestack.sources.nhanes.download import download
from rarestack.sources.nhanes.files import ADDRESS_VARIABLE
from rarestack.sources.simulated import simulate, simulated_table
from rarestack.sources.source import question_of, read_source


def survey(folder, *overlays, preset="ast"):
    settings = settings_with(*overlays, preset=preset)
    return read_source(settings.data, folder, question_of(settings))


def cohort_in(table, *overlays, preset="ast"):
    settings = settings_with(*overlays, preset=preset)
    cells = Cells(table, settings.data.reading)
    return build_cohort(cells, settings.cohort, settings.label, settings.split.roles)


def asked(*overlays):
    """The cohort of a question put to the real files."""
    table = survey(real_data("nhanes"), *overlays, preset="nhanes")
    return cohort_in(table, *overlays, preset="nhanes")


def write_xpt(path, **columns):
    pyreadstat.write_xport(pd.DataFrame(columns).astype(float), str(path), file_format_version=5)


BARE = {"label": {"column": "RIDAGEYR"}, "data": {"source": "nhanes"}}


@pytest.fixture
def xpt(tmp_path):
    write_xpt(tmp_path / "made.xpt", SEQN=np.arange(1, 201), RIDAGEYR=0, ALQ130=[2, 77] * 100)
    return (tmp_path / "made.xpt").read_bytes()


@pytest.fixture
def server(monkeypatch):
    """Serves `replies` in turn, and the last from then on: (status, body, promised length)."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            http.asked.append(self.path)
            status, body, length = http.replies[min(len(http.asked), len(http.replies)) - 1]
            self.send_response(status)
            if length:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    http = HTTPServer(("127.0.0.1", 0), Handler)
    http.asked, http.url = [], f"http://127.0.0.1:{http.server_port}"
    threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv(ADDRESS_VARIABLE, http.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    yield http
    http.shutdown()
    http.server_close()


def test_only_missing_files_are_downloaded(server, xpt, tmp_path):
    server.replies = [(200, xpt, len(xpt))]
    (tmp_path / "DEMO_J.xpt").write_bytes(xpt)
    rows = survey(tmp_path, BARE, {"data": {"files": ["diq_j.xpt"]}}, preset="table").frame
    assert len(server.asked) == 120
    assert "/2017/DataFiles/DIQ_J.xpt" in server.asked
    assert "/1999/DataFiles/DEMO.xpt" in server.asked
    assert (rows["RIDAGEYR"] == 0).all()
    assert rows["ALQ130"].max() == 2


@pytest.fixture
def made_up(xpt, tmp_path):
    for names in catalogue()["files"].values():
        for name in names:
            (tmp_path / f"{name}.xpt").write_bytes(xpt)
    return tmp_path


def test_a_further_file_gives_its_cycle_a_variable_without_refusals(made_up):
    write_xpt(made_up / "DIQ_B.xpt", SEQN=[1, 2, 3, 4], DIQ010=[1, 2, 7, 9])
    more = {"data": {"files": ["DIQ_B"]}, "cohort": {"subgroups": ["diq010"]}}
    table = survey(made_up, BARE, more, preset="table")
    assert table.frame.dropna(subset="DIQ010")[["SEQN", "cycle", "DIQ010"]].values.tolist() == [
        [1, 2001, 1],
        [2, 2001, 2],
    ]
    assert "DIQ010" in table.on_request


@pytest.mark.parametrize(
    ("files", "seqn", "message"),
    [
        (["DIQ_B"], [1, 1], "several rows for a participant"),
        (["DIQ_B"], [901, 902], "no participant of the 2001 cycle"),
        (["DIQ_L"], [1, 2], "no file of NHANES 1999-2018"),
        (["../DIQ_B"], [1, 2], "no file of NHANES 1999-2018"),
        ([], [1, 2], "no variable 'DIQ010'.*data.files"),
    ],
)
def test_a_further_file_that_cannot_be_joined_is_refused(made_up, files, seqn, message):
    write_xpt(made_up / "DIQ_B.xpt", SEQN=seqn, DIQ010=[1, 2])
    with pytest.raises(UserError, match=message):
        survey(
            made_up,
            BARE,
            {"data": {"files": files}, "cohort": {"intended": ["DIQ010"]}},
            preset="table",
        )


@pytest.mark.parametrize(
    ("name", "values", "kept"),
    [
        ("DMDEDUC2", [1, 5, 7, 9], [1, 5]),
        ("DMDHHSIZ", [1, 6, 7], [1, 6, 7]),
        ("DMDYRSUS", [7, 8, 9, 77, 88, 99], [7, 8, 9]),
        ("ALQ130", [7, 77, 83, 777], [7, 77, 83]),
        ("LBXSATSI", [7, 99], [7, 99]),
    ],
)
def test_only_codes_that_stand_apart_are_refusals(name, values, kept):
    assert without_refusals(pd.Series(values, dtype=float, name=name)).dropna().tolist() == kept


def test_bridges_are_chained_to_one_scale_in_either_unit():
    def at(value, variable, cycle):
        return bridged(pd.Series([value, 1.0]), variable, cycle)[0]

    def from_2003(x):
        return 1.079 * 10 ** (0.989 * np.log10(x) + 0.049) + 0.2243

    steps = {20: 1.2534 * 20 + 1.4683, 50: 1.2001 * 50 + 1.4693, 90: 1.0791 * 90 + 4.8183}
    for ferritin, stepped in steps.items():
        assert at(ferritin, "LBXFER", 1999) == pytest.approx(from_2003(stepped))
    assert at(50, "LBDFERSI", 2007) == pytest.approx(from_2003(50))
    assert at(50, "LBXFER", 2015) == 50
    glucose = 1.023 * (0.9815 * 100 + 3.5707 + 1.148) - 0.5108
    assert at(5.551, "LBDGLUSI", 2003) == pytest.approx(0.05551 * glucose)
    insulin = 0.9501 * (1.0027 * 10 - 2.2934) + 1.4890
    insulin = 0.8868 * insulin + 0.0011 * insulin**2 - 0.0744
    assert at(10, "LBXIN", 2001) == pytest.approx(10 ** (1.024 * np.log10(insulin) - 0.0802))
    assert [at(10, "LBXHSCRP", 2017), at(30, "LBXHSCRP", 2017)] == pytest.approx([11.1603, 30])
    assert at(0.11, "LBXHSCRP", 2017) > 0


def test_a_passing_fault_is_retried(server, xpt, tmp_path):
    server.replies = [(503, b"", 0), (200, xpt[:999], len(xpt)), (200, xpt, len(xpt))]
    download(server.url, tmp_path / "A.xpt")
    assert (tmp_path / "A.xpt").read_bytes() == xpt


@pytest.mark.parametrize("fault", ["web page", "404", "cut", "cut at a record"])
def test_a_lasting_fault_is_refused_and_leaves_nothing(server, xpt, tmp_path, fault):
    reply, message = {
        "web page": ((200, b"<!DOCTYPE html><p>Not found", 0), "web page"),
        "404": ((404, b"", 0), "404"),
        "cut": ((200, xpt[:-33], 0), "cut off"),
        "cut at a record": ((200, xpt[:-160], 0), "cut off"),
    }[fault]
    server.replies = [reply]
    with pytest.raises(UserError, match=message):
        survey(tmp_path / "cdc")
    assert not list((tmp_path / "cdc").iterdir())


def test_the_simulation_is_seeded_and_about_as_hard_as_the_survey():
    rows = simulate(20_000, 0)
    assert rows.equals(simulate(20_000, 0, routine_panel=True)[rows.columns])
    assert not rows.equals(simulate(20_000, 1))
    assert rows.loc[rows["cycle"] < 2011, "LBXSCK"].isna().all()
    built = cohort_in(simulated_table(20_000, 0, routine_panel=False)).dataset
    X, y = built.predictors, built.outcomes["event"].to_numpy()
    assert X.shape[1] == 37
    assert y.mean() == pytest.approx(0.036, abs=0.004)
    model = RareStackClassifier({"stack": {"learners": ["splines"]}}).fit(X[:12_000], y[:12_000])
    assert (
        0.8
        < Scored(y[12_000:], model.predict_proba(X[12_000:])[:, 1], 0.5).metrics()["roc_auc"]
        < 0.92
    )


PUBLISHED = {"data": {"bridge_assays": False}}


@pytest.fixture(scope="module")
def real():
    return survey(real_data("nhanes"), PUBLISHED)


@pytest.fixture(scope="module")
def everything():
    """As published, with the variables in other units and the routine panel."""
    units = catalogue()["other_units"]
    named = sorted({*units, *(usual for usual, _ in units.values())})
    more = {"data": {"routine_panel": True}, "cohort": {"intended": named}}
    return survey(real_data("nhanes"), PUBLISHED, more).frame


def test_real_counts_match_the_catalogue_of_variables(everything):
    counts = everything.query("RIDAGEYR >= 18 and LBXSASSI > 0").groupby("cycle").count()
    oracle = pd.read_csv(real_data("nhanes-variables.tsv"), sep="\t")
    for variable, cycle, _, expected in oracle.itertuples(index=False):
        # The catalogue counts the refusals to say how much one drinks.
        if (name := latest_name(variable)) in counts and name != "ALQ130":
            assert counts.loc[1999 + 2 * "ABCDEFGHIJ".index(cycle), name] == expected, (name, cycle)
    assert (counts[list(catalogue()["routine_panel"])] > 4000).all(axis=None)


def test_real_variables_in_other_units_differ_by_their_factor(everything):
    for name, (usual, factor) in catalogue()["other_units"].items():
        assert (everything[name] / everything[usual]).mean() == pytest.approx(factor, rel=0.002)


def test_the_real_cohort_is_the_frozen_benchmark_table(real):
    built, frozen = cohort_in(real).dataset, pd.read_parquet(real_data("bench/nhanes.parquet"))
    ours = built.predictors.assign(target=built.event)
    ours["RIAGENDR"] = ours["RIAGENDR"] == "male"
    frozen["RIAGENDR"] = frozen["RIAGENDR"].astype(str).isin(["1", "1.0", "male"])
    pd.testing.assert_frame_equal(ours, frozen[ours.columns], check_dtype=False, atol=1e-9)


def test_real_events_under_another_limit_and_with_bridging(real):
    lower = {"label": {"uln": {"male": 40, "female": 43}}}
    assert cohort_in(real, lower).dataset.event.sum() == 2689
    assert cohort_in(survey(real_data("nhanes"))).dataset.event.sum() == 1973


def cdc(name):
    return pd.read_sas(real_data(f"nhanes/{name}.xpt")).set_index("SEQN")


def test_any_real_variable_takes_any_role_under_the_pooled_weight():
    cohort = {
        "weight": "survey",
        "intended": ["DMDMARTL"],
        "subgroups": ["DMDEDUC2", "INDFMPIR"],
        "eligible": {"RIDAGEYR": {"min": 18}, "RIDEXPRG": {"none_of": ["pregnant"]}},
    }
    built = asked({"label": {"column": "LBXSATSI", "uln": 40}, "cohort": cohort})
    rows = built.dataset
    assert set(rows.predictors) - set(catalogue()["predictors"]) - {
        index.name for index in built.schema.indices
    } == {"DMDMARTL"}
    assert rows.predictors["DMDMARTL"].nunique() == 6
    assert list(rows.subgroups["INDFMPIR"].cat.categories) == [
        "under 1.5",
        "1.5 to under 3",
        "3 or more",
    ]
    assert built.record.exclusions[1][1] > 1000
    weight = pd.Series(rows.weight, rows.outcomes["id"].astype(float))
    for file, column, share in [("DEMO_B", "WTMEC4YR", 0.2), ("DEMO_J", "WTMEC2YR", 0.1)]:
        expected = (share * cdc(file)[column]).reindex(weight.index).dropna()
        np.testing.assert_allclose(weight[expected.index], expected)
    assert len(np.unique(rows.design[:, 0])) == 148
    assert len(np.unique(rows.design, axis=0)) == 301


def test_a_fasting_outcome_takes_its_own_weight_and_loses_what_restates_it():
    built = asked({"label": {"column": "LBDGLUSI", "at_least": 7}, "cohort": {"weight": "survey"}})
    assert set(built.record.unused) == {"LBXGLU", "homa_ir", "tyg_index"}
    weight = pd.Series(built.dataset.weight, built.dataset.outcomes["id"].astype(float))
    expected = (cdc("GLU_J")["WTSAF2YR"] / 10).reindex(weight.index).dropna()
    np.testing.assert_allclose(weight[expected.index], expected)
