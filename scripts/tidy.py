#!/usr/bin/env python3
"""Runs clang-tidy on the given files, skipping those that passed with the same content.

Files with the same flags are joined and checked as one. A batch that fails is halved until the
file at fault stands alone.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batches import batches_of

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "seam" / "tidy"
SETTINGS = ROOT / ".clang-tidy"
INCLUDE = re.compile(r'^(?:#include|import) "(.+)"', re.MULTILINE)


def add_with_includes(path: Path, found: dict[Path, str]) -> None:
    if path in found or not path.is_file():
        return
    found[path] = path.read_text()
    for name in INCLUDE.findall(found[path]):
        folder = ROOT / "proto" if path.suffix == ".proto" else ROOT
        add_with_includes(folder / re.sub(r"(\.grpc)?\.pb\.h$", ".proto", name), found)


def stamp_of(source: Path, settings: str) -> Path:
    contents: dict[Path, str] = {}
    add_with_includes(source, contents)
    key = "\0".join([settings.replace(str(ROOT), ""), *contents.values()])
    return CACHE / hashlib.sha256(key.encode()).hexdigest()


def count_faulty(batch: list[Path], flags: str, stamps: dict[Path, Path]) -> int:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(source.read_text() for source in batch)
        joined.flush()
        result = subprocess.run(
            ["clang-tidy", f"--config-file={SETTINGS}", "--quiet",
             joined.name if len(batch) > 1 else batch[0],
             "--", *shlex.split(flags), "-Wno-everything"],
            capture_output=True, text=True)
    if result.returncode == 0:
        for source in batch:
            stamps[source].touch()
        return 0
    if len(batch) == 1:
        print(result.stdout + result.stderr, file=sys.stderr)
        return 1
    half = len(batch) // 2
    return count_faulty(batch[:half], flags, stamps) + count_faulty(batch[half:], flags, stamps)


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    database = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    flags_of = {Path(entry["file"]).resolve(): entry["command"].split(" -o ")[0].partition(" ")[2]
                for entry in database}
    version = subprocess.check_output(["clang-tidy", "--version"], text=True)
    common = version + SETTINGS.read_text()
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    stamps = {source: stamp_of(source, common + flags_of[source]) for source in sources}

    unchecked: dict[str, list[Path]] = defaultdict(list)
    for source in sources:
        if not stamps[source].exists():
            unchecked[flags_of[source]].append(source)
    jobs = [(batch, flags) for flags, files in unchecked.items() for batch in batches_of(files)]
    jobs.sort(key=lambda job: -len(job[0]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faulty = sum(pool.map(lambda job: count_faulty(job[0], job[1], stamps), jobs))
    print(f"clang-tidy: {len(sources) - faulty} of {len(sources)} files are clean", file=sys.stderr)
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
