"""Prints Markdown tables of the surrogates' errors.

Usage: measure.py [frame|voltages|devices|specimens ...]
"""

import json
import math
import sys
from pathlib import Path

from figures import chosen, header, peak_error, read_columns, row
from harness import DATA, EXAMPLES, made, seam, written

FRAME = EXAMPLES / "mr-frame"
EL_CENTRO = DATA / "records/two_column/elcentro_NS_full.dat"
MOTIONS = [
    ("El Centro", EL_CENTRO, 1, "elcentro"),
    ("Northridge", DATA / "records/two_column/Northridge.dat", 1, "northridge"),
    ("El Centro x 2", EL_CENTRO, 2, "elcentro-x2"),
]
SPRING = 'kind = "spring"\nstiffness = {}\nlaw = "{}"\nyield_force = 7000\nhardening = {}\n'
DEVICES = {
    "bilinear steel": SPRING.format(1e6, "bilinear", 0.02),
    "Bouc-Wen steel": SPRING.format(1e6, "bouc-wen", 0.05) + "n = 1.5\n",
    "friction": SPRING.format(5e7, "bilinear", 0),
    "viscoelastic steel": SPRING.format(1e6, "bouc-wen", 0.2) + "damping = 3e4\n",
}


def variant(name: str, *changes: tuple[str, str]) -> Path:
    """An experiment of mr-frame with some of its text replaced."""
    text = (FRAME / name).read_text().replace('file = "', f'file = "{FRAME}/')
    for old, new in changes:
        if old not in text:
            sys.exit(f"{name} no longer holds '{old}'.")
        text = text.replace(old, new)
    return written(text + '\n[output]\ncolumns = ["damper_roof_ux_force_N"]\nevery = 25\n')


def last_column(table: Path) -> list[float]:
    return read_columns(table).popitem()[1]


def damper_force(experiment: Path, record: Path, scale: int, model: Path | None) -> list[float]:
    node = ["--node", f"damper={model}"] if model else []
    run = made("run", experiment, "--embedded", "--record", record, "--record-units", "g",
               "--scale", scale, *node)
    return last_column(run / "response.csv")


def errors(force: list[float], reference: list[float]) -> str:
    rmse = math.dist(force, reference) / math.sqrt(len(reference))
    return f"{rmse:.3g} N, {peak_error(force, reference):.2%}"


def print_against_spencer(title: str, experiment: Path, model: Path) -> None:
    row(title, *(errors(damper_force(experiment, record, scale, model),
                        damper_force(experiment, record, scale, None))
                 for _, record, scale, _ in MOTIONS))


def frame() -> None:
    noise = made("run", variant("training.toml"), "--embedded")
    header("force RMSE, peak error", *(motion[0] for motion in MOTIONS))
    for recipe in "paper", "default":
        model = made("train", noise, "--recipe", recipe)
        row(f"{recipe} recipe", *(
            errors(damper_force(variant("experiment.toml"), record, scale, model),
                   last_column(DATA / f"reference/mr-frame-{reference}.csv"))
            for _, record, scale, reference in MOTIONS))
    spring = written('kind = "spring"\nstiffness = 47374\n')  # A period of 0.5 s.
    light = variant("experiment.toml", ("16880", "300"), (f"{FRAME}/frame.toml", str(spring)))
    forces = [damper_force(light, EL_CENTRO, 1, damper) for damper in (model, None)]
    row("default, light frame", errors(*forces), "", "")


def voltages() -> None:
    runs = [made("run", variant("training.toml", ("voltage = 1.0", f"voltage = {0.45 * i}"),
                                ("seed = 1", f"seed = {i + 1}"),
                                ("duration = 20", "duration = 5"),
                                ("duration = 100", "duration = 25")), "--embedded")
            for i in range(6)]
    model = made("train", *runs)
    header("trained at 0, 0.45, ... 2.25 V", *(motion[0] for motion in MOTIONS))
    for voltage in 0.2, 1.1:
        experiment = variant("experiment.toml", ("voltage = 1.0", f"voltage = {voltage}"))
        print_against_spencer(f"at {voltage} V", experiment, model)


def print_evaluation(title: str, train: list[object], test: list[object]) -> Path:
    model = made("train", *train)
    print_errors(title, model, test)
    return model


def print_errors(title: str, model: Path, test: list[object]) -> None:
    facts = json.loads(seam("evaluate", model, *test, "--json"))
    own = json.loads(seam("inspect", model, "--json"))
    [validation] = own["validation"].values()
    [output] = facts["outputs"].values()
    row(title, own["model"], f"{validation['relative_rmse']:.2%}",
        f"{facts['relative_rmse']:.2%}", f"{facts['rmse']:.3g} {output['unit']}",
        f"{facts['far_from_training_share']:.1%}")


def print_evaluation_header(title: str) -> None:
    header(title, "chosen", "validation", "relative RMSE", "RMSE", "far from data")


def devices() -> None:
    print_evaluation_header("trained on sines, tested on noise")
    for title, text in DEVICES.items():
        node = written(text)
        sines = made("drive", node, "--sine", "0.5,2", "--cycles", 2, "--amplitude", "3,10,30mm",
                     "--step", 0.004)
        noise = made("drive", node, "--noise", "0.2:3", "--amplitude", "4,20mm", "--step", 0.004)
        print_evaluation(title, [sines], [noise])


def specimens() -> None:
    folder = DATA / "specimens"
    quiroz = sorted((folder / "mr_damper_quiroz").glob("*.csv"))
    unseen = [file for file in quiroz if "0.75A" in file.name or "_3Hz" in file.name]
    print_evaluation_header("specimen")
    print_evaluation("Dyke's damper", [folder / "mr_damper_dyke/ranran_50.csv"],
                     [folder / "mr_damper_dyke/ransim_u.csv"])
    print_evaluation("Quiroz's damper", [file for file in quiroz if file not in unseen], [*unseen])
    print_evaluation("steel coupon", [folder / "steel_coupon/example_2.csv"],
                     [folder / "steel_coupon/example_1.csv"])
    train, test = (folder / f"bouc_wen_benchmark/{use}_multisine.csv" for use in ("train", "test"))
    model = print_evaluation("Bouc-Wen benchmark",
                             [train, "--inputs", "force", "--output", "displacement"], [test])
    print_errors("the same, after its first 0.4 s", model, [test, "--skip", 0.4])


for table in chosen(frame, voltages, devices, specimens):
    if table is devices or DATA.exists():
        table()
    else:
        print(f"\nNo {table.__name__}: the data folder (SEAM_DATA_DIR) is absent.")
