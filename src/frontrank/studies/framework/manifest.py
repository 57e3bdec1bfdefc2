"""Record beside a study's results how they were made."""

import json
import os
import platform
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from frontrank import __version__
from frontrank.core.files import atomic_path
from frontrank.studies.framework.fingerprints import file_checksum, fingerprint, replication_seed
from frontrank.studies.framework.parts import FORMAT_VERSION, facts_of
from frontrank.studies.framework.sources import CHECKOUT, MISSING, Record, source_path
from frontrank.studies.framework.study import Study

if TYPE_CHECKING:
    from frontrank.studies.framework.summary import Summary


def write_manifest(summary: "Summary", summary_sources: Record) -> None:
    files = [*(part.name for part in summary.parts), *(f"summary/{n}" for n in summary.results)]
    sources = {name: each for p in summary.parts for name, each in facts_of(p)["sources"].items()}
    read = [name for name, each in (sources | summary_sources).items() if each != MISSING]
    counts = {t.case: t.replications for t in sorted(summary.tasks, key=lambda t: t.replications)}
    manifest = {
        "format_version": FORMAT_VERSION,
        "study": summary.name,
        "written": datetime.now(UTC).isoformat(timespec="seconds"),
        "run": summary.run,
        "jobs": len(summary.jobs),
        "key": summary.key,
        "code": {
            "version": __version__,
            "source_fingerprint": fingerprint(sources),
            **_git_state([*map(source_path, read), *map(Path, summary.config_files)]),
        },
        "machine": {"cpu": processor(), "platform": platform.platform()},
        "versions": {"python": platform.python_version(), **_installed_versions()},
        "config": summary.config,
        "failures": len(summary.failures),
        "sources": dict(sorted(sources.items())),
        "summary_sources": dict(sorted(summary_sources.items())),
        "seeds": {
            case: [replication_seed(summary.config["seed"], case, n + 1) for n in range(count)]
            for case, count in counts.items()
        },
        "data_sha256": {file: file_checksum(file) for file in summary.own_files},
        "parts": [(part.name, part.first, part.last) for part in summary.parts],
        "sha256": {name: file_checksum(summary.folder / name) for name in dict.fromkeys(files)},
    }
    with atomic_path(summary.folder / "manifest.json") as draft:
        draft.write_text(json.dumps(manifest, indent=1))


def remove_outdated(study: Study) -> None:
    """The last summary's files that the next one lacks, which would pass for some of its own."""
    written = study.manifest.get("sha256", {})
    for path in study.folder.glob("summary/*"):
        checksum = path.name not in study.results and written.get(f"summary/{path.name}")
        if checksum and checksum == file_checksum(path):
            path.unlink()


@cache
def processor() -> str:
    description = Path("/proc/cpuinfo")
    for line in description.read_text().splitlines() if description.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _git_state(used: list[Path]) -> dict[str, Any]:
    """The commit makes these results only if it holds all that they used, wherever that lies."""

    def git(*words: str) -> str:
        command = ["git", f"--git-dir={CHECKOUT / '.git'}", "--no-optional-locks", *words]
        return subprocess.check_output(command, cwd=CHECKOUT, text=True, stderr=subprocess.DEVNULL)

    try:
        commit, changes = git("rev-parse", "HEAD"), git("status", "--porcelain", "-uno")
        tracked = {*git("ls-files", "-z").split("\0")}
    except (OSError, subprocess.CalledProcessError):  # as in an unpacked archive
        return {"commit": None, "uncommitted_changes": None, "untracked": None}
    untracked = sorted(
        {os.path.relpath(path.resolve(), CHECKOUT.resolve()) for path in used} - tracked
    )
    return {
        "commit": commit.strip(),
        "uncommitted_changes": bool(changes or untracked),
        "untracked": untracked,
    }


def _installed_versions() -> dict[str, str]:
    """From the names of their folders, since reading each one's metadata is slow."""
    # Reversed, so that of two copies on the path the one that Python imports is kept.
    folders = (path for place in reversed(sys.path) for path in Path(place).glob("*-*.dist-info"))
    named = (folder.stem.rsplit("-", 1) for folder in folders)
    return dict(sorted({name.replace("_", "-"): version for name, version in named}.items()))
