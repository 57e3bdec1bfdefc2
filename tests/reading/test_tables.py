import io
import sys

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import frontrank as fr
from frontrank.data.reading import limits
from frontrank.data.reading.cells import read_numbers
from frontrank.data.reading.reader import read_series

CLEAN = pd.DataFrame(
    {
        "hospital": ["007", "Zürich, Süd", "L'Hôpital", "NA", "São João", "Århus", "Total Care"],
        "staff": [1200.0, 85.0, 430.0, 2210.0, 96.0, 1500.0, 77.0],
        "floor area": [8813.24, 653.4, 12652.71, 1.234, 980.5, 1234567.25, 10.0],
        "visits": [48409.0, 4605.0, 28168.0, 100.0, 3000.0, 77001.0, 900.0],
    }
)
INPUTS, OUTPUTS = ["staff", "floor area"], ["visits"]
CSV = CLEAN.to_csv(index=False)
HEADER, BODY = CSV.split("\n", 1)


def formatted(thousands, decimal, separator, affix="{}"):
    marks = str.maketrans({",": thousands, ".": decimal})
    numbers = CLEAN.set_index("hospital").map(
        lambda value: affix.format(f"{value:,}".removesuffix(".0").translate(marks))
    )
    return numbers.to_csv(sep=separator)


def read_units(*arguments, **options):
    data = fr.read_dataset(*arguments, **options)
    sides = (data.inputs, data.input_names), (data.outputs, data.output_names)
    return [pd.DataFrame(values, data.units, list(names)) for values, names in sides]


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a file. `read.notes` collects what the reader reports."""

    def read(content, inputs=INPUTS, outputs=OUTPUTS, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_units(path, inputs, outputs, notify=read.notes.append, **options)

    read.notes = []
    return read


def assert_clean(frames):
    found = pd.concat(frames, axis=1)
    pd.testing.assert_frame_equal(
        found, CLEAN.set_index("hospital"), check_names=False, rtol=0, atol=0
    )


TEXT_FORMS = {
    "plain": CSV,
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": CLEAN.to_csv(index=False, decimal=","),
    "thousands commas": formatted(",", ".", ","),
    "thousands points": formatted(".", ",", ";"),
    "thousands spaces": formatted("\u00a0", ",", ";"),
    "thousands apostrophes": formatted("'", ".", ";"),
    "dollars": formatted(",", ".", ",", "${}"),
    "euros": formatted(".", ",", ";", "{} €"),
    "utf-8 with a mark": CSV.encode("utf-8-sig"),
    "utf-16": CLEAN.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r"),
    "separate accents": CSV.replace("ü", "u\u0308"),
    "titles": f"Hospitals, 2024\nExported by:,finance\n\n{CSV}",
    "title that is a column name": f"visits\n{CSV}",
    "separator line": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "group names": f",Inputs,,Outputs\n{CSV}",
    "merged header": f"hospital,Inputs,,visits\n,staff,floor area,\n{BODY}",
    "years under the names": f"{HEADER}\n,2024,2024,2023\n{BODY}",
    "column numbers": f"{HEADER}\n1,2,3,4\n{BODY}",
    "units and column numbers": f"{HEADER}\n,FTE,m2,a year\n,(1),(2),(3)\n{BODY}",
    "names listed above": f"staff,floor area,visits\n\n{CSV}",
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "some trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n", 2),
    "currency codes": formatted("'", ".", ";", "CHF {}"),
    "currency in the first row only": formatted(",", ".", ",").replace('"1,200"', '" $1,200 "'),
    "units row": f"{HEADER}\n,FTE,m2,a year\n{BODY}",
    "footnotes": f"{CSV}Source: ministry\n\nFigures are provisional\n",
    "footnote with a year": f"{CSV}\nSource: ministry, 2024\n",
    "a category called total": "sex," + CSV.strip().replace("\n", "\nTotal,"),
    "empty rows": CSV.replace("\n", "\n,,,\n\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "other spelling of names": f" HOSPITAL ,Staff ,Floor_Area,VÍSITS\n{BODY}",
    "reversed columns": CLEAN.iloc[:, ::-1].to_csv(index=False),
    "junk beside": CLEAN.assign(a="?", b="1,5").to_csv(index=False).replace(",a,b", ",x,x"),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_each_form_of_a_text_file_gives_the_clean_table(read, form):
    assert_clean(read(TEXT_FORMS[form]))


def save_xls(frame, path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for row, cells in enumerate([frame.columns, *frame.itertuples(index=False)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(path)


SAVERS = {
    "table.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=3, startcol=2),
    "table.ods": lambda frame, path: frame.to_excel(path, index=False),
    "table.xls": save_xls,
    "text.xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "table.parquet": lambda frame, path: frame.set_index("hospital").to_parquet(path),
    "table.dta": lambda frame, path: (
        frame.rename(columns={"floor area": "floor_area"})
        .astype({"hospital": "category"})
        .to_stata(path, write_index=False)
    ),
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_format_gives_the_clean_table(tmp_path, name):
    SAVERS[name](CLEAN, tmp_path / name)
    assert_clean(read_units(tmp_path / name, INPUTS, OUTPUTS))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode("utf-16"))))
    assert_clean(read_units("-", INPUTS, OUTPUTS))


@pytest.mark.parametrize(
    ("names", "encoding", "options"),
    [
        (["Москва", "Городская больница"], "cp1251", {}),
        (["Århus", "Malmö"], "cp1252", {}),
        (["Łódź", "Plzeň"], "cp1250", {"encoding": "cp1250"}),
        (["👩\u200d🎨 ✅", "東京"], "utf-8", {}),
    ],
)
def test_other_scripts(read, names, encoding, options):
    X, _ = read(f"name,x,y\n{names[0]},1,2\n{names[1]},3,4\n".encode(encoding), "x", "y", **options)
    assert list(X.index) == names


FAULTS = {
    "ambiguous comma": ('id,x,y\na,5,1\nb,"1,234",2\n', r"'1,234' in row 3 of column 'x' is ambig"),
    "ambiguous point": ("id;x;y\na;1.234;1\nb;5;2\n", r"'1.234' in row 2 of column 'x' is ambig"),
    "two marks": ("id;x;y\na;1.5;1\nb;5;2,5\n", r"'1.5' in row 2 .* '2,5' in row 3 of column 'y'"),
    "question mark": ("Title\n\nid,x,y\na,1,2\n\nb,?,2\n", r"'x' has a missing .* in row 6 \(b\)"),
    "empty cell": ("id,x,y\na,1,2\nb,3,\nc,4,n/a\n", r"'y' has .*empty.* row 3 .*also row 4"),
    "unit without data": ("id,x,y\na,1,2\nb,3,4\nc,,\n", r"row 4 \(c\)"),
    "first unit without data": ("id,x,y\na,secret,secret\nb,3,4\nc,1,2\n", r"row 2 \(a\)"),
    "the same under an empty corner": (",x,y\na,secret,secret\nb,3,4\n", r"row 2 \(a\)"),
    "footnote mark": ("id,x,y\na,1,2\nb,12²,3\n", r"non-numeric value '12²' in row 3"),
    "two currencies": ("id,x,y\na,$1,2\nb,€2,3\nc,4,5\n", r"non-numeric value '\$1' in row 2"),
    "infinity": ("id,x,y\na,1,2\nb,inf,3\n", "infinite value"),
    "words": ("id,x,y\na,low,2\nb,high,3\n", "'x' holds no numbers"),
    "duplicate header": ("id,x,y,x\na,1,2,3\n", "'x' heads columns B and D in row 1"),
    "misspelt": ("id,xx,y\na,1,2\n", "no column 'x'. Did you mean 'xx'"),
    "total": ("id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", r"Row 4 \('Total'\) looks like a total"),
    "average": ("id,x,y\na,1,2\nb,3,4\nAverage:,2,3\n", "Row 4"),
    "unnamed total": ("id,x,y\na,1,2\nb,3,4\n,4,6\n", "Row 4"),
    "total in a later column": ("id,x,y,town\na,1,2,Ely\nb,3,4,Rye\nz,4,3,Total\n", "Row 4"),
    "subtotal": ("id,x,y\na,1,2\nb,3,4\nNorth total,4,6\nc,7,1\n", "Row 4"),
    "total by another name": ("id,x,y\n" + "a,1,2\n" * 6 + "Spain,6,12\n", r"Row 8 \('Spain'\)"),
    "average by another name": (
        "id,x,y\n" + "a,1,2\nb,3,6\n" * 3 + "Region average,2,4\n",
        r"Row 8 \('Region average'\)",
    ),
    "extremes": ("id,x,y\na,1,5\nb,3,4\nMin,1,4\nMax,3,5\n", "Row 4 .*also row 5"),
    "percent and plain": ("id,x,y\na,15%,2\nb,12,3\n", "'15%' in row 2"),
    "name of a group": ("id,x,,y\n,2023,2024,2024\na,1,2,3\n", "no column 'x'.* rows 1 and 2"),
    "second table": ("id,x,y,\na,1,2,\n\nid,x,y,note\nb,3,4,new\n", "'x' in row 4"),
    "unquoted comma": ("id,x,y,note\na,1,2,\nb,1,234,5,\nc,3,4,\n", "Row 3 has 5 cells"),
    "lost cell": ("id,x,y,z\na,1,2,3\nb,2,3\nc,3,4,5\n", "Row 3 has 3 cells"),
    "header too short": ("x,y\n1,5,6\n2,7,8\n", "Row 2 has 3 cells"),
    "open quotation": ('id,x,y\na,1,2\n"b,3,4\nc,5,6\n', "quotation mark"),
    "sideways": ("name,a,b\nx,1,2\ny,3,4\n", "names run down column A"),
    "web page": ("<html><table><tr><td>x<td>y<tr><td>1<td>2</table></html>", "web page"),
    "last unit after an empty row": ("id,x,y\na,1,2\nb,3,4\n\nc,n/a,\n", r"row 5 \(c\)"),
    "no rows": ("id,x,y\n", "no rows of data"),
    "nothing": (" \n", "empty"),
    "only separators": (",,\n,,\n", "no table"),
    "damaged workbook": (b"PK\x03\x04 and no more", "Cannot read"),
    "picture": (b"\x89PNG\r\n\x1a\n\x81\x8d\x90\x98\xff" * 9, "neither a workbook nor text"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_faults_are_named(read, fault):
    content, message = FAULTS[fault]
    with pytest.raises(fr.DataError, match=message):
        read(content, "x", "y")


def test_one_column_cannot_be_used_twice_under_two_spellings(read):
    with pytest.raises(fr.DataError, match="both an input and an output"):
        read(CSV, ["staff"], ["Staff"])
    with pytest.raises(fr.DataError, match="given twice"):
        read(CSV, ["staff", "STAFF"])


@pytest.mark.parametrize(("decimal", "value"), [("point", 1234), ("comma", 1.234)])
def test_the_decimal_option_settles_an_ambiguous_number(read, decimal, value):
    X, _ = read("id;x;y\na;1,234;1\n", "x", "y", decimal=decimal)
    assert X.loc["a", "x"] == value


def test_rows_are_left_out_only_on_request_and_never_in_silence(read):
    content = f"{CSV}Closed,n/a,1,2\nTotal,1,2,3\n"
    assert_clean(read(content, missing="drop", totals="drop"))
    assert "row 10" in read.notes[0]
    assert "row 9 (Closed)" in read.notes[1]
    assert "Total" in read(content, missing="drop", totals="keep")[0].index


def test_a_whole_block_of_statistics_is_left_out(read):
    block = "Mean,1,2,3\nSD,1,1,1\nMin,77,1.234,100\nMax,2210,9,77001\nN,7,7,7\n"
    assert_clean(read(CSV + block, totals="drop"))
    assert list(read("id,x,y\nSC,1,2\nSD,5,4\nTN,2,2\n", "x", "y")[0].index) == ["SC", "SD", "TN"]


def test_a_total_is_found_although_prices_do_not_add_up(read):
    with pytest.raises(fr.DataError, match="'All farms'"):
        read("id,x,price,y\n" + "a,1,5,2\n" * 6 + "All farms,6,5,12\n", ["x", "price"], "y")


@pytest.mark.parametrize(
    ("header", "inputs", "outputs"),
    [
        ("id,staff,,visits,\n,2023,2024,2023,2024", "staff 2024", "visits 2024"),
        (",staff,,visits,\nid,2023,2024,2023,2024", "staff 2024", "visits_2024"),
        ("Title\nid,2023,,2024,\n,staff,visits,staff,visits", "2023 visits", "2024 visits"),
        ("id,Staff,,Beds,Visits\n,Doctors,Nurses,,(a year)", "nurses", "visits"),
    ],
)
def test_a_header_of_two_rows_names_each_column(read, header, inputs, outputs):
    X, y = read(f"{header}\na,1,20,3,40\nb,5,60,7,80\n", inputs, outputs)
    assert (X[inputs].to_dict(), list(y[outputs])) == ({"a": 20, "b": 60}, [40, 80])
    assert "names were read from rows" in read.notes[0]


@pytest.mark.parametrize("header", [",1,2", "Farms\nfarm,2020,2021", ",2020,2021"])
def test_numbers_as_names_cost_no_row(tmp_path, header):
    path = tmp_path / "table.csv"
    path.write_text(f"{header}\na,2000,6\nb,1,2\nc,2020,2021\n")
    for columns in (None, header.split(",")[1:]):
        assert list(fr.read_table(path, columns).index) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "cells",
    [
        ["(1,200.5)", "30", "0"],
        ["1.200,5-", "30", "0"],
        [" $(1,200.50)", " $30.00 ", " $-   "],
        ["($1,200.50)", "$30", "0"],
        ["(1\u00a0200,5\u00a0€)", "30\u00a0€", "-\u00a0€"],
    ],
)
def test_numbers_as_accountants_write_them(read, cells):
    X, _ = read("x;y\n" + "".join(f"{cell};1\n" for cell in cells), "x", "y")
    assert list(X["x"]) == [-1200.5, 30, 0]
    assert "row 2 of column 'x' were read as negative" in read.notes[0]


@pytest.mark.parametrize("title", ["Provider ID", "provider_id", "ProviderID", "Betrieb-Nr."])
def test_a_column_of_numbers_that_is_called_an_id_names_the_units(read, title):
    assert list(read(f"{title},x,y\n30,1,2\n10,3,4\n", "x", "y")[0].index) == ["30", "10"]


def test_units_get_distinct_names(read):
    panel = "state,year,x,y\nOhio,2020,1,2\n,2021,3,4\nIowa,2020,5,6\n"
    assert read(panel, "x", "y", id=["state", "year"])[0].index[1] == "Ohio 2021"
    assert not read.notes
    namesakes = read("state,x,y\nOhio,1,2\nOhio,3,4\nIowa,5,6\n", "x", "y", id="state")
    assert list(namesakes[0].index) == ["Ohio (row 2)", "Ohio (row 3)", "Iowa"]
    assert "repeated in rows 2 and 3" in read.notes[0]


def test_the_sheet_is_found_by_its_columns_and_never_guessed(tmp_path):
    def save(**sheets):
        with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
            for name, frame in sheets.items():
                frame.to_excel(book, sheet_name=name, index=False)
        return tmp_path / "book.xlsx"

    notes = pd.DataFrame({"About": ["Read this first"]})
    assert_clean(read_units(save(Notes=notes, Data=CLEAN), INPUTS, OUTPUTS))
    path = save(Old=CLEAN.head(3), New=CLEAN)
    with pytest.raises(fr.DataError, match="'Old' and 'New'"):
        read_units(path, INPUTS, OUTPUTS)
    assert_clean(read_units(path, INPUTS, OUTPUTS, sheet="new"))
    assert_clean(read_units(path, INPUTS, OUTPUTS, sheet=2))
    with pytest.raises(fr.DataError, match="Did you mean 'New'"):
        read_units(path, INPUTS, OUTPUTS, sheet="Neww")


def test_a_workbook_with_numbers_as_ids_text_as_numbers_and_an_error_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["id", 2024, "y"], [7, 1.234, 1], [8, "2,5", 2]], start=2):
            sheet.write_row(row, 1, cells)
        sheet.write_row(5, 1, [9, 3])
        sheet.write_formula(5, 3, "=1/0", value="#DIV/0!")
    assert fr.read_table(tmp_path / "book.xlsx", "2024")["2024"].to_dict() == {
        "7": 1.234,
        "8": 2.5,
        "9": 3,
    }
    with pytest.raises(fr.DataError, match="'#DIV/0!' in row 6"):
        fr.read_table(tmp_path / "book.xlsx", "y")


def test_read_table_without_names_reads_every_column(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Farms in 2024\n\nfarm;zip;cows;share\nA;01234;12;5,5%\nB;99999;;10%\n")
    table = fr.read_table(path)
    assert list(table.index) == ["A", "B"]
    assert list(table["zip"]) == ["01234", "99999"]
    np.testing.assert_array_equal(table[["cows", "share"]], [[12, 0.055], [np.nan, 0.1]])


def test_series_keep_their_gaps_their_times_and_their_row_numbers(tmp_path):
    path = tmp_path / "series.csv"
    path.write_text("Sales\nMonth;Sales;Price\n2020.01;1,5;3\n2020.10;;4\n")
    frame = read_series(path, "sales", time="month")
    assert frame["month"].to_dict() == {3: "2020.01", 4: "2020.10"}
    np.testing.assert_array_equal(frame[["sales", "Price"]], [[1.5, 3], [np.nan, 4]])
    dates = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=2), "sales": [1.5, 2]})
    dates.to_excel(tmp_path / "series.xlsx", index=False)
    assert list(read_series(tmp_path / "series.xlsx", "sales")["when"]) == [
        "2020-01-01",
        "2020-01-02",
    ]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.booleans())
def test_numbers_survive_to_the_last_digit(values, has_comma):
    texts = [repr(value).replace(".", "," if has_comma else ".") for value in [0.5, *values]]
    assert list(read_numbers({"x": pd.Series(texts)}, None, ";", print)["x"])[1:] == values


def test_tables_past_the_limits_are_refused(read, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(fr.DataError, match="500,000,000 bytes"):
        fr.read_table(tmp_path / "huge.csv")
    with pytest.raises(fr.DataError, match="2,000,000 rows"):
        read("x,y\n" + "1,2\n" * (limits.MAX_ROWS + 1), "x", "y")
    with pytest.raises(fr.DataError, match="5,000 columns"):
        read("x,y" + ",z" * limits.MAX_COLUMNS + "\n1,2\n", "x", "y")


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    (tmp_path / "hospitals.csv").touch()
    with pytest.raises(fr.DataError, match=r"no file .*Did you mean .*hospitals\.csv"):
        fr.read_table(tmp_path / "hospital.csv")


def test_calendar_columns_stay_beside_named_features(tmp_path):
    path = tmp_path / "days.csv"
    path.write_text("year,month,day,other,a,y\n2020,1,1,5,2,3\n2020,1,2,6,3,4\n2020,1,3,7,4,6\n")
    assert set(read_series(path, "y", features=["a"])) == {"year", "month", "day", "a", "y"}


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_long_messy_file_reads_alike_on_any_number_of_cores(load, n_jobs):
    values = np.random.default_rng(3).integers(100, 90_000, (2500, 3)) / 100
    lines = [f'"U, {row}",({a}), €{b},{c}-' for row, (a, b, c) in enumerate(values)]
    total = "All,({:.2f}),€{:.2f},{:.2f}-".format(*values.sum(axis=0))
    text = "\n".join(["Title", "", "unit,a,b,c", *lines, total, "", "Source: us"])
    data = load(text, ["a", "b"], "c", totals="drop", n_jobs=n_jobs)
    np.testing.assert_array_equal(data.values, values * [-1, 1, -1])
    assert [*data.units] == [f"U, {row}" for row in range(2500)]
    clues = ["Row 2506 is a remark", "column 'a'", "column 'c'", "statistics: row 2504"]
    assert all(clue in note for clue, note in zip(clues, load.notes, strict=True))
