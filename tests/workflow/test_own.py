"""Users' own methods, generators and studies: what they get, what reruns them, how they fail."""

import multiprocessing
import re
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from frontrank.core.errors import DataError
from frontrank.studies.framework.job import run_job
from frontrank.studies.framework.summary import Summary
from frontrank.studies.framework.worker import Stopped
from frontrank.studies.ranking.summary import tables
from tests.workflow.support import contents, pending, plan, run, summarised, write

CLEAN = {"n": 12, "weights": [0.6, 0.3], "irrelevant": 2, "inefficiency_scale": 0}
SLOPES = """
import numpy as np

def slopes(X, y):
    return np.linalg.lstsq(np.log(X), np.log(y.iloc[:, 0]), rcond=None)[0]
"""
PYTHON = f"{shlex.quote(sys.executable)} -S"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A researcher's own folder to work in."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def planned(own, replications=4, **changes):
    changes = {"scenarios": {"clean": CLEAN}, "only": "clean", "methods": [*own]} | changes
    made = plan("results", own_methods=own, replications=replications, **changes)
    # A real job does not share its process with the planner, which has loaded every function.
    for name in [name for name in sys.modules if re.fullmatch("own_[0-9a-f]{12}", name)]:
        del sys.modules[name]
    return made


def function(body, name="method"):
    write(f"my/{name}.py", f"{SLOPES}\ndef rank(X, y, rng, sign=1):\n    {body}\n")
    return {"function": f"my/{name}.py:rank"}


def accuracy(own, **changes):
    return tables(run(planned(own, **changes))).accuracy.set_index("method")


def left(own, **changes):
    return sorted({method for _, method, *_ in pending(planned(own, **changes))})


def test_a_function_at_several_settings(here):
    mine = function("return sign * slopes(X, y)")
    own = {
        "mine": mine | {"vary": {"sign": [1, -1]}},
        "again": {"use": "mine", "options": {"sign": 2}},
    }
    assert accuracy(own)["accuracy"].to_dict() == {"mine+sign=1": 1, "mine+sign=-1": 0, "again": 1}
    with pytest.raises(DataError, match=r"own_methods\.mine: .*unexpected keyword argument 'sing'"):
        planned({"mine": mine | {"options": {"sing": 1}}})


def test_code_that_ignores_its_generator_gives_the_same_in_any_blocks(here):
    own = {"mine": function("return np.random.random(4)")}
    whole, cut = (
        run(planned(own, results=f"r{size}", replications_per_job=size)).read(["score"]).compute()
        for size in (4, 1)
    )
    assert whole["score"].tolist() == cut["score"].tolist()
    assert whole["score"].is_unique


def test_an_edit_reruns_what_read_the_file_and_undoing_it_nothing(here):
    write("my/sign.txt", "1")
    write("my/helper_of_b.py", "SIGN = 1")
    own = {
        "a": function("return int(open('my/sign.txt').read()) * slopes(X, y)", "a"),
        "b": function("from helper_of_b import SIGN; return SIGN * slopes(X, y)", "b"),
        "c": function("open('calls.log', 'a').write('.'); return slopes(X, y)", "c"),
    }
    first = contents(Path(part.path) for part in run(planned(own)).parts)
    for unrelated in ("my/notes.txt", "my/other.py", "calls.log"):
        write(unrelated, "new")
    assert left(own) == []
    for file, method in {"my/sign.txt": "a", "my/helper_of_b.py": "b", "my/c.py": "c"}.items():
        before = Path(file).read_text()
        write(file, before.replace("1", "-1"))
        assert left(own) == [method]
        if method != "c":
            assert accuracy(own)["accuracy"].to_dict() == dict.fromkeys("abc", 1) | {method: 0}
        write(file, before)
        assert left(own) == []
    assert (accuracy(own)["accuracy"] == 1).all()
    assert contents(first) == first


def test_an_edit_during_a_run_that_is_undone_never_reaches_a_summary(here):
    own = {"mine": function("return slopes(X, y)")}
    waiting = planned(own, replications_per_job=2)
    run_job(waiting, 0)
    function("return -slopes(X, y)")
    run_job(waiting, 1)
    function("return slopes(X, y)")
    with pytest.raises(DataError, match=r"3-4 of clean, mine are not from my/method\.py as it is"):
        Summary.of(waiting)
    assert pending(planned(own)) == [("clean", "mine", 3, 4)]
    assert accuracy(own)["accuracy"].item() == 1


PROGRAM = """
import csv, math, runpy, sys
X, y = ([[*map(float, row)] for row in [*csv.reader(open(name))][1:]] for name in sys.argv[1:3])
sign = runpy.run_path("my/sign.py")["SIGN"] * float(sys.argv[4]) if sys.argv[4:] else 1
open("calls.log", "a").write(".")
best = max(range(len(y)), key=y.__getitem__)
print(*(sign * value for value in X[best]))
"""


def test_a_program_gets_the_table_and_is_timed_and_watched(here):
    write("my/program.py", PROGRAM)
    write("my/sign.py", "SIGN = 1")
    placed = f"{PYTHON} my/program.py {{inputs}} {{outputs}} {{seed}} {{sign}}"
    own = {
        "plain": {"command": f"{PYTHON} my/program.py"},
        "placed": {"command": placed, "options": {"sign": -2}},
        "same": function("return X.iloc[y.iloc[:, 0].argmax()]"),
    }
    rows = dict([*run(planned(own, 2)).read().compute().groupby("method")])
    np.testing.assert_array_equal(rows["plain"]["score"], rows["same"]["score"])
    np.testing.assert_array_equal(rows["placed"]["score"], -2 * rows["same"]["score"])
    assert rows["plain"]["child_seconds"].min() > 0 == rows["same"]["child_seconds"].max()
    assert (rows["plain"]["method_seconds"] > rows["plain"]["child_seconds"]).all()
    assert left(own, replications=2) == []
    write("my/sign.py", "SIGN = -1")
    assert left(own, replications=2) == ["placed", "plain"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo '[1] 4 3'; echo '[3] 2 1'", None),
        (r"echo noise; printf 'input,score\nx4,1\nx3,2\nx2,3\nx1,4\n' > $0", None),
        ("echo 1 2 NA 4", "one number for each of the 4 inputs"),
        ("echo Loading…", "must give numbers"),
        ("echo no such package >&2; exit 3", "sh ended with code 3: no such package"),
    ],
)
def test_what_a_program_may_answer(here, script, message):
    summary = run(planned({"mine": {"command": ["sh", "-c", script, "{result}"]}}, 1))
    if message:
        assert message in summary.failures["message"].item()
    else:
        assert sorted(summary.read(["score"]).compute()["score"]) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("__import__('sys').exit(2)", "SystemExit: 2"),
        ("__import__('os')._exit(0)", "Its process ended with code 0."),
        ("__import__('time').sleep(600)", "It passed its time limit of 1.5 s."),
    ],
)
def test_a_failure_is_recorded_and_counts_as_wrong_while_the_rest_go_on(here, fault, message):
    own = {
        "mine": function(f"return {fault} if len(X) == 12 and rng.random() < 0.3 else slopes(X, y)")
    }
    own["sound"] = function("return slopes(X, y)", "sound")
    summary = run(planned(own, 8, time_limit=1.5))
    failures, (_, found, timing, comparisons) = summary.failures, tables(summary)
    assert 0 < len(failures) < 8
    assert set(failures["message"]) == {message}
    sound = summary.read(["replication", "seed"]).compute().drop_duplicates()
    assert len(failures.merge(sound, on=["replication", "seed"])) == len(failures)
    assert found["failures"].tolist() == [len(failures), 0]
    assert found["accuracy"].tolist() == pytest.approx([1 - len(failures) / 8, 1])
    assert comparisons["difference"][0] == pytest.approx(-len(failures) / 8)
    assert (timing["mean_seconds"][0] >= 1.5 * len(failures) / 8) == ("limit" in message)

    def again(**changes):
        blocks = pending(planned(own, 8, **changes))
        return [n for *_, first, last in blocks for n in range(first, last + 1)]

    assert again(time_limit=1.5) == again(time_limit=1) == []
    assert again(time_limit=1.5, retry_failures=True) == [*failures["replication"]]
    assert again(time_limit=9) == [*failures["replication"]] * ("limit" in message)


def test_failures_that_are_tried_again_join_the_finished_ones(here, monkeypatch):
    body = "assert rng.random() < 0.5 or 'MENDED' in __import__('os').environ; return slopes(X, y)"
    own = {"mine": function(body)}
    assert accuracy(own, replications=8)["failures"].item() > 0
    monkeypatch.setenv("MENDED", "1")
    for retry in (True, False):
        summary = run(planned(own, 8, retry_failures=retry))
        assert summary.read(["replication"]).compute()["replication"].tolist() == sorted(
            [*range(1, 9)] * 4
        )


def assert_ends(pid):
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_program_that_hangs_is_ended_with_its_children(here):
    script = "test $(wc -l < $1) = 13 || exit; sleep 600 & echo $! > .pid; wait"
    summary = run(planned({"mine": {"command": ["sh", "-c", script, "sh"]}}, 1, time_limit=2))
    assert "time limit" in summary.failures["message"].item()
    assert_ends(int(Path(".pid").read_text()))


def test_a_job_that_is_killed_leaves_no_program_behind(here):
    script = "echo $$ > .draft; mv .draft .pid; exec sleep 60"
    waiting = planned({"mine": {"command": ["sh", "-c", script]}}, 1)
    job = multiprocessing.get_context("fork").Process(target=run_job, args=(waiting, 0))
    job.start()
    while job.is_alive() and not Path(".pid").exists():
        time.sleep(0.05)
    job.kill()
    assert_ends(int(Path(".pid").read_text()))


def test_a_method_that_hangs_in_its_own_fork_is_ended(here):
    body = "import os, time; len(X) == 12 and (os.fork(), time.sleep(600))"
    summary = run(planned({"mine": function(body)}, 1, time_limit=0.3))
    assert "time limit" in summary.failures["message"].item()


def test_compiling_does_not_count_towards_the_time_limit(here):
    body = (
        "import time; from numba.core.compiler_lock import global_compiler_lock as compiling\n"
        "    with compiling, compiling: time.sleep(1.2 * (len(X) == 12))\n"
        "    return slopes(X, y)"
    )
    assert run(planned({"mine": function(body)}, 1, time_limit=1)).failures.empty


def test_a_method_that_always_fails_still_gets_its_summary(here):
    found = summarised(planned({"mine": function("raise ValueError('not today')")}, 2, only=2))
    assert found["accuracy"][["accuracy", "failures"]].to_numpy().tolist() == [[0, 2]]
    assert "mine, 2 of 2" in Path("results/ranking/summary/accuracy.md").read_text()


def test_a_method_that_always_runs_out_of_time_is_slow_and_wrong(here):
    own = {"mine": function("__import__('time').sleep(600 * (len(X) == 12))")}
    _, found, timing, _ = tables(run(planned(own, 2, time_limit=0.1)))
    assert found[["accuracy", "failures"]].to_numpy().tolist() == [[0, 2]]
    assert timing["mean_seconds"].item() >= 0.1


def test_what_is_not_the_methods_fault_is_not_held_against_it(here):
    own = {
        "a": function("import not_installed_here", "a"),
        "b": {"command": "not-installed-here"},
        "c": function("return slopes(X, y)", "c"),
    }
    problems = run_job(planned(own), 0)
    assert [problem[:15] for problem in problems] == ["a could not run", "b could not run"]
    assert left(own) == ["a", "b"]
    # As the system does to a process when memory runs out.
    own = {"killed": function("import os; os.kill(os.getpid(), 9)")}
    with pytest.raises(Stopped, match="SIGKILL"):
        run_job(planned(own), 0)
    assert left(own) == ["killed"]


WORLD = """
import numpy as np, pandas as pd

def draw(rng, n, exponents=(0.5, 0.2, 0.2)):
    X = pd.DataFrame(rng.uniform(1, 9, (n, 3)), columns=["staff", "beds", "land"])
    return X, (X ** list(exponents)).prod(axis=1), {"land": 1, "beds": 1, "staff": 5}

def scored(rng, orientation):
    x, waste = rng.uniform(1, 9, 15), np.append(0, rng.random(14))
    return x, x * np.exp(-waste), np.exp(waste if orientation == "output" else -waste)

def ratio(X, y, rng, orientation):
    best = (y.iloc[:, 0] / X.iloc[:, 0]) ** (1 if orientation == "input" else -1)
    return pd.DataFrame({"score": best, "lower": best - 0.01, "upper": best + 0.01})
"""


def test_a_generator_for_the_ranking_study(here):
    write("my/world.py", WORLD)
    own = {"mine": function("return slopes(X, y)")}
    world = {"function": "my/world.py:draw", "vary": {"n": [6, 9]}}
    changes = {"scenarios": {"clean": CLEAN, "world": world}, "only": ["clean", "world"]}
    positions, found, timing, _ = tables(run(planned(own, **changes)))
    assert found["accuracy"].tolist() == [1, 1, 1]
    assert found["n"].tolist() == timing["n"].tolist() == [12, 6, 9]
    assert (
        positions.query("design == 'world' and position == 1 and is_true")["input"].tolist()
        == ["staff"] * 2
    )
    write("my/world.py", WORLD + "# edited")
    assert {case for case, *_ in pending(planned(own, **changes))} == {"world+n=6", "world+n=9"}


def test_the_efficiency_study_takes_generators_and_functions(here):
    write("my/world.py", WORLD)
    own = {
        "ratio": {"function": "my/world.py:ratio"},
        "crs": {"use": "dea", "options": {"rts": "crs"}},
        "both": {"mean": ["crs", "fdh"]},
        "short": function("return [1.0]"),
    }
    world = {"function": "my/world.py:scored", "vary": {"orientation": ["input", "output"]}}
    changes = {"own_methods": own, "methods": [*own, "fdh", "floor"], "scenarios": {"w": world}}
    found = summarised(plan("results", "efficiency", only="w", replications=3, **changes))
    error = found["accuracy"].pivot(index="orientation", columns="method", values="error")
    np.testing.assert_allclose(error[["ratio", "crs"]], 0, atol=1e-9)
    np.testing.assert_allclose(error["both"], error["fdh"] / 2)
    overall = found["overall"].set_index("method")
    assert overall["coverage"].dropna().to_dict() == {"ratio": 1, "short": 0}
    assert overall.loc["short", ["error", "failures"]].tolist() == [1, 6]
    assert "each of the 15 units" in found["failures"]["message"][0]


STUDY = """
def replicate(settings, seed):
    assert settings["method"] == "sound" or seed % 2
    return {"loss": 1e9 + seed % 7, "hit": settings["n"] > 1, "note": "text"}

def summarise(summary):
    summary.write_table("rows", summary.read(["case", "method", "loss"]).compute())
"""


def test_a_whole_study_never_flatters_a_method_that_fails(here):
    write("my/study.py", STUDY)
    entry = {
        "replicate": "my/study.py:replicate",
        "methods": ["sound", "shaky"],
        "replications": 12,
    }
    entry |= {"vary": {"n": [2]}, "on_failure": {"hit": 0}}
    found = summarised(plan("results", "mine", own_studies={"mine": entry}))
    means, failures = found["means"].set_index("method"), len(found["failures"])
    assert means["hit"].tolist() == pytest.approx([1, 1 - failures / 12])
    assert means["loss"].isna().tolist() == [False, True]
    unknown = found["comparisons"].groupby("measure")["difference"].count()
    assert unknown.to_dict() == {"hit": 2, "loss": 0}

    entry |= {"summarise": "my/study.py:summarise", "tables": ["rows"]}
    again = plan("results", "mine", own_studies={"mine": entry})
    assert not pending(again)
    rows = summarised(again)["rows"]
    assert len(rows) == 24 - failures
    sound = pd.Series(rows.query("method == 'sound'")["loss"])
    assert means.loc["sound", "loss_standard_error"] == pytest.approx(sound.sem())
