import csv

import numpy as np
import pytest
from conftest import EXAMPLES

import seam


@pytest.fixture
def run(simulate):
    return simulate(EXAMPLES / "two-column", "--embedded", "--duration", 0.5)


def test_every_digit_is_read(run):
    with open(run.folder / "response.csv") as file:
        rows = list(csv.DictReader(file))
    assert list(run.response) == list(rows[0])
    for name, values in run.response.items():
        assert values.tolist() == [float(row[name]) for row in rows]
    assert run.summary["steps"] == len(run.response.array) - 1 == 100


def test_chosen_columns_come_in_their_order(run):
    names = ["right_ux_displacement_m", "time_s"]
    chosen = seam.read_run(run.folder, names).response
    assert (chosen.array == np.column_stack([run.response[name] for name in names])).all()


def test_an_unknown_column_names_the_nearest(run):
    with pytest.raises(KeyError, match="Did you mean 'time_s'"):
        run.response["time"]
    with pytest.raises(seam.Error, match="Did you mean 'time_s'"):
        seam.read_run(run.folder, ["time"]).response


def test_a_killed_run_gives_its_whole_rows(tmp_path):
    (tmp_path / "response.csv").write_text("time_s,u_m\n0,1.5\n0.1,2.")
    (tmp_path / "static.csv").write_text("stage,step\n")
    run = seam.read_run(tmp_path)
    assert run.response.array.tolist() == [[0, 1.5]]
    assert run.static.array.shape == (0, 2)
    with pytest.raises(seam.Error, match="still going, or was killed"):
        run.summary


@pytest.mark.parametrize(
    "text", ["", "a;b\n1,5;2,5\n", "a,b\n1,x\n", "a,b\n1,2,3\n", "a,b\n1,2\n3\n"]
)
def test_a_damaged_table_is_refused(tmp_path, text):
    (tmp_path / "response.csv").write_text(text)
    with pytest.raises(seam.Error, match="Cannot read .*response.csv"):
        seam.read_run(tmp_path).response


def test_what_is_missing_or_newer_is_named(run, tmp_path):
    with pytest.raises(seam.Error, match="took no static step"):
        run.static
    with pytest.raises(seam.Error, match="holds no run"):
        seam.read_run(tmp_path / "nowhere")
    (tmp_path / "summary.json").write_text('{"format_version": 2}')
    with pytest.raises(seam.Error, match="has format 2"):
        seam.read_run(tmp_path).summary
