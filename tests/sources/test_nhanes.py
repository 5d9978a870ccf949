import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import cells_of, real_data, settings_with

from rarestack import RareStackClassifier, UserError
from rarestack.cohort.build import build_cohort
from rarestack.evaluation.metrics import Scored
from rarestack.sources.nhanes import read as nhanes
from rarestack.sources.nhanes.download import download
from rarestack.sources.simulated import simulate


@pytest.fixture
def xpt(tmp_path):
    rows = pd.DataFrame({"SEQN": np.arange(1.0, 201), "RIDAGEYR": 0.0, "ALQ130": 77.0})
    pyreadstat.write_xport(rows, str(tmp_path / "made.xpt"), file_format_version=5)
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
    monkeypatch.setenv(nhanes.ADDRESS_VARIABLE, http.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    yield http
    http.shutdown()
    http.server_close()


def test_only_missing_files_are_downloaded(server, xpt, tmp_path):
    server.replies = [(200, xpt, len(xpt))]
    (tmp_path / "DEMO_J.xpt").write_bytes(xpt)
    rows = nhanes.read_nhanes(tmp_path, bridge_assays=False, routine_panel=False)
    assert len(server.asked) == 119
    assert "/1999/DataFiles/DEMO.xpt" in server.asked
    assert (rows["RIDAGEYR"] == 0).all()
    assert rows.groupby("cycle")["ALQ130"].first().tolist() == [777] * 3 + [77] * 7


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
        nhanes.read_nhanes(tmp_path / "cdc", bridge_assays=False, routine_panel=False)
    assert not list((tmp_path / "cdc").iterdir())


def ast_cohort(rows, **label):
    ast = settings_with({"label": label}, preset="ast")
    return build_cohort(cells_of(rows), ast.cohort, ast.label, ast.split.roles).dataset


def test_the_simulation_is_seeded_and_about_as_hard_as_the_survey():
    rows = simulate(20_000, 0)
    assert rows.equals(simulate(20_000, 0, routine_panel=True)[rows.columns])
    assert not rows.equals(simulate(20_000, 1))
    assert rows.loc[rows["cycle"] < 2011, "LBXSCK"].isna().all()
    built = ast_cohort(rows)
    X, y = built.predictors, built.outcomes["event"].to_numpy()
    assert X.shape[1] == 37
    assert y.mean() == pytest.approx(0.036, abs=0.004)
    model = RareStackClassifier({"stack": {"learners": ["splines"]}}).fit(X[:12_000], y[:12_000])
    assert (
        0.8
        < Scored(y[12_000:], model.predict_proba(X[12_000:])[:, 1], 0.5).metrics()["roc_auc"]
        < 0.92
    )


@pytest.fixture(scope="module")
def real():
    return nhanes.read_nhanes(real_data("nhanes"), bridge_assays=False, routine_panel=True)


def test_real_counts_match_the_catalogue_of_variables(real):
    adults = real.query("RIDAGEYR >= 18 and LBXSASSI > 0")
    counts = adults.groupby("cycle").count()
    oracle = pd.read_csv(real_data("nhanes-variables.tsv"), sep="\t")
    for variable, cycle, _, expected in oracle.itertuples(index=False):
        name = nhanes.catalogue()["renamed"].get(variable, variable)
        if name in counts:
            assert counts.loc[1999 + 2 * "ABCDEFGHIJ".index(cycle), name] == expected, (name, cycle)
    assert (counts[list(nhanes.catalogue()["routine_panel"])] > 4000).all(axis=None)


def test_the_real_cohort_is_the_frozen_benchmark_table(real):
    built = ast_cohort(real.drop(columns=list(nhanes.catalogue()["routine_panel"])))
    frozen = pd.read_parquet(real_data("bench/nhanes.parquet"))
    assert (len(built.outcomes), built.outcomes["event"].sum()) == (52_518, 1911)
    for name, column in built.predictors.drop(columns="RIAGENDR").items():
        np.testing.assert_allclose(np.sort(column), np.sort(frozen[name]), 1e-6, 1e-9, err_msg=name)


def test_real_events_under_another_limit_and_with_bridging(real):
    assert ast_cohort(real, uln={"male": 40, "female": 43}).outcomes["event"].sum() == 2689
    bridged = nhanes.read_nhanes(real_data("nhanes"), bridge_assays=True, routine_panel=False)
    assert ast_cohort(bridged).outcomes["event"].sum() == 1973
