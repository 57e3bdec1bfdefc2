"""The app in Chromium. The tests share one tab, since each new one starts two processes."""

import io

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

import frontrank as fr
from frontrank.output.write import ENDINGS

HOSTILE = "<img src=x onerror=document.title='run'>"
FARMS = f"""farm;cows;{HOSTILE};milk
Farm 1;10;5,5;70
Farm 2;20;;90
Farm 10;30;9,5;120
{HOSTILE};15;8,5;40
Farm 3;12;3,5;50
Total;87;27;370
"""


@pytest.fixture(scope="module")
def tab(browser, served):
    page = browser.new_page()
    page.requests, page.complaints = [], []
    page.on("request", lambda request: page.requests.append(request.url))
    page.on("console", lambda message: page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(error.message))
    page.goto(served.address)
    return page


@pytest.fixture
def page(tab, served):
    tab.click("#steps [value=start]")
    expect(tab.locator("#start")).to_be_visible()
    yield tab
    assert tab.title() == "frontrank"
    assert tab.complaints == []
    own = (served.address, "data:", "blob:")
    assert [url for url in tab.requests if not url.startswith(own)] == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 1280
    assert tab.evaluate("document.documentElement.scrollHeight") <= 720


def bring(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("#start [type=file]", file)
    expect(page.locator("#setup h1")).to_have_text(name)
    expect(page.locator("#setup .heading")).to_contain_text("columns")


def role(page, column, word):
    return page.get_by_role("group", name=column, exact=True).get_by_label(word, exact=True)


def run(page):
    page.click("#run")
    expect(page.locator("#results")).to_be_visible()


def download(page, ending):
    page.click("#downloads summary")
    with page.expect_download() as coming:
        page.click(f'[data-download="{ending}"]')
    return coming.value


def first_cells(page):
    return page.locator("#tables tbody td:first-child")


def test_a_file_with_doubts_leads_to_scores_and_its_names_stay_text(page):
    bring(page, "my 'farms'.csv", FARMS)
    expect(role(page, "farm", "Name")).to_be_checked()
    expect(page.locator(".cells").nth(2)).to_contain_text("1 without a number 5.5 · – · 9.5")
    page.select_option("#command", "efficiency")
    expect(page.locator("#ready")).to_contain_text("Mark at least one column as Input")
    for column, word in [("milk", "Input"), ("cows", "Input"), (HOSTILE, "Input")]:
        role(page, column, word).click()
    role(page, "milk", "Output").click()
    expect(role(page, "milk", "Input")).not_to_be_checked()
    page.get_by_role("alert").get_by_role("button", name="Leave it out").click()
    page.get_by_role("alert").get_by_role("button", name="Leave out its row").click()
    expect(page.locator(".note").last).to_contain_text("Farm 2")
    page.get_by_label("Constant.").click()
    run(page)
    report = page.frame_locator("iframe").locator("body")
    expect(report.locator("img").first).to_be_visible()
    expect(report).to_contain_text(HOSTILE)
    expect(report).to_contain_text("my 'farms'.csv")

    page.get_by_role("button", name="Tables").click()
    page.locator("#tables th button").first.click()
    expect(first_cells(page)).to_have_text([HOSTILE, "Farm 1", "Farm 3", "Farm 10"])
    page.fill("#results-search", "farm 10")
    expect(first_cells(page)).to_have_text(["Farm 10"])

    first_cells(page).get_by_role("button").click()
    expect(page.locator(".unit h2")).to_have_text("Farm 10")
    page.fill("#unit-search", "<img")
    expect(page.locator(".unit h2")).to_have_text(HOSTILE)
    peer = page.locator(".unit a").first
    name = peer.inner_text()
    peer.click()
    expect(page.locator(".unit h2")).to_have_text(name)

    saved = download(page, ".csv")
    assert saved.suggested_filename == "my 'farms'-efficiency.csv"
    farms = pd.read_csv(io.StringIO(FARMS), sep=";", decimal=",", index_col=0)[:-1].dropna()
    expected = fr.efficiency(farms.iloc[:, :2], farms["milk"], rts="crs").table
    assert np.allclose(pd.read_csv(saved.path())["score"], expected["score"])


def test_an_example_runs_by_keyboard_alone_and_every_format_downloads(page, served):
    def tab_to(selector):
        for _ in range(60):
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[value=eu15]")
    page.keyboard.press("Enter")
    expect(role(page, "inflation", "Input")).to_be_checked()
    tab_to("[data-column=import_share]")
    for key in ("ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#ready")).to_contain_text("Output: 2 columns")
    expect(role(page, "import_share", "Output")).to_be_focused()
    page.keyboard.press("Control+Enter")
    expect(page.locator("#results h1")).to_be_focused()
    tab_to("[value=code]")
    page.keyboard.press("Enter")
    expect(page.locator("#command-text")).to_contain_text("--outputs gnp_per_head,export_share ")
    for ending in {*ENDINGS} - {".htm"}:
        assert download(page, ending).path().stat().st_size > 100


def test_an_error_and_a_reload_keep_the_choices(page):
    page.click("[value=eu15]")
    page.select_option("#command", "efficiency")
    page.fill("#bootstrap-control", "many")
    page.click("#run")
    for _ in ("before", "after the reload"):
        expect(page.get_by_role("alert")).to_contain_text("“bootstrap” must be a whole number")
        expect(page.locator("#bootstrap-control")).to_have_value("many")
        expect(role(page, "inflation", "Input")).to_be_checked()
        page.reload()


def test_another_file_sets_the_frontier_and_a_changed_choice_dates_the_result(page):
    bring(page, "ours.csv", "unit,(I)a,(O)y\nA,4,1\nB,8,1\nC,5,1\n")
    page.select_option("#command", "efficiency")
    page.fill("#bootstrap-control", "")
    page.click("#expert summary")
    theirs = {"name": "theirs.csv", "mimeType": "text/csv", "buffer": b"unit,a,y\nD,2,1\nE,3,1\n"}
    page.set_input_files("[data-upload=reference]", theirs)
    expect(page.locator("#question-reference")).to_contain_text("theirs.csv")
    run(page)
    assert [*pd.read_csv(download(page, ".csv").path())["score"]] == pytest.approx([0.5, 0.25, 0.4])
    expect(page.locator("#stale")).to_be_hidden()
    page.click("#steps [value=setup]")
    page.get_by_role("button", name="Remove").click()
    page.click("#steps [value=results]")
    expect(page.locator("#stale")).to_be_visible()


def test_long_work_can_be_cancelled_and_holds_up_neither_page_nor_other_tab(page, browser, served):
    table = pd.DataFrame(np.random.default_rng(1).uniform(1, 9, (5000, 3)))
    bring(page, "large.csv", table.to_csv(header=["(I)a", "(I)b", "(O)y"], index_label="unit"))
    expect(role(page, "y", "Output")).to_be_checked()
    page.select_option("#command", "efficiency")
    page.fill("#bootstrap-control", "5000")
    server = psutil.Process(served.process.pid)
    workers = server.children()
    page.click("#run")
    expect(page.locator("#status")).to_contain_text("%")
    page.get_by_role("button", name="Rows as read").click()
    page.get_by_role("button", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Rows 101 to 200 of 5,000")

    other = browser.new_page()
    other.goto(served.address)
    expect(other.locator("#steps [value=setup]")).to_be_disabled()
    other.click("[value=us_states_1970_1986]")
    expect(role(other, "year", "Period")).to_be_checked()
    expect(page.locator("#command")).to_have_value("efficiency")

    before = server.children()
    page.click("#cancel")
    expect(page.locator("#progress")).to_be_hidden()
    assert sum(not each.is_running() for each in workers) == 1
    run(other)
    expect(other.frame_locator("iframe").locator("h1")).to_contain_text("roductivity")
    other.close()

    page.click("#run")
    expect(page.locator("#status")).to_contain_text("%")
    [successor] = {*server.children()} - {*before}
    successor.kill()  # as the system does, out of memory
    expect(page.get_by_role("alert")).to_contain_text("ended without an answer")
    page.fill("#bootstrap-control", "")
    run(page)
    page.get_by_role("button", name="Tables").click()
    expect(page.locator("#tables .pager")).to_contain_text("Rows 1 to 100 of 5,000")
    page.get_by_role("button", name="Units", exact=True).click()
    page.fill("#unit-search", "49")
    expect(page.locator(".unit h2")).to_have_text("49")
    page.locator("#names button").first.press("ArrowDown")
    expect(page.locator(".unit h2")).to_have_text(page.locator("#names :focus").inner_text())
