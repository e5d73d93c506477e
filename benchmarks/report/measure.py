"""Prints what `seam report` takes for the examples' runs, and for runs of a million steps."""

import shutil
import sys

from figures import header, row
from harness import EXAMPLES, SEAM, made, output_of, seconds_for

NAMES = ["two-column", "mr-frame", "semi-active", "nine-storey-tmd", "nine-storey-tld", "tower",
         "rig", "bridge"]
CASES: list[tuple[str, str, list[str]]] = [(name, name, []) for name in NAMES]
CASES += [
    (f"{name}, a million steps", name, ["--step", step])
    for name, step in [("mr-frame", "3e-5"), ("nine-storey-tmd", "4e-5")]]


def best(*command: object) -> float:
    return min(seconds_for(lambda: output_of(*command)) for _ in range(3))


start_up = best(SEAM, "--version")
header("run", "response.csv, MB", "`wc -l` of it, s", "`seam report`, s", "less start-up, s",
       "report, MB")
for label, example, options in CASES:
    if not any(word in label for word in sys.argv[1:] or [""]):
        continue
    run = made("run", EXAMPLES / example, "--embedded", *options)
    table = run / "response.csv"
    whole = best(SEAM, "report", run)
    row(label, f"{table.stat().st_size / 1e6:.1f}", f"{best('wc', '-l', table):.3f}",
        f"{whole:.3f}", f"{whole - start_up:.3f}",
        f"{(run / 'report.html').stat().st_size / 1e6:.1f}")
    shutil.rmtree(run)
