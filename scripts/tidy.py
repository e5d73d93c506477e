#!/usr/bin/env python3
"""Runs clang-tidy on the given files, skipping those that passed with the same content."""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "seam" / "tidy"
INCLUDE = re.compile(r'^(?:#include|import) "(.+)"', re.MULTILINE)


def add_with_includes(path: Path, found: dict[Path, str]) -> None:
    if path in found or not path.is_file():
        return
    found[path] = path.read_text()
    for name in INCLUDE.findall(found[path]):
        folder = ROOT / "proto" if path.suffix == ".proto" else ROOT
        add_with_includes(folder / re.sub(r"(\.grpc)?\.pb\.h$", ".proto", name), found)


def passes(source: Path, settings: str) -> bool:
    contents: dict[Path, str] = {}
    add_with_includes(source, contents)
    key = "\0".join([settings.replace(str(ROOT), ""), *contents.values()])
    stamp = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run(
        ["clang-tidy", "-p", ROOT / "build", "--quiet", "--extra-arg=-Wno-everything", source],
        capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, file=sys.stderr)
        return False
    stamp.touch()
    return True


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    database = json.loads((ROOT / "build" / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    version = subprocess.check_output(["clang-tidy", "--version"], text=True)
    common = version + (ROOT / ".clang-tidy").read_text()
    sources = [Path(name).resolve() for name in sys.argv[1:]]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda s: passes(s, common + commands.get(s, "")), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean", file=sys.stderr)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
