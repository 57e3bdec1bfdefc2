"""Forms follow from the declarations, and doubts from the reader's messages."""

import pandas as pd
import pytest

from frontrank.app import screens
from frontrank.app.choices import Choices, declarations
from frontrank.app.doubts import apply, doubt_of
from frontrank.app.files import Source
from frontrank.app.form import form_for
from frontrank.app.reader import Reader
from frontrank.app.tab import Tab
from frontrank.app.views import View
from frontrank.commands.table import COMMANDS, Command
from frontrank.core.kinds import Choice, Count, Location
from frontrank.core.options import Options, declare
from frontrank.data.roles import OtherTable

ROLES = {"inputs": ["a"], "outputs": ["y"], "period": ["year"], "bad": ["smoke"]}


def offered(choices):
    return {each.name: each for part in form_for(choices, ["One", "Two"]) for each in part}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_offered_with_some_choice_and_no_path_is(command):
    declared, found = declarations(command), set()
    words = [(name, word) for name, each in declared.items() for word in each.option.meanings()]
    for name, word in words:
        found |= offered(Choices(command, roles=ROLES, answers={name: word})).keys()
    paths = {name for name, each in declared.items() if type(each.option) is Location}
    assert found == declared.keys() - paths


@pytest.mark.parametrize("command", COMMANDS)
def test_the_browser_can_name_no_file_and_no_function(command):
    declared = declarations(command)
    answers = dict.fromkeys(declared, "mine.py:rank")
    passed = Choices(command, answers=answers).typed()
    assert "sheet" in passed
    for name in passed:
        assert not isinstance(declared[name].option, Location | OtherTable | Choice)


def test_a_new_command_appears_with_its_questions(monkeypatch, tmp_path):
    class Novel(Options):
        mood: str = declare(
            Choice("Its mood.", {"up": "Glad.", "down": "Sad."}, question="How is it?"),
            default="down",
        )
        turns: int = declare(Count("How many turns.", expert=True), default=7)

    monkeypatch.setitem(COMMANDS, "novel", Command("novel", Novel, "What is new?"))
    choices = Choices("novel", Source(tmp_path / "a.csv", "a.csv"), answers={"turns": " 9"})
    usual, folded = screens.regions(Tab(choices, tmp_path), "key")["setup"].split("<details", 1)
    assert all(words in usual for words in ("What is new?", "How is it?", "Glad."))
    assert "How many turns" in folded
    assert offered(choices)["mood"].value == "down"
    assert choices.order().given() == {"turns": 9}


def test_hidden_answers_do_not_count_but_come_back():
    choices = Choices("efficiency", answers={"model": "order-m", "m": "9", "rts": "crs"})
    choices.answer("model", "dea")
    assert choices.typed() == {"model": "dea", "rts": "crs"}
    choices.answer("model", "order-m")
    assert choices.typed()["m"] == "9"


def test_an_answer_is_carried_only_to_the_same_question():
    choices = Choices("efficiency", answers={"model": "order-alpha", "alpha": "0.9", "rts": "crs"})
    choices.ask("rank-inputs")
    choices.answer("method", "ecm")
    assert choices.typed() == {"method": "ecm", "rts": "crs"}


def test_the_form_shows_a_default_that_follows_another_answer():
    assert offered(Choices("efficiency"))["orientation"].value == "input"
    revenue = Choices("efficiency", answers={"measure": "revenue"})
    assert offered(revenue)["orientation"].value == "output"


def opened(path):
    choices, reader = Choices("efficiency", Source(path, "theirs")), Reader(print)
    return choices, reader, reader.overview(choices.order())


def test_a_doubt_about_the_sheet_offers_every_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, size in [("2023", 3), ("2024", 5)]:
            table = pd.DataFrame({"a": range(1, size + 1), "y": 2.5})
            table.to_excel(book, sheet_name=name, index=False)
    choices, reader, overview = opened(tmp_path / "book.xlsx")
    doubt = doubt_of(overview.doubt, choices, [], overview.sheets)
    assert doubt.question == "Which sheet holds the table?"
    assert [each.label for each in doubt.remedies] == ["2023", "2024"]
    apply(doubt.remedies[1], choices)
    assert reader.overview(choices.order()).rows == 5


def test_the_rows_show_how_the_decimal_mark_was_taken(tmp_path):
    (tmp_path / "t").write_text("unit\ta\ty\nA\t1,234\t2\nB\t2,500\t3\n")
    choices, reader, _ = opened(tmp_path / "t")
    assert reader.rows(View()).rows[0] == ("2", "A", "1,234", "2")
    choices.roles = {"inputs": ["a"], "outputs": ["y"]}
    doubt = doubt_of(reader.check(choices.order()).doubt, choices, ["a", "y"], [])
    for remedy, number in zip(doubt.remedies, ["1234", "1.234"], strict=True):
        apply(remedy, choices)
        assert reader.check(choices.order()).doubt is None
        reader.overview(choices.order()._replace(typed=choices.reading()))
        assert reader.rows(View()).rows[0][2] == number


def test_a_message_calls_a_file_by_the_users_name(tmp_path):
    (tmp_path / "stored").write_bytes(b"PAR1 and no more")
    choices, _, overview = opened(tmp_path / "stored")
    assert doubt_of(overview.doubt, choices, [], []).text.startswith("Cannot read theirs: ")
