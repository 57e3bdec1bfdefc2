import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import LocalCluster

from frontrank import __version__
from frontrank.core.errors import DataError
from frontrank.studies.framework import frames
from frontrank.studies.framework.layout import latex, markdown
from frontrank.studies.framework.parts import Part, write_part
from frontrank.studies.framework.summary import Summary, summarise
from frontrank.studies.ranking.summary import tables
from tests.workflow.support import plan, run, stored_rows

SMALL = {"only": [2, 8], "methods": ["fdh-pfi", "log-regression"], "replications": 5}


@pytest.fixture(scope="module")
def summary(tmp_path_factory):
    return run(plan(tmp_path_factory.mktemp("results"), **SMALL, replications_per_job=2))


def test_the_block_size_changes_nothing(summary, tmp_path, monkeypatch):
    expected = tables(summary)
    whole = run(plan(tmp_path / "whole", **SMALL))
    assert len(whole.parts) < len(summary.parts)
    ours, theirs = (stored_rows(part.path for part in each.parts) for each in (summary, whole))
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    monkeypatch.setattr(frames, "BATCH", 1)
    for each in (summary, whole):
        for table, reference in zip(tables(each)[:2], expected, strict=False):
            pd.testing.assert_frame_equal(table, reference, check_exact=True)


def test_methods_share_seeds_and_nothing_else_does(summary):
    rows = summary.read().compute()
    assert (rows.groupby(["case", "replication"])["seed"].nunique() == 1).all()
    assert rows["seed"].nunique() == 2 * 5
    assert set(rows["package_version"]) == {__version__}
    assert set(rows["format_version"]) == {2}
    assert (rows["wall_seconds"] > 0).all()
    assert rows["cpu"].str.len().all()
    assert json.loads(rows["libraries"].iloc[0])["numpy"] == np.__version__


def flip_a_bit(path, _):
    with pq.ParquetFile(path) as file:
        column = file.metadata.row_group(0).column(file.schema_arrow.names.index("position"))
    content = bytearray(path.read_bytes())
    content[column.dictionary_page_offset + column.total_compressed_size - 1] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "harm",
    [
        lambda path, _: path.write_bytes(b""),
        lambda path, _: path.write_bytes(path.read_bytes()[:-100]),
        lambda path, other: shutil.copy(other, path),
        lambda path, _: pd.DataFrame({"a": [1]}).to_parquet(path),
        flip_a_bit,
    ],
    ids=["empty", "cut short", "another part", "another table", "one bit"],
)
def test_a_bad_part_fails_the_summary_by_name(summary, tmp_path, harm):
    shutil.copytree(summary.folder / "parts", tmp_path / "ranking/parts")
    summary = Summary.of(planned := plan(tmp_path, **SMALL))
    path = Path(summary.parts[4].path)
    harm(path, summary.parts[3].path)
    with pytest.raises(DataError, match=f"{path.name} is damaged"):
        summarise(Summary.of(planned))
    assert not (summary.folder / "summary/accuracy.csv").exists()


def test_a_write_that_fails_leaves_nothing(tmp_path, monkeypatch):
    def run_out_of_space(table, path, **options):
        path.write_bytes(b"PAR1")
        raise OSError("No space left on device")

    monkeypatch.setattr(pq, "write_table", run_out_of_space)
    with pytest.raises(OSError, match="No space"):
        run(plan(tmp_path, **SMALL))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def read(folder, tables, columns):
    parts = [
        Part(str(write_part(folder / ("0" * 12), n, n, pa.table(table), {})), n, n)
        for n, table in enumerate(tables, 1)
    ]
    return frames.dask_frame(parts, columns, with_failures=False).compute()


def test_parts_may_differ_in_their_columns(tmp_path):
    tables = [{"a": [1], "b": [None]}, {"a": [0.5], "b": ["text"], "c": [2.0]}]
    expected = pd.DataFrame({"a": [1.0, 0.5], "b": [None, "text"], "c": [None, 2.0]})
    pd.testing.assert_frame_equal(read(tmp_path, tables, [*expected]), expected, check_dtype=False)
    assert read(tmp_path, tables, ["c"])["c"].sum() == 2


def test_lists_stay_lists(tmp_path):
    assert list(read(tmp_path, [{"path": [[0.5, 2.0]]}], None)["path"].iloc[0]) == [0.5, 2.0]


def test_a_distributed_cluster_gives_the_same_tables(summary):
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster:
        config = summary.config | {"dask_scheduler": cluster.scheduler_address}
        summarise(replace(summary, config=config))
        assert cluster.scheduler.n_tasks > 0
    stored = pd.read_parquet(summary.folder / "summary/accuracy.parquet")
    pd.testing.assert_frame_equal(stored, tables(summary)[1], check_exact=True)


def test_a_wrong_scheduler_address_is_named(summary):
    config = summary.config | {"dask_scheduler": "nonsense://127.0.0.1"}
    with pytest.raises(DataError, match="dask_scheduler"):
        summarise(replace(summary, config=config))


def test_names_stay_text_in_latex():
    text = latex(pd.DataFrame({"a_b, %": [r"\input{x}", "[1] & $2"], "mean": ["1 ± 2", None]}))
    assert text.splitlines()[2:6] == [
        r"a\_b, \% & mean \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} & 1 $\pm$ 2 \\",
        r"{[}1] \& \$2 &  \\",
    ]


def test_names_stay_text_in_markdown():
    text = markdown(pd.DataFrame({"input": ["007", "a|b", "<b>"], "share": [0.5, None, 1234.5]}))
    cells = [line.strip("| ").split(" | ") for line in text.splitlines()[2:]]
    assert [[cell.strip() for cell in row] for row in cells] == [
        ["007", "0.5"],
        [r"a\|b"],
        [r"\<b>", "1,234"],
    ]
