"""What a journal gets: Word, LaTeX and Markdown, and a method that follows the settings."""

import re
import shutil
import subprocess
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import frontrank as fr
from frontrank.output.document import references
from frontrank.units.options import MEASURES, MODELS
from frontrank.variables.methods import METHODS

NAMES = [
    r"\input{x} & 50% #1_a^^M~",
    "[a](b) $x$ *y* `z`",
    "<b>a|b</b> --",
    "_Việt_ 東京",
    "1. http://a.b",
]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(3)
    names = [*NAMES, *(f"Plant {number}" for number in range(40))]
    table = pd.DataFrame(rng.lognormal(1, 0.5, (45, 3)), names, ["fuel_%", "lower", "smoke"])
    noise = rng.normal(0, 0.03, 45) - rng.exponential(0.2, 45)
    return table.assign(power=table["fuel_%"] ** 0.5 * table["lower"] ** 0.4 * np.exp(noise))


@pytest.fixture(scope="module")
def scores(table):
    return fr.efficiency(table.iloc[:, :2], table["power"], bootstrap=100)


def test_word_has_the_statistics_the_scores_and_vector_figures(scores, table, tmp_path):
    scores.save(tmp_path / "paper.docx")
    document = docx.Document(tmp_path / "paper.docx")
    first, *_, last = ([[c.text for c in row.cells] for row in t.rows] for t in document.tables)
    assert [row[0] for row in first[1:]] == ["fuel_%", "lower", "power"]
    expected = table[["fuel_%", "lower", "power"]].agg(["mean", "std", "min", "median", "max"]).T
    np.testing.assert_allclose(
        np.array([row[2:] for row in first[1:]], float), expected, atol=0.005
    )
    by_name, row = {row[0]: row for row in last}, scores.table.iloc[0]
    assert {*NAMES} <= {*by_name}
    assert {f"{row.score:.3f}", f"[{row.lower:.3f}, {row.upper:.3f}]"} <= {*by_name[NAMES[0]]}
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert scores.methodology[0] in texts
    assert texts[-1].startswith("Charnes")
    with zipfile.ZipFile(tmp_path / "paper.docx") as package:
        vectors = [package.read(name) for name in package.namelist() if name.endswith(".svg")]
    assert len(vectors) == len(document.inline_shapes) > 0


def test_markdown_keeps_names_as_text_and_finds_its_figures(scores, tmp_path):
    scores.save(tmp_path / "my (1).md")
    tokens = MarkdownIt().enable("table").parse((tmp_path / "my (1).md").read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {*NAMES} <= {child.content for child in inline if child.type == "text"}
    assert not {"html_inline", "link_open", "code_inline"} & {child.type for child in inline}
    figures = [tmp_path / child.attrs["src"] for child in inline if child.type == "image"]
    assert [path.read_bytes()[:5] for path in figures] == [b"<?xml"] * 2


def test_latex_keeps_names_as_text_and_compiles(scores, tmp_path):
    scores.save(tmp_path / "50% #1.tex")
    source = (tmp_path / "50% #1.tex").rename(tmp_path / "paper.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{x\} \& 50\% \#1\_a\textasciicircum{}" in source
    assert r"\input" not in source
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]


def test_saved_figures_hold_no_pixels(table, tmp_path):
    many = pd.concat([table * (1 + step / 99) for step in range(14)], ignore_index=True)
    fr.efficiency(many["fuel_%"], many["power"], slacks=False).save_figures(tmp_path / "new")
    files = sorted((tmp_path / "new").iterdir())
    assert [path.name for path in files] == [
        "frontier.pdf",
        "frontier.svg",
        "scores.pdf",
        "scores.svg",
    ]
    assert not any(re.search(b"<image|/Subtype /Image|/Type3", path.read_bytes()) for path in files)


def assert_says(result, *phrases):
    text = " ".join(result.methodology)
    assert [phrase for phrase in phrases if phrase not in text] == []
    for author, year in re.findall(r"[(;] ?([^\s,();]+)[^();]*, (\d{4})(?=[;)])", text):
        assert any(work.startswith(author) and year in work for work in references([result]))


SCORED = [
    ({"rts": "crs", "orientation": "output"}, "under constant returns", "output-oriented", "1978"),
    ({"model": "fdh", "super_efficiency": True}, "Tulkens, 1984", "Andersen and Petersen"),
    ({"model": "svf", "C": 1, "epsilon": 0.1, "d": 4}, "C = 1, ε = 0.1 and d = 4. "),
    ({"model": "csvf", "d": 3}, "convex hull under variable", "cross-validation"),
    (
        {"model": "sfa", "form": "translog", "inefficiency": "exponential"},
        "translog",
        "exponential",
    ),
    ({"model": "stoned", "inefficiency": "exponential", "confidence": 0.8}, "exponential", "80%"),
    ({"model": "consensus"}, "Bayesian stochastic frontiers"),
    ({"model": "order-m", "m": 7, "measure": "hyperbolic"}, "m = 7", "hyperbolic"),
    ({"model": "order-alpha", "alpha": 0.9}, "α = 0.9 "),
    ({"measure": "directional", "direction": "range"}, "gaps to the best value"),
    ({"measure": "sbm", "orientation": "both"}, "non-oriented", "Tone, 2001"),
    ({"measure": "additive"}, "sum of slacks"),
    ({"measure": "ram", "fixed": "lower"}, "range-adjusted", "lower entered as non-discretionary"),
    ({"measure": "cost", "prices": {"fuel_%": 1, "lower": 2}}, "least cost", "allocative"),
    ({"measure": "revenue", "prices": {"power": 2}}, "most revenue"),
    ({"measure": "profit", "prices": {"fuel_%": 1, "lower": 2, "power": 3}}, "forgoes"),
    ({"measure": "radial", "weight_limits": {"fuel_%/lower": (1, 2)}}, "fuel_%/lower: 1 to 2"),
    (
        {"model": "dea", "bootstrap": 60, "interval": "simar-wilson"},
        "60 replicates",
        "Wilson, 1998",
    ),
]


@pytest.mark.parametrize("case", SCORED, ids=lambda case: str([*case[0].values()][:2]))
def test_the_method_of_scores_follows_the_settings(table, case):
    assert_says(fr.efficiency(table.iloc[:, :2], table["power"], **case[0]), *case[1:])


def test_those_cases_hold_every_model_and_measure():
    for option, registry in (("model", MODELS), ("measure", MEASURES)):
        assert {options.get(option) for options, *_ in SCORED} >= {*registry}


@pytest.mark.parametrize("method", METHODS)
def test_every_ranker_has_a_method_of_its_own(table, method):
    options = {"C": 1, "epsilon": 0, "d": 3} if method.startswith("svf") else {}
    ranking = fr.rank_inputs(table.iloc[:20, :2], table["power"][:20], method, **options)
    assert_says(ranking, "The inputs were ranked by", *["set to 1, 0 and 3"] * bool(options))
    assert "not part of frontrank" not in ranking.methodology[0]


def test_the_other_analyses_have_a_method_and_share_a_paper(table, tmp_path):
    X, y, smoke = table.iloc[:, :2], table["power"], table["smoke"]
    panel = table.set_axis(
        pd.MultiIndex.from_product([range(15), [2020, 2021, 2022]], names=["plant", "year"])
    )
    said = {
        fr.rank_units(X, y, "cross", goal="aggressive"): ["aggressive choice", "Doyle"],
        fr.rank_units(X, y, "pca"): ["principal components"],
        fr.lasso_path(X, y, k=1, n_lambdas=3): ["to keep 1", "an adaptive"],
        fr.explain(X, y, context=smoke, bootstrap=100): ["regressed on smoke", "100 replicates"],
        fr.returns_test(X, y, bootstrap=100): ["Simar and Wilson, 2002"],
        fr.efficiency(X, y, bad=smoke, measure="directional"): ["(smoke) were taken as weakly"],
        fr.productivity(panel.iloc[:, :2], panel["power"], period="year", frontier="pooled"): [
            "global Malmquist index",
            "Pastor and Lovell, 2005",
        ],
    }
    both = fr.analyse(panel.iloc[:, :2], panel["power"], "ecm", period="year", model="sfa")
    assert_says(both, "by stochastic frontier", "the index, efficiency was measured by data env")
    for result, phrases in said.items():
        assert_says(result, *phrases)
    fr.write_results([*said], tmp_path / "all.xlsx")
    with pd.ExcelFile(tmp_path / "all.xlsx", engine="openpyxl") as book:
        assert "Data" in book.sheet_names
    fr.write_results([*said][:2], tmp_path / "two.md")
    assert (tmp_path / "two.md").read_text("utf-8").count("Descriptive statistics") == 1
