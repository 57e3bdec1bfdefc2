import re

import pytest
import yaml

from frontrank import __version__
from frontrank.core.errors import DataError
from frontrank.studies.framework.config import load_config
from frontrank.studies.ranking import published as paper
from frontrank.variables.methods import METHODS
from tests.workflow.support import ROOT, STATES, STUDIES, plan, study


def own_file(**changes):
    source = {"path": str(STATES), "inputs": ["water", "employment"], "outputs": ["gross_product"]}
    return {"own_data": {"files": {"mine": source | changes}}}


def own_method(**entry):
    return {"methods": ["mine"], "own_methods": {"mine": entry}}


@pytest.mark.parametrize(
    ("changes", "key", "hint"),
    [
        ({"replicatons": 5}, "replicatons", "Did you mean 'replications'?"),
        ({"replications": 0}, "replications", "minimum of 1"),
        ({"replications": "many"}, "replications", "'integer'"),
        ({"replications": 2.5}, "replications", "'integer'"),
        ({"format_version": 2}, "format_version", "1 was expected"),
        ({"methods": ["svf-dov", "svf-pif"]}, "methods", "Did you mean 'svf-pfi'?"),
        ({"methods": "false"}, "methods", "False is not of type 'array'"),
        ({"methods": []}, "methods", "non-empty"),
        ({"solver": "cplex"}, "solver", "gurobi"),
        ({"grid": {"C": [1, -1]}}, "grid.C[1]", "less than the minimum"),
        ({"grid": {"C": [float("nan")]}}, "grid.C[0]", "finite"),
        ({"grid": {"c": [1]}}, "grid.c", "Did you mean 'C'?"),
        ({"only": [12]}, "only", "Unknown scenario '12'"),
        ({"options": {"svf-br": {"resample": 5}}}, "options.svf-br.resample", "'resamples'?"),
        ({"options": {"svf-br": {"resamples": 0}}}, "options.svf-br.resamples", "from 1 to"),
        ({"options": {"svf": {}}}, "options", "Unknown method 'svf'"),
        ({"scenarios": {"new": {"n": 20}}}, "scenarios.new.weights", "required"),
        ({"scenarios": {"a/b": {"n": 20, "weights": [1]}}}, "scenarios", "'a/b'"),
        ({"scenarios": {4: {"noize": 1}}}, "scenarios.4.noize", "Did you mean 'noise'?"),
        ({"scenarios": {4: {"technology": "CES"}}}, "scenarios.4.technology", "mean 'ces'?"),
        ({"scenarios": {4: {"irrelevant": 2}}}, "scenarios.4", "true_order"),
        ({"scenarios": {4: {"outputs": 2}}, "methods": ["lasso"]}, "methods", "one output"),
        ({"scenarios": {4: {"vary": {"noize": [1]}}}}, "scenarios.4.noize", "mean 'noise'?"),
        ({"scenarios": {4: {"vary": {"n": [9, 2]}}}}, "scenarios.4.n", "minimum of 5"),
        ({"scenarios": {4: {"vary": {"n": [9, 9]}}}}, "scenarios.4.vary.n", "non-unique"),
        (
            {"scenarios": {4: {"vary": {key: [*range(99)] for key in "abc"}}}},
            "scenarios.4",
            "limit",
        ),
        ({"scenarios": {"w": {"function": "no.py:draw"}}}, "scenarios.w", "no file"),
        ({"methods": ["my.py:rank"]}, "methods", "own_methods"),
        (own_method(function="no.py:rank"), "own_methods.mine", "no file"),
        (own_method(function="my.py"), "own_methods.mine.function", "does not match"),
        (own_method(use="svf-dvo"), "own_methods.mine.use", "mean 'svf-dov'?"),
        (own_method(use="mine"), "own_methods.mine.use", "Unknown method"),
        (own_method(use="ecm", command="R"), "own_methods.mine", "only one"),
        (own_method(use="ecm", options={"C": 1}), "own_methods.mine", "Unknown option"),
        (own_method(use="ecm", vary={"alpha": [0.1, 7]}), "own_methods.mine", "between 0 and 1"),
        (own_method(command="R", options={"k": 1}), "own_methods.mine", "{k}"),
        (own_method(command="R 'a"), "own_methods.mine.command", "quotation"),
        (own_method(command="R", files=["no.R"]), "own_methods.mine", "no file"),
        (own_method(mean=["ecm"]), "own_methods.mine", "efficiency study"),
        ({"efficiency": {"methods": ["dae"]}}, "efficiency.methods", "mean 'dea'?"),
        ({"efficiency": {"only": ["desing"]}}, "efficiency.only", "mean 'design'?"),
        (
            {"efficiency": {"vary": {"orientation": ["in"]}}},
            "efficiency.scenarios.translog",
            "'in'",
        ),
        (
            {"efficiency": {"options": {"dea": {"measure": "directional"}}}},
            "efficiency.options.dea.measure",
            "radial",
        ),
        (own_file(path="absent.csv"), "own_data.files.mine", "no file"),
        (own_file(inputs=["watter"]), "own_data.files.mine", "'water'"),
        (own_file(period="yaer"), "own_data.files.mine", "no column 'yaer'"),
        (own_file(input=["water"]), "own_data.files.mine.input", "Did you mean 'inputs'?"),
    ],
)
def test_a_mistake_is_named_by_its_key(tmp_path, changes, key, hint):
    with pytest.raises(DataError, match=rf"^Config key {re.escape(key)}: .*{re.escape(hint)}"):
        plan(tmp_path, *changes.keys() & {"own_data", "efficiency"}, **changes)


def test_values_as_yaml_and_the_command_line_deliver_them(tmp_path):
    typed = plan(
        tmp_path,
        methods="svf-dov, svf-pfi",
        only="2,3",
        replications=1e1,
        grid={"C": ["1e-3", ".5", "10"], "d": 4},
        scenarios={"2": {"n": "16", "weights": ["0.7", "0.2"]}},
        options={"svf-dov": {"hold_gamma": "false"}},
    )
    clean = plan(
        tmp_path,
        methods=["svf-dov", "svf-pfi"],
        only=[2, 3],
        replications=10,
        grid={"C": [0.001, 0.5, 10], "d": [4]},
        scenarios={2: {"n": 16, "weights": [0.7, 0.2]}},
        options={"svf-dov": {"hold_gamma": False}},
    )
    assert typed.key == clean.key


@pytest.mark.parametrize(
    ("typed", "from_files", "expected"),
    [
        ({}, {"pca": {"replications": 1000}}, 1000),
        ({"replications": 2}, {}, 2),
        ({}, {"replications": 2}, 2),
        ({}, {"replications": 2, "pca": {"replications": 1000}}, 1000),
        ({"replications": 2}, {"pca": {"replications": 1000}}, 2),
    ],
)
def test_a_key_of_the_top_level_reaches_each_study_that_has_it(typed, from_files, expected):
    config = load_config(STUDIES, from_files, {"methods": ["ecm"]} | typed)
    assert config["pca"]["replications"] == expected
    assert "methods" not in config["pca"]


def test_families_take_the_methods_and_scenarios_that_are_named(tmp_path):
    own = own_method(use="svf-dov", options={"hold_gamma": True})
    tasks = plan(tmp_path, "families", only=["leontief", 2], **own).tasks
    assert [(task.case, task.method) for task in tasks] == [("leontief", "mine"), ("2", "mine")]
    assert tasks[0].settings["options"] == {"hold_gamma": True}


def test_only_narrows_the_study_of_hypotheses(tmp_path):
    tasks = plan(tmp_path, "hypotheses", only=["falling-returns"]).tasks
    assert [task.method for task in tasks] == ["returns"] * 3


def test_vary_makes_every_combination(tmp_path):
    forms = {"smooth": {"technology": "ces"}, "kinked": {"technology": "leontief", "shape": 0.9}}
    vary = {"noise": [0, "1e-1"], "form": forms, "weights": [[1, 2], [2, 1]]}
    sweep = {"n": 9, "vary": vary}
    tasks = plan(tmp_path, scenarios={"s": sweep}, only="s", methods="ecm").tasks
    assert len({task.case for task in tasks}) == len(tasks) == 8
    assert tasks[-1].factors == {"design": "s", "noise": 0.1, "form": "kinked", "weights": "[2, 1]"}
    assert (
        tasks[-1].settings["scenario"]
        == {"n": 9, "noise": 0.1, "weights": [2, 1]} | forms["kinked"]
    )
    # A cell keeps its name, and so its seeds, when the factors are typed in another order.
    sweep["vary"] = dict(reversed(vary.items()))
    (alone,) = plan(tmp_path, scenarios={"s": sweep}, only=tasks[3].case, methods="ecm").tasks
    assert alone.settings == tasks[3].settings


def test_design_and_reported_scenarios_are_apart_and_valid(tmp_path):
    design, reported = (
        {task.factors["design"] for task in study(tmp_path, "efficiency", only=name).tasks}
        for name in ("design", "reported")
    )
    assert design | reported == {*study(tmp_path).config["efficiency"]["scenarios"]}
    assert not design & reported


def test_every_method_of_the_table_can_be_configured(tmp_path):
    assert [task.method for task in plan(tmp_path, methods=[*METHODS], only=1).tasks] == [*METHODS]


def test_the_default_scenarios_are_the_papers(tmp_path):
    scenarios = plan(tmp_path).config["scenarios"]
    numbers = {name: paper.number_in_paper(name, each) for name, each in scenarios.items()}
    assert numbers == {str(number): number for number in range(1, 12)}


def test_the_second_target_adds_svf_br_and_nothing_else(tmp_path):
    extended = yaml.safe_load((ROOT / "config/with_svf_br.yaml").read_text())["methods"]
    assert set(extended) == {"svf-br", *plan(tmp_path).config["methods"]}


def test_the_examples_in_the_docs_are_valid(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/studies.md").read_text(encoding="utf-8")
    scenarios, files = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page, re.DOTALL))
    assert {task.case for task in plan(tmp_path, **scenarios).tasks} == {"clinics"}
    assert {task.case for task in plan(tmp_path, "own_data", **files).tasks} == {"states"}


def test_the_citation_names_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == __version__
