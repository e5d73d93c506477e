#!/usr/bin/env python3
"""Runs clang-tidy on the given files, skipping those that passed with the same content.

Most of clang-tidy's time goes on the libraries' headers, so files with the same flags are joined
and checked as one. A batch that fails is halved until the file at fault stands alone.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "seam" / "tidy"
SETTINGS = ROOT / ".clang-tidy"
FILES_IN_A_BATCH = 24

INCLUDE = re.compile(r'^(?:#include|import) "(.+)"', re.MULTILINE)
# The name that a line declares in its first column. Some aliases are the same everywhere.
DECLARED = re.compile(r"^(?![A-Z_]+\(|namespace|using \w+ = (?:nlohmann|std::chrono)::)"
                      r"(?=[a-zA-Z\[]).*?([\w:~]+)(?:[({]|\[\d*]| [={]| : | final)", re.MULTILINE)
USED_NAME = re.compile(r"^ *using [\w:]*::(\w+);", re.MULTILINE)


@dataclass
class Source:
    path: Path
    flags: tuple[str, ...]
    stamp: Path
    text: str
    names: set[str]

    def may_be_joined(self) -> bool:
        """A macro would leak into later files, and they could hide an unused `using`."""
        return "#define" not in self.text and all(
            len(re.findall(rf"\b{name}\b", self.text)) > 1 for name in USED_NAME.findall(self.text))


def add_with_includes(path: Path, found: dict[Path, str]) -> None:
    if path in found or not path.is_file():
        return
    found[path] = path.read_text()
    for name in INCLUDE.findall(found[path]):
        folder = ROOT / "proto" if path.suffix == ".proto" else ROOT
        add_with_includes(folder / re.sub(r"(\.grpc)?\.pb\.h$", ".proto", name), found)


def read_source(path: Path, command: str, settings: str) -> Source:
    flags = tuple(shlex.split(command.split(" -o ")[0])[1:])
    contents: dict[Path, str] = {}
    add_with_includes(path, contents)
    key = "\0".join([settings, " ".join(flags).replace(str(ROOT), ""), *contents.values()])
    stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
    return Source(path, flags, stamp, contents[path], set(DECLARED.findall(contents[path])))


def batches_of(sources: list[Source]) -> list[list[Source]]:
    """Batches in which no two files declare the same name, the largest first."""
    batches: list[list[Source]] = []
    for source in filter(Source.may_be_joined, sources):
        for batch in batches:
            if len(batch) < FILES_IN_A_BATCH and all(
                    other.flags == source.flags and not other.names & source.names
                    for other in batch):
                batch.append(source)
                break
        else:
            batches.append([source])
    batches += [[source] for source in sources if not source.may_be_joined()]
    return sorted(batches, key=len, reverse=True)


def count_faulty(batch: list[Source]) -> int:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        print(*(source.text for source in batch), file=joined, flush=True, sep="")
        # Without flags, it is a file that no target builds: clang-tidy borrows a neighbour's.
        flags = ["--", *batch[0].flags] if batch[0].flags else ["-p", str(ROOT / "build")]
        result = subprocess.run(
            ["clang-tidy", f"--config-file={SETTINGS}", "--quiet", "--extra-arg=-Wno-everything",
             joined.name if len(batch) > 1 else batch[0].path, *flags],
            capture_output=True, text=True)
    if result.returncode == 0:
        for source in batch:
            source.stamp.touch()
        return 0
    if len(batch) == 1:
        print(result.stdout + result.stderr, file=sys.stderr)
        return 1
    half = len(batch) // 2
    return count_faulty(batch[:half]) + count_faulty(batch[half:])


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    database = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    settings = subprocess.check_output(["clang-tidy", "--version"], text=True)
    settings += SETTINGS.read_text()
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    sources = [read_source(path, commands.get(path, ""), settings) for path in paths]
    batches = batches_of([source for source in sources if not source.stamp.exists()])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        faulty = sum(pool.map(count_faulty, batches))
    print(f"clang-tidy: {len(paths) - faulty} of {len(paths)} files are clean", file=sys.stderr)
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
