"""Machines that are short of room or of cores, or that allow no writing."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

KERNEL = """
from frontrank.core.kernels import kernel

@kernel
def twice(number):
    return 2 * number

print(twice(21), len(twice.signatures))
"""

SAVING = """
import resource, sys
import frontrank as fr
from frontrank.result import Result

result = Result(title="States", table=fr.load_example().head(int(sys.argv[1])))
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
try:
    result.save("states.xlsx")
except fr.DataError as error:
    print(error)
"""

ON_ONE_CORE = """
import sys, threading
import pyarrow as pa, pyarrow.parquet as pq
from frontrank.cli import main

def read(file, whole=pq.ParquetFile.read):
    assert pa.cpu_count() == 1
    return whole(file)

pa.set_cpu_count(4)
threading.Thread.start, pq.ParquetFile.read = None, read
options = "--inputs x --outputs y --jobs 1 --quiet".split()
sys.argv[1:] = ["efficiency", sys.argv[1], "--out", sys.argv[2], *options]
main()
"""


def test_kernels_compile_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "program.py").write_text(KERNEL)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # A file in a folder's place stops even root.
    folders = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    printed = subprocess.check_output(
        [sys.executable, "program.py"], cwd=tmp_path, env=os.environ | folders, text=True
    )
    assert printed == "42 1\n"


@pytest.mark.parametrize("rows", [1, 48], ids=["when closing", "when writing rows"])
def test_a_workbook_without_room_gives_a_message_and_keeps_the_old_file(tmp_path, rows):
    (tmp_path / "states.xlsx").write_text("old")
    program = [sys.executable, "-B", "-c", SAVING, str(rows)]
    run = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("Cannot write states.xlsx: File too large.\n", "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("files", [("in.csv", "out.xlsx"), ("in.parquet", "out.parquet")])
def test_one_job_reads_and_writes_without_threads(tmp_path, files):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (3000, 2)), columns=["x", "y"])
    table.to_csv(tmp_path / "in.csv")
    table.to_parquet(tmp_path / "in.parquet")
    subprocess.run([sys.executable, "-c", ON_ONE_CORE, *files], cwd=tmp_path, check=True)
    assert (tmp_path / files[1]).exists()
