"""What a manager gets: the report's opening, the units' pages, the workbook and the screen."""

import re
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

import frontrank as fr
from frontrank.cli.app import app
from frontrank.output import sheet_rows
from frontrank.output.page import pages
from frontrank.output.page.render import render_report
from frontrank.result import Result
from tests.browser import BROWSER_FLAGS


@pytest.fixture(scope="module")
def analysis(farms):
    return fr.analyse(farms.iloc[:, :3], farms["milk"], bootstrap=100, n_jobs=1)


@pytest.fixture(scope="module")
def page(analysis):
    return render_report(analysis)


def test_the_report_opens_with_five_sentences_and_sets_all_warnings_apart(analysis, page):
    opening = page[page.index('id="findings"') : page.index('id="warnings"')]
    assert len(re.findall(r"\.(?: |</li>)", opening)) == 5
    assert "95% interval" in opening
    assert analysis.parts[1].warnings
    assert {*analysis.parts[1].warnings} <= {*analysis.warnings}
    assert page[: page.index("<nav")].count('<p class="warning">') == len(analysis.warnings)


def test_what_says_nothing_is_left_out(farms):
    lone = fr.analyse(farms["cows"], farms["milk"], n_jobs=1)
    assert "score_kept" in lone.table
    shown = render_report(lone) + repr(lone)
    assert not re.search("Share of importance|Rank frequencies|core, kept|score_kept", shown)
    assert "Rank frequencies" not in render_report(lone.parts[0])
    order = fr.rank_units(farms.iloc[:, :2], farms["milk"])
    assert "comparison" in order.details
    assert not re.search("PCA|Kardiyen|Sign rule", render_report(order) + repr(order))


def test_the_workbook_has_few_sheets_and_one_list_of_targets(analysis, farms, tmp_path):
    analysis.save(tmp_path / "out.xlsx")
    sheets = pd.read_excel(tmp_path / "out.xlsx", None, dtype={"unit": str}, engine="calamine")
    assert [*sheets] == ["Summary", "Result", "Targets", "Peers", "Inputs", "Data", "About"]
    pd.testing.assert_frame_equal(
        sheets["Data"].set_index("unit"), farms.rename_axis("unit"), check_exact=True
    )
    targets, expected = sheets["Targets"], analysis.parts[1].details["targets"]
    np.testing.assert_array_equal(targets["cows target"], expected["cows"])
    np.testing.assert_allclose(
        targets["cows saving"], farms["cows"] - expected["cows"].to_numpy(), atol=1e-8
    )
    np.testing.assert_array_equal(sheets["Result"]["lower"], analysis.parts[1].table["lower"])
    first = {*sheets["Summary"].to_numpy().ravel()}
    assert {*analysis.summary, *analysis.warnings, *[*sheets][1:], "Lower", "Upper"} <= first


def test_units_from_joined_tables_reach_the_workbook(farms, tmp_path):
    named = farms.set_axis(
        pd.Index([f"Farm {row}" for row in range(len(farms))], "string[pyarrow]")
    )
    joined = pd.concat([named[:5], named[5:]])
    fr.efficiency(joined.iloc[:, :3], joined["milk"]).save(tmp_path / "out.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["Result"].values
    assert [row[0] for row in rows] == [*named.index]


def test_rows_of_every_kind_reach_the_workbook_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_rows, "CELLS_AT_ONCE", 10)
    table = pd.DataFrame(
        {
            "unit": [7, " padded ", None, "a&b", 2.5],
            "score": [np.nan, 1e-300, -np.inf, 1 / 3, 1e22],
            "rank": pd.array([1, None, 3, 4, 5], "Int64"),
            "flag": [True, False, True, True, False],
            "period": pd.Categorical(pd.to_datetime(["2020-01-31"] * 5)),
        }
    )
    Result(title="t", table=table).save(tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True)["Result"].values)
    assert rows[1:] == [
        (7, None, 1, True, "2020-01-31"),
        (" padded ", 1e-300, None, False, "2020-01-31"),
        (None, "-inf", 3, True, "2020-01-31"),
        ("a&b", 1 / 3, 4, True, "2020-01-31"),
        (2.5, 1e22, 5, False, "2020-01-31"),
    ]


def test_a_large_report_has_pages_for_those_that_lag_most(analysis, monkeypatch):
    monkeypatch.setattr(pages, "MOST_PAGES", 20)
    monkeypatch.setattr(pages, "SOME_PAGES", 2)
    page = render_report(analysis)
    worst = analysis.table.nsmallest(2, "score")["unit"]
    assert page.count('<article class="unit">') == 2
    assert {*re.findall(r'href="#(unit-[^"]*)', page)} == {*re.findall(r'id="(unit-[^"]*)', page)}
    assert all(pages.Pages.of(analysis.profiles, None, "").link(name) for name in worst)


def test_the_command_line_shows_what_was_asked_and_writes_it(farms, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    farms.rename({"Farm 1": "Farm, North"}).to_csv("farms.csv")
    command = ["analyse", "farms.csv", "--inputs", "cows,feed,<i>luck</i>", "--outputs", "milk"]
    command += ["--method", "ecm", "--jobs", "1"]
    command += ["--bootstrap", "100", "--out", "paper.md", "--figures", "charts", "--pages"]
    done = CliRunner().invoke(app, [*command, "Farm, North,007"], catch_exceptions=False)
    assert {"lower", "upper", "rank_best"} <= {*done.stdout.splitlines()[2].split()}
    assert done.stdout.count("\nWarning: With") == 1
    page = (tmp_path / "paper.html").read_text("utf-8")
    assert re.findall('"unit"><h2>([^<]*)', page) == ["007", "Farm, North"]
    assert (tmp_path / "charts/scores.pdf").exists()


def test_an_unknown_unit_is_named(analysis, tmp_path):
    with pytest.raises(fr.DataError, match=r"no unit 'farm 12'\. Did you mean 'Farm 12'"):
        fr.write_report(analysis, tmp_path / "page.html", units=["farm 12"])


def test_a_unit_is_found_by_name_and_prints_on_one_page(page, farms, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    (tmp_path / "page.html").write_text(page, "utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        tab = browser.new_page(offline=True)
        tab.goto((tmp_path / "page.html").as_uri())
        for name in (farms.index[0], "東京"):
            tab.locator("#units").get_by_text(name, exact=True).click()
            assert tab.locator("h2:visible").all_inner_texts() == [name]
            assert tab.pdf(format="A4").count(b"/Type /Page\n") == 1
            tab.get_by_text("Back to the report").click()
        tab.get_by_text("show all pages").click()
        assert tab.pdf(format="A4").count(b"/Type /Page\n") == len(farms)
        browser.close()


def test_the_savings_open_with_the_side_that_is_asked_to_change():
    cost = pd.Series([10.0, 11.0], name="cost")
    drivers = pd.DataFrame({"customers": [5.0, 5.0], "cable": [9.0, 1.0]})
    assert "by: cost -4.8% and cable +80.0%." in " ".join(fr.efficiency(cost, drivers).findings)
