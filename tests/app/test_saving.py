"""A download shows how far its file has come."""

import asyncio

import frontrank as fr
from frontrank.app import screens
from frontrank.app.analyst import Analyst
from frontrank.app.choices import Choices
from frontrank.app.files import Source
from frontrank.app.form import speller
from frontrank.app.tab import Tab


def test_the_page_shows_a_workbooks_progress_until_it_is_written(tmp_path, monkeypatch):
    fr.load_example().to_csv(file := tmp_path / "states.csv")
    roles = {"inputs": ["employment"], "outputs": ["gross_product"]}
    choices, listeners, drawn = Choices("efficiency", Source(file, file.name), roles), [], []
    tab, analyst = Tab(choices, tmp_path), Analyst(lambda *news: tell(*news))

    def tell(*news):
        for hear in listeners:
            hear(*news)
            drawn.append(screens.regions(tab, "key")["results"])

    class InThisProcess:
        async def call(self, method, *arguments, hear):
            listeners.append(hear)
            return getattr(analyst, method)(*arguments)

    monkeypatch.setattr("frontrank.app.analyst.NEWS_SECONDS", 0)
    monkeypatch.setattr(tab, "worker", lambda name: InThisProcess())
    tab.outcome = analyst.run(choices.order(), speller(choices))
    assert asyncio.run(tab.save(tmp_path, "scores", ".xlsx")).stat().st_size > 100
    assert "Writing cells: 0%" in drawn[0]
    assert 'id="saving"' not in screens.regions(tab, "key")["results"]
