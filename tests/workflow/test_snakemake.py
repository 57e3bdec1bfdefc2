"""The workflow as users run it. The tests share one finished study and copy it to change it."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

from frontrank import __version__
from frontrank.studies.framework.fingerprints import file_checksum
from tests.workflow.support import (
    ROOT,
    STATES,
    STUDIES,
    contents,
    job_counts,
    part_files,
    pending,
    plan,
    run,
    snakemake,
    stored_rows,
    write,
)

SMALL = {"only": [2, 8], "methods": ["svf-pseudosamples"], "replications": 2}
OWN_DATA = {
    "files": {
        "states": {
            "path": str(STATES),
            "inputs": ["water", "employment"],
            "outputs": "gross_product",
        }
    }
}


def settings(**changes):
    return ["--config", *(f"{key}={json.dumps(value)}" for key, value in (SMALL | changes).items())]


def accuracy_in(folder):
    return pd.read_parquet(folder / "results/ranking/summary/accuracy.parquet")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder's name")
    printed = snakemake(folder, "show_ranking", "--profile", ROOT / "profiles/local", *settings())
    assert "mean (all)" in printed
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    """Without hidden files, logs or dates, as when results are moved to another machine."""
    left_out = shutil.ignore_patterns(".*", "logs")
    shutil.copytree(
        finished / "results", tmp_path / "results", ignore=left_out, copy_function=shutil.copy
    )
    return tmp_path


def test_the_summaries_have_their_columns(finished):
    columns = {
        "positions": ["scenario", "method", "input", "position", "share"],
        "accuracy": ["scenario", "method", "accuracy", "standard_error", "published"],
        "timing": ["scenario", "method", "n", "mean_seconds", "published_seconds"],
    }
    for name, expected in columns.items():
        path = finished / f"results/ranking/summary/{name}.parquet"
        assert list(pd.read_parquet(path))[:5] == expected
        assert list(pd.read_csv(path.with_suffix(".csv")))[:5] == expected


def test_jobs_give_what_one_process_gives(finished, tmp_path):
    direct = run(plan(tmp_path, **SMALL, replications_per_job=1))
    expected = stored_rows(part.path for part in direct.parts)
    pd.testing.assert_frame_equal(stored_rows(part_files(finished)), expected, check_exact=True)


def test_the_manifest_describes_the_results(finished):
    folder = finished / "results/ranking"
    manifest = json.loads((folder / "manifest.json").read_text())
    files = [*part_files(finished), *folder.glob("summary/*")]
    assert manifest["sha256"] == {str(f.relative_to(folder)): file_checksum(f) for f in files}
    seeds = stored_rows(part_files(finished)).groupby("case")["seed"].unique().map(list)
    assert manifest["seeds"] == seeds.to_dict()
    assert manifest["config"]["replications"] == 2
    assert manifest["code"]["version"] == __version__
    assert manifest["versions"]["pandas"] == pd.__version__
    assert manifest["machine"]["cpu"]
    if (ROOT / ".git").exists() and shutil.which("git"):
        assert re.fullmatch("[0-9a-f]{40}", manifest["code"]["commit"])


def test_a_rerun_does_only_what_is_new(finished):
    assert "Nothing to be done" in snakemake(finished, "--dry-run", *settings())
    # One more block of scenario 2, all of scenario 8, and both scenarios for the new method.
    more = {
        "replications": 3,
        "scenarios": {8: {"n": 16}},
        "methods": [*SMALL["methods"], "fdh-pfi"],
        "replications_per_job": 50,
    }
    printed = snakemake(finished, "--dry-run", *settings(**more))
    assert job_counts(printed) == {"all": 1, "ranking_block": 4, "ranking_summary": 1, "total": 6}
    forced = snakemake(finished, "--dry-run", "--forceall", *settings(replications_per_job=1))
    assert job_counts(forced)["ranking_block"] == 4


def test_copied_results_count_as_finished(copy):
    assert "ranking_block" not in job_counts(snakemake(copy, "--dry-run", *settings()))


def test_going_back_to_an_earlier_config_restores_its_summary(finished, copy):
    before, summary = contents(part_files(copy)), Path("results/ranking/summary")
    snakemake(copy, "--cores", "1", *settings(scenarios={8: {"vary": {"n": [16]}}}))
    assert accuracy_in(copy)["published"].isna().tolist() == [False, True]
    for users_own in ("effects.tex", "notes.md"):
        write(copy / summary / users_own, "for the paper")
    shutil.rmtree(copy / ".snakemake")
    printed = snakemake(copy, "--cores", "1", *settings())
    assert "ranking_block" not in job_counts(printed)
    assert contents(before) == before
    pd.testing.assert_frame_equal(accuracy_in(copy), accuracy_in(finished), check_exact=True)
    # The factorial design's own tables and figures have gone, but for the one that was edited.
    now, then = ({path.name for path in (each / summary).iterdir()} for each in (copy, finished))
    assert now == then | {"effects.tex", "notes.md"}


def test_a_damaged_part_is_named_and_only_it_is_redone(copy):
    part = part_files(copy)[0]
    part.write_bytes(part.read_bytes()[:500])
    printed = snakemake(copy, "--cores", "1", *settings(), succeeds=False)
    assert f"{part.name} is damaged" in printed
    part.unlink()
    assert pending(plan(copy / "results", **SMALL)) == [("2", "svf-pseudosamples", 1, 2)]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("replicatons=2", "replicatons: there is no such key"),
        ("methods=svf-dvo", "methods: Unknown method 'svf-dvo'"),  # found only in planning
    ],
)
def test_a_mistake_stops_before_any_job_with_one_message(tmp_path, given, message):
    printed = snakemake(tmp_path, "--cores", "1", "--config", given, succeeds=False)
    assert printed.splitlines()[-1].startswith(f"Error: Config key {message}")
    assert not re.search("Traceback|Exception|, line ", printed)
    assert not (tmp_path / "results").exists()


def test_the_report_holds_the_captioned_tables_and_figures(finished, tmp_path):
    snakemake(finished, "--report", tmp_path / "report.zip", *settings())
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        names = {name.rpartition("/")[2] for name in report.namelist()}
        page = report.read("report/report.html").decode()
    assert {"accuracy.csv", "positions.png", "timing.png"} <= names
    assert "Table 3 of Valero-Carreras" in page
    other = ["--report", tmp_path / "other.zip", *settings(replications=1)]
    assert "not made by this config" in snakemake(finished, *other, succeeds=False)


def test_every_study_can_be_planned_and_has_its_captions(tmp_path):
    given = [f"own_data={json.dumps(OWN_DATA)}", "scenarios={2: {vary: {noise: [0, 1]}}}"]
    printed = snakemake(tmp_path, *STUDIES, "--dry-run", "--config", *given)
    assert {f"{study}_block" for study in STUDIES} <= job_counts(printed).keys()
    assert "forecast_weights" in job_counts(printed)
    assert "The pca study makes no use of the config key scenarios." in printed
    results = set(re.findall(r"results/(\w+)/summary/([\w-]+)\.", printed))
    shared = {path.stem for path in ROOT.glob("workflow/report/*.rst")}
    captions = {(path.parent.name, path.stem) for path in ROOT.glob("workflow/report/*/*.rst")}
    assert {(study, name) for study, name in results if name not in shared} == captions


def test_what_cannot_succeed_is_not_tried_again(tmp_path):
    write(tmp_path / "mine.py", "def rank(X, y, rng):\n    import not_installed_here")
    own = settings(methods=["mine"], own_methods={"mine": {"function": "mine.py:rank"}})
    printed = snakemake(tmp_path, "--cores", "1", "--retries", "3", *own, succeeds=False)
    assert "mine could not run: ModuleNotFoundError" in printed
    assert "Trying to restart" not in printed


def test_a_laptop_shares_a_short_study_among_its_cores(tmp_path):
    write(tmp_path / "mine.py", "def rank(X, y, rng):\n    return X.std()")
    own = {"mine": {"function": "mine.py:rank", "seconds": 5}}
    config = {"methods": ["mine"], "own_methods": own, "only": [1], "replications": 2}
    write(tmp_path / "two.yaml", yaml.safe_dump(config))
    snakemake(tmp_path, "ranking", "--cores", "2", "--configfile", tmp_path / "two.yaml")
    assert len([*tmp_path.glob("results/ranking/logs/*/*.done")]) == 2


def test_other_studies_run_from_a_config_file(tmp_path):
    lasso = {
        "table2": {"dimensions": [4], "sizes": [12, 25]},
        "table3": {"sizes": [12]},
        "recovery": {"independent": {"n": 15}, "inefficient": None, "sized": None},
    }
    families = {"only": ["translog"], "scenarios": {"leontief": None}}
    config = {"replications": 2, "methods": ["log-regression"], "only": [2]}
    config |= {"families": families, "lasso": lasso, "own_data": OWN_DATA}
    (tmp_path / "mine.json").write_text(json.dumps(config))
    studies = ["families", "lasso", "own_data", "pca"]
    options = ["--cores", "2", "--configfile", tmp_path / "mine.json"]
    snakemake(tmp_path, *studies, *options)
    for study in studies:
        manifest = json.loads((tmp_path / "results" / study / "manifest.json").read_text())
        assert max(map(len, manifest["seeds"].values())) == 2
        tables = (tmp_path / "results" / study).glob("summary/*.parquet")
        empty = {table.stem for table in tables if pd.read_parquet(table).empty}
        assert empty - {"comparisons"} == {"failures"}


def test_the_cluster_profile_is_polite():
    profile = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
    intervals = [seconds for key, seconds in profile.items() if key.endswith("status-checks")]
    assert len(intervals) == 2
    assert min(intervals) >= 30


def test_lint(tmp_path):
    assert "Congratulations" in snakemake(tmp_path, "--lint")
