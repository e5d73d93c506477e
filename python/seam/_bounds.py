"""What coordinators may ask of a node, so that none of them can take it down."""

import contextlib
import math
import numbers
import threading
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ._errors import Error
from ._messages import MOST_MESSAGE_BYTES

MEBIBYTE = 1 << 20


class LimitReached(Exception):
    """A run would pass one of the node's bounds. It ends the run's call."""


class NoRoomNow(LimitReached):
    """Only because of other runs, so a coordinator may wait and try again."""


class Bounds(NamedTuple):
    """As the options of `seam serve` with these names."""

    max_runs: int = 256
    max_runs_each: int | None = None  # For one admitted coordinator; by default half of all.
    max_message: int = 64  # In MiB.
    max_memory: int = 2048  # In MiB, for one run. All together may have twice that.
    keep: float = 86_400.0  # The most seconds that a run waits for a broken link.


def check_bounds(bounds: Bounds) -> None:
    ranges = {
        "max_runs": (int, 1, 10_000),
        "max_runs_each": (int, 1, 10_000),
        "max_message": (int, 1, MOST_MESSAGE_BYTES // MEBIBYTE),
        "max_memory": (int, 1, 1 << 30),
        "keep": (numbers.Real, 0, math.inf),
    }
    for (name, (kind, least, most)), value, default in zip(ranges.items(), bounds, Bounds()):
        given: Any = value
        if value is not default and not (isinstance(value, kind) and least <= given <= most):
            raise Error(f"Bounds.{name} is {value!r}; expected {least} to {most}.")


class MemoryBudget:
    """One run's count of the memory whose amount a coordinator chooses: that of its substructures,
    and of the replies that it may ask for again. It sees what Python and numpy allocate."""

    _tracing = threading.Lock()

    def __init__(self, mebibytes: int, total: Callable[[], int]) -> None:
        """`total` gives the bytes that all the node's runs have counted."""
        self.used = 0
        self._mebibytes = mebibytes
        self._total = total

    def take(self, size: int) -> None:
        """Gives back, if `size` is negative. Raises LimitReached."""
        if size > 0 and self.used + size > self._mebibytes * MEBIBYTE:
            raise LimitReached(
                f"It would need about {math.ceil((self.used + size) / MEBIBYTE)} MiB, and the node "
                f"allows a run {self._mebibytes} MiB. Put fewer substructures or a shorter history "
                "on it, or ask its owner to raise max_memory."
            )
        if size > 0 and self._total() + size > 2 * self._mebibytes * MEBIBYTE:
            raise NoRoomNow(
                f"Other runs hold most of the node's {2 * self._mebibytes} MiB. Try again when "
                "they have ended."
            )
        self.used += size

    @contextlib.contextmanager
    def sampling(self, count: int, is_second: bool) -> Iterator[None]:
        """Surrounds what is done for each of `count` substructures. Tracing is slow, so one stands
        for all: the second, since the first also fills the caches that they share."""
        if not is_second:
            yield
            return
        with self._tracing:
            was_tracing = tracemalloc.is_tracing()
            tracemalloc.start()
            before = tracemalloc.get_traced_memory()[0]
            try:
                yield
                each = max(tracemalloc.get_traced_memory()[0] - before, 0)
            finally:
                if not was_tracing:
                    tracemalloc.stop()
        self.take(each * count)
