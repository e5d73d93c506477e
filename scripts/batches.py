#!/usr/bin/env python3
"""Sorts C++ files into batches that can be compiled as one, and prints a batch a line.

A compiler's time goes mostly on the libraries' headers, which a batch reads only once.
"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

FILES_IN_A_BATCH = 24
# The name that a line declares in its first column.
DECLARED = re.compile(r"^(?![A-Z_]+\(|namespace)(?=[a-zA-Z\[])"
                      r".*?([\w:~]+)(?:[({]|\[\d*]| [={]| : | final)", re.MULTILINE)
ALIAS = re.compile(r"^using (\w+) = (.+)", re.MULTILINE)
PRIVATE_PART = re.compile(r"^namespace {$.*?^}  // namespace$", re.MULTILINE | re.DOTALL)
CALLED = re.compile(r"(?<![\w.>:])(\w+)\(")
USED_NAME = re.compile(r"^ *using [\w:]*::(\w+);", re.MULTILINE)


def may_be_joined(text: str) -> bool:
    """A macro would leak into later files, and they could hide an unused `using`."""
    return "#define" not in text and all(
        len(re.findall(rf"\b{name}\b", text)) > 1 for name in USED_NAME.findall(text))


class Batch:
    """Files of which none declares what another declares, or hides what another calls."""

    def __init__(self, path: Path, text: str) -> None:
        self.paths = [path]
        # What each name means. Only an alias can mean the same in two files.
        self.declared = dict.fromkeys(DECLARED.findall(text), str(path)) | dict(ALIAS.findall(text))
        self.private = set(DECLARED.findall("\n".join(PRIVATE_PART.findall(text))))
        self.called = set(CALLED.findall(text))

    def take(self, later: "Batch") -> bool:
        if len(self.paths) == FILES_IN_A_BATCH or self.private & later.called or any(
                self.declared.get(name, meaning) != meaning
                for name, meaning in later.declared.items()):
            return False
        self.paths += later.paths
        self.declared |= later.declared
        self.private |= later.private
        return True


def batches_of(paths: Iterable[Path]) -> list[list[Path]]:
    alone: list[Batch] = []
    joined: list[Batch] = []
    for path in paths:
        text = path.read_text()
        file = Batch(path, text)
        if not may_be_joined(text):
            alone.append(file)
        elif not any(batch.take(file) for batch in joined):
            joined.append(file)
    return [batch.paths for batch in joined + alone]


if __name__ == "__main__":
    for files in batches_of(map(Path, sys.argv[1:])):
        print(*files, sep="\t")
