"""The manual's recipes, followed as a researcher would."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.workflow.support import ROOT, contents, job_counts, part_files, snakemake, write

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LOCAL = ["--profile", ROOT / "profiles/local", "--cores", "1"]


def test_from_a_function_to_a_table_and_a_figure(tmp_path):
    page, printed = (ROOT / "docs/own-method.md").read_text(encoding="utf-8"), []
    for language, block in BLOCK.findall(page):
        if file := re.match(r"# (my/\S+)\n", block):
            write(tmp_path / file[1], block)
        elif language == "sh":
            _, target, arguments = shlex.split(block)
            name, words = target.partition("-")[2] or "ranking", arguments[len("ARGS=") :].split()
            printed.append(snakemake(tmp_path, f"show_{name}", *LOCAL, *words, cwd=tmp_path))
        elif language == "text":
            assert block in printed[-1]
    assert len(printed) == 3
    assert not any("failed" in each for each in printed)
    for name in re.findall(r"`(\w+\.(?:tex|pdf|md))`", page):
        assert (tmp_path / "results/ranking/summary" / name).stat().st_size

    # The median beats the mean under heavy tails.
    location = pd.read_parquet(tmp_path / "results/location/summary/comparisons.parquet")
    assert location.query("method == 'median'")["difference"].mean() < 0
    manifest = json.loads((tmp_path / "results/ranking/manifest.json").read_text())
    if manifest["code"]["commit"]:
        assert manifest["code"]["uncommitted_changes"]
        assert {"method.py", "study.yaml"} <= {
            n.split("/")[-1] for n in manifest["code"]["untracked"]
        }

    replay = [sys.executable, "-m", "frontrank.studies", "replay", "results/location"]
    shown = subprocess.check_output(
        [*replay, "location+n=10", "mean", "7"], cwd=tmp_path, text=True
    )
    rows = pd.concat(map(pd.read_parquet, part_files(tmp_path, "location")))
    row = rows.query("case == 'location+n=10' and method == 'mean' and replication == 7")
    assert f"seed {row['seed'].item()}" in shown
    assert float(shown.split()[-1]) == pytest.approx(row["error"].item(), abs=1e-6)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("config", "envs", "src", "workflow"):
        shutil.copytree(ROOT / folder, copy / folder)
    shutil.copy(ROOT / "Snakefile", copy)
    return copy


def test_editing_one_of_our_methods_reruns_it_alone(checkout):
    methods = "methods=log-regression,fdh-pfi,fdh-pseudosamples"
    study = ["--cores", "1", "--config", "only=2", "replications=2", methods]
    snakemake(checkout, "--until", "ranking_block", *study, root=checkout)
    before, package = contents(part_files(checkout)), checkout / "src/frontrank"
    write(package / "studies/unrelated.py", "")
    for name in (
        "variables/steps/permutation.py",
        "variables/steps/dual_objective.py",
        "variables/consensus/ranker.py",
        "studies/ranking/charts.py",
        "studies/framework/study.py",
    ):
        (package / name).write_bytes((package / name).read_bytes() + b"# edited\n")
    snakemake(checkout, *study, root=checkout)
    assert [path.parent.name for path in {*part_files(checkout)} - {*before}] == ["fdh-pfi"]
    assert contents(before) == before

    write(package / "studies/ranking/table3.csv", "edited")
    counts = job_counts(snakemake(checkout, "--dry-run", *study, root=checkout))
    assert "ranking_summary" in counts
    assert "ranking_block" not in counts


def test_adding_a_study_as_release_0_1_0_describes_it(checkout):
    files = {
        "config/means.yaml": "means: {replications: 9, sizes: [4, 400]}",
        "workflow/schemas/means.schema.yaml": "properties: {method: {$ref: method}}",
        "workflow/report/means/spread.rst": "The spread of a mean.",
        "workflow/rules/means.smk": """
            means = config["means"]
            add_study(
                "means",
                tasks=[
                    Task(case=f"n{n}", settings={"n": n}, replications=means["replications"])
                    for n in means["sizes"]
                ],
                tables=["spread"],
            )
            """,
        "src/frontrank/studies/means.py": """
            import numpy as np

            def replicate(settings, seed):
                return [{"mean": np.random.default_rng(seed).normal(size=settings["n"]).mean()}]
            """,
        "src/frontrank/studies/means_summary.py": """
            def summarise(summary):
                rows = summary.read(["case", "mean"])
                summary.write_table("spread", rows.groupby("case").std().compute().reset_index())
            """,
    }
    for name, text in files.items():
        write(checkout / name, text)
    snakemake(checkout, "show_means", "--cores", "1", "--config", "replications=200", root=checkout)
    spread = pd.read_parquet(checkout / "results/means/summary/spread.parquet")
    assert spread["mean"].tolist() == pytest.approx([0.5, 0.05], rel=0.15)
