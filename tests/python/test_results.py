import csv
import subprocess
import sys

import numpy as np
import pytest
from conftest import EXAMPLES, ROOT

import seam
from seam import _rows


@pytest.fixture(scope="module")
def compiled_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    flags = ["-std=c++17", "-shared", "-fPIC", "-o", folder / "_numbers.so"]
    subprocess.run(["c++", ROOT / "python/numbers.cpp", *flags], check=True)
    return folder


@pytest.fixture(autouse=True, params=["compiled", "numpy"])
def reader(request, compiled_folder, monkeypatch, tmp_path):
    """Each test runs with the compiled part and without, in blocks that end inside lines."""
    is_compiled = request.param == "compiled"
    function = _rows.load_compiled_reader(compiled_folder if is_compiled else tmp_path)
    assert bool(function) == is_compiled
    monkeypatch.setattr(_rows, "_read_compiled", function)
    monkeypatch.setattr(_rows, "_BLOCK_BYTES", 1000)
    return request.param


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


def test_any_double_comes_back_as_it_was_written(tmp_path, reader, monkeypatch):
    bits = np.random.default_rng(1).integers(0, 0x7FF0 << 48, (500, 3))
    values = np.vstack([bits.view(float) * [1, -1, 1], [5e-324, -0.0, np.inf]])
    lines = [",".join(map(repr, row)) + "\n" for row in values.tolist()]
    (tmp_path / "response.csv").write_text("a,b,c\n" + "".join(lines))
    if reader == "compiled":
        monkeypatch.delattr(np, "loadtxt")
    assert seam.read_run(tmp_path).response.array.tobytes() == values.tobytes()
    chosen = seam.read_run(tmp_path, ["c", "a", "c"]).response.array
    assert chosen.tobytes() == values[:, [2, 0, 2]].tobytes()


def test_a_table_that_a_spreadsheet_saved_is_read(tmp_path):
    (tmp_path / "response.csv").write_bytes(b'\xef\xbb\xbf"a", b\r\n1,"2E-1"\r\n+3, 4\r\n\r\n')
    table = seam.read_run(tmp_path).response
    assert (list(table), table.array.tolist()) == (["a", "b"], [[1, 0.2], [3, 4]])


def test_an_ended_run_whose_last_number_is_cut_off_is_refused(run):
    file = run.folder / "response.csv"
    file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(seam.Error, match="last line is cut off"):
        run.response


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
    "text", ["", "a;b\n1,5;2,5\n", "a,b\n1,x\n", "a,b\n1,2,3\n", "a,b\n1,2\n3\n", "a,b\n1,\n"]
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


def test_a_late_fault_is_placed(tmp_path):
    (tmp_path / "response.csv").write_text("a,b\n" + "1,2\n" * 600 + "1,x\n")
    with pytest.raises(seam.Error, match="after its first 500 rows, .*'x' .* row 100, column 2"):
        seam.read_run(tmp_path).response


def test_reading_a_run_loads_no_grpc(run):
    script = f"import seam, sys; seam.read_run('{run.folder}').response; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded and not {"grpc", "google.protobuf"} & set(loaded)
