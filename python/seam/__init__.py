"""Write a node for Seam, read a run into arrays, or save a PyTorch LSTM as a Seam model.

All values are SI. docs/python.md in Seam's repository is the manual.
"""

import importlib
from typing import TYPE_CHECKING

from ._errors import Error, ErrorKind
from ._node import (
    Answer,
    Array,
    Declaration,
    History,
    Matrices,
    Node,
    Remarks,
    Setup,
    Signal,
    Trial,
)
from ._results import Run, Table, read_run

if TYPE_CHECKING:
    from ._bounds import Bounds
    from ._holding import holding, report_holding
    from ._lstm import Channel, felt_acceleration, write_lstm
    from ._server import Server, serve
else:

    def __getattr__(name):
        """Loads protobuf and gRPC at their first use, since reading a run needs neither."""
        if name in __all__:
            for module in ("._bounds", "._holding", "._lstm", "._server"):
                if found := getattr(importlib.import_module(module, __name__), name, None):
                    return globals().setdefault(name, found)
        raise AttributeError(f"module 'seam' has no attribute '{name}'")

    def __dir__():
        return __all__


__all__ = [
    "Answer",
    "Array",
    "Bounds",
    "Channel",
    "Declaration",
    "Error",
    "ErrorKind",
    "History",
    "Matrices",
    "Node",
    "Remarks",
    "Run",
    "Server",
    "Setup",
    "Signal",
    "Table",
    "Trial",
    "felt_acceleration",
    "holding",
    "read_run",
    "report_holding",
    "serve",
    "write_lstm",
]
