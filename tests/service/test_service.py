"""The real command on loopback, called as programs and a browser would."""

import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import pytest
import requests
from numpy.testing import assert_allclose
from support import QUICK_FIT, ROOT, call, patients, saved

from rarestack import RareStackClassifier, UserError, load
from rarestack.model.predict import Request
from rarestack.service.app import MOST_BYTES, create_app, serve
from rarestack.service.scoring import score_json
from rarestack.study.commands import environment

MARKUP = "<img src=x onerror=\"document.title='run'\">"
TOKEN = "a-secret-for-this-test"


def people(rows, seed):
    table = patients(rows, seed).drop(columns="id").rename(columns={"noise": MARKUP})
    return table.replace({"smoker": {"never": "None", "former": MARKUP}})


ROWS = json.loads(people(200, 1).drop(columns="sick").to_json(orient="records"))


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    rows, path = people(1500, 0), tmp_path_factory.mktemp("service") / "model.zip"
    settings = QUICK_FIT | {"report": {"title": MARKUP, "names": {"age": "Age (years)"}}}
    RareStackClassifier(settings).fit(rows.drop(columns="sick"), rows["sick"]).save(path)
    return path


@contextmanager
def serving(model_file, **variables):
    command = ["rarestack", "serve", model_file, "--port", "0"]
    with subprocess.Popen(
        command,
        env=environment() | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
        assert server.stdout.read() == "", "it logs nothing"


@pytest.fixture(scope="module")
def url(model_file):
    with serving(model_file) as address:
        yield address


def test_it_equals_predict_row_for_row(url, model_file, tmp_path):
    rows = saved(pd.DataFrame(ROWS), tmp_path / "rows.csv")
    command = "predict", model_file, rows, "-o", "out.parquet", "--zones", "--explain"
    call(tmp_path, "rarestack", *command)
    expected = pd.read_parquet(tmp_path / "out.parquet")
    found = pd.DataFrame(requests.post(url + "predict?explain=true", json=ROWS).json())
    assert_allclose(found["probability"], expected["probability"], rtol=1e-12)
    assert found[["flag", "zone"]].equals(expected[["flag", "zone"]])
    assert [own[0]["column"] for own in found["reasons"]] == expected["reason_1"].tolist()


def test_sixteen_clients_at_once_each_get_their_own_rows_score(url, model_file):
    with ThreadPoolExecutor(16) as pool:
        answers = pool.map(lambda row: requests.post(url + "predict", json=[row]).json(), ROWS)
    expected = load(model_file).predict_proba(pd.DataFrame(ROWS))[:, 1]
    assert_allclose([own[0]["probability"] for own in answers], expected, rtol=1e-12)


def test_notices_and_spellings_are_those_of_a_file(url):
    row = ROWS[0] | {"dose": 2.5, "sex": "x"}
    spelt = {key.upper(): value for key, value in (row | {"dose": "2,5"}).items()}
    plain, other = requests.post(url + "predict", json=[row, spelt]).json()
    assert plain["probability"] == pytest.approx(other["probability"], rel=1e-12)
    assert "sex: 2 rows hold a level not seen in training." in plain["notices"]
    assert requests.post(url + "predict", json=[]).json() == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("[{", 422, "Invalid JSON"),
        (b"[\xff]", 422, "Invalid JSON"),
        ("[" * 100_000, 422, "Invalid JSON"),
        (json.dumps(ROWS[0]), 422, "list of rows"),
        (json.dumps([ROWS[0], {"age": 50}]), 422, "Row 2 lacks 'dose'"),
        (json.dumps([ROWS[0] | {"age": [1]}]), 422, "'age' in row 1"),
        (json.dumps([ROWS[0] | {"age": float("inf")}]), 422, "'age' in row 1"),
        (json.dumps([ROWS[0] | {"age": "old"}]), 422, "but also 'old'"),
        (json.dumps([row | {"age": row["age"] * 365} for row in ROWS]), 422, "training units"),
        (json.dumps([{}] * 20_001), 422, "limit for it is 20,000"),
        (" " * (MOST_BYTES + 1), 413, "10,000,000 bytes"),
        ((b" " * (MOST_BYTES // 4) for _ in range(5)), 413, "10,000,000 bytes"),
    ],
    ids=range(12),
)
def test_a_bad_request_is_told_its_cause(url, body, status, cause):
    answer = requests.post(url + "predict", data=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text


def test_the_schema_names_the_models_columns(url):
    operation = requests.get(url + "openapi.json").json()["paths"]["/predict"]["post"]
    row = operation["requestBody"]["content"]["application/json"]["schema"]["items"]
    assert row["required"] == list(ROWS[0])
    assert row["properties"]["sex"]["examples"] == ["f", "m"]


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("other.test", 400), ("127.0.0.1.other.test", 400)],
)
def test_the_host_header_must_name_loopback(url, host, status):
    assert requests.get(url, headers={"Host": host}).status_code == status


def test_another_address_needs_a_token(model_file, monkeypatch):
    monkeypatch.delenv("RARESTACK_TOKEN", raising=False)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it would listen"))
    with pytest.raises(UserError, match="Set RARESTACK_TOKEN"):
        serve(load(model_file), "0.0.0.0", 0)


def test_a_token_guards_every_route(model_file):
    with serving(model_file, RARESTACK_TOKEN=TOKEN) as url:
        for route in ("", "openapi.json", "static/calculator.js"):
            assert requests.get(url + route).status_code == 401
            assert requests.get(url + route, auth=("", TOKEN)).status_code == 200
        for token, status in ((TOKEN, 200), (TOKEN[:-1], 401)):
            headers = {"Authorization": f"Bearer {token}"}
            assert requests.post(url + "predict", json=ROWS, headers=headers).status_code == status


@pytest.mark.parametrize("width", [360, 1280])
def test_the_calculator_works_by_keyboard_in_a_browser(url, model_file, width):
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium or Chrome on the PATH")
    row = {"age": 88, "dose": None, "smoker": "current", "sex": None, MARKUP: None}
    with pytest.warns(UserWarning, match="blank"):
        risk = load(model_file).predict_proba(pd.DataFrame([row]))[0, 1]
    with sync_playwright() as playwright:
        browser, asked = playwright.chromium.launch(executable_path=chromium), []
        page = browser.new_page(viewport={"width": width, "height": 700})
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url)
        for key in ("Tab", "8", "8", "Tab", "Tab", "c", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#risk")).to_have_text(f"{100 * risk:.2g}%")
        expect(page.locator("#risk")).to_be_in_viewport()
        expect(page.locator("#zone")).to_contain_text("Rule in")
        expect(page.locator("#reasons li").first).to_have_text("Age (years) raises the risk")
        assert MARKUP in page.get_by_label("smoker").locator("option").all_text_contents()
        assert (page.title(), page.locator("img").count()) == (MARKUP, 0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        expect(page.locator("#field-1-hint")).to_have_text("Usually 28 to 83; seen 20 to 89")
        page.get_by_label("Age (years)").fill("900")
        expect(page.locator("#risk")).to_be_hidden()
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("Age (years) lies far outside")
    assert all(address.startswith(url) for address in asked)


def test_a_model_of_format_1_gets_a_calculator_and_no_zones():
    model = load(ROOT / "tests/fixtures/version-1/model.zip")
    assert create_app(model).title == model.title
    row = dict.fromkeys(column.name for column in model.schema.columns)
    (answer,) = score_json(model, json.dumps([row]).encode(), Request())
    assert answer["zone"] is None
    assert 0 < answer["probability"] < 1
