"""Turns the lines of a table that Seam wrote into an array, to the last digit."""

import contextlib
import ctypes
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ._node import Array

_BLOCK_BYTES = 1 << 18


def load_compiled_reader(folder: Path) -> Any:
    """`read_rows` of numbers.cpp, or None."""
    for library in folder.glob("_numbers*.so"):
        with contextlib.suppress(OSError):
            function = ctypes.CDLL(str(library)).read_rows
            pointer, size = ctypes.c_void_p, ctypes.c_size_t
            function.argtypes = pointer, size, pointer, size, pointer
            function.restype = ctypes.c_ssize_t
            return function
    return None


_read_compiled = load_compiled_reader(Path(__file__).parent)


def _blocks(file: BinaryIO, is_complete: bool) -> Iterator[bytes]:
    """Each holds whole lines. A run that is going, or was killed, may have written part of one."""
    while block := file.read(_BLOCK_BYTES):
        if not block.endswith(b"\n"):
            block += file.readline()
        if not block.endswith(b"\n"):
            if is_complete:
                raise ValueError("its last line is cut off. Copy the file again.")
            yield block[: block.rfind(b"\n") + 1]
            return
        yield block


def _parse_quickly(block: bytes, columns: int, places: list[int] | None) -> Array | None:
    if not _read_compiled:
        return None
    wanted = np.full(columns, places is None)
    wanted[places or []] = True
    numbers = np.empty(len(block) // 2 + 1)
    count = _read_compiled(block, len(block), wanted.ctypes.data, columns, numbers.ctypes.data)
    if count < 0:
        return None
    rows: Array = numbers[:count].reshape(-1, np.count_nonzero(wanted))
    return rows if places is None else rows.take(wanted.cumsum()[places] - 1, axis=1)


def _parse(block: bytes, columns: int, places: Any) -> Array:
    """It also takes quotes, spaces and CRLF, and has the words for a fault."""
    lines = io.StringIO(block.decode(), newline=None)
    rows = np.loadtxt(lines, delimiter=",", quotechar='"', comments=None, usecols=places, ndmin=2)
    if places is None and rows.shape[1] != columns:
        raise ValueError(f"it has {columns} headers over {rows.shape[1]} columns.")
    return rows


def read_rows(file: BinaryIO, columns: int, places: list[int] | None, is_complete: bool) -> Array:
    """The rest of the file: all of its `columns`, or those at `places`. Raises ValueError."""
    width = columns if places is None else len(places)
    numbers = bytearray()  # It grows in place, where joining arrays would need twice the memory.
    for block in _blocks(file, is_complete):
        rows = _parse_quickly(block, columns, places)
        if rows is None and block.strip():
            try:
                rows = _parse(block, columns, places)
            except ValueError as fault:
                if before := len(numbers) // (8 * width):
                    raise ValueError(f"after its first {before:,} rows, {fault}") from None
                raise
        if rows is not None:
            numbers += rows.tobytes()
    return np.frombuffer(numbers).reshape(-1, width)
