import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, run_seam
from google.protobuf.descriptor_pb2 import FileDescriptorSet

OFFLINE = ("--no-index", "--no-build-isolation", "--no-deps", "--no-cache-dir", "--no-compile")
PIP_INSTALL = (sys.executable, "-m", "pip", "install", *OFFLINE)


def test_the_descriptors_are_those_of_the_proto_files(tmp_path):
    files = (tmp_path / "fresh.binpb", ROOT / "python/seam/descriptors.binpb")
    subprocess.run([ROOT / "scripts/python-descriptors", files[0]], check=True)
    fresh, shipped = (FileDescriptorSet.FromString(file.read_bytes()) for file in files)
    if shipped != fresh:
        pytest.fail("A .proto file has changed. Run scripts/python-descriptors.")


def test_pip_installs_it_whole_from_a_git_url(tmp_path):
    repository, site = tmp_path / "repository", tmp_path / "site"
    shutil.copytree(ROOT / "python", repository / "python")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "PYTHONPATH"))}

    def run(*command, cwd=repository):
        return subprocess.check_output(command, cwd=cwd, env=environment, text=True)

    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Add")
    url = f"git+{repository.as_uri()}#subdirectory=python"
    run(*PIP_INSTALL, "--target", site, url)

    assert (site / "seam/py.typed").exists()
    run(sys.executable, "-c", "import seam._rows; assert seam._rows._read_compiled", cwd=site)
    script = "import importlib.metadata as m, seam; print(seam.__file__, m.version('seam-hybrid'))"
    file, version = run(sys.executable, "-c", script, cwd=site).split()
    assert file == str(site / "seam/__init__.py")
    assert version in run_seam("--version").stdout.split()


def test_pip_installs_it_where_there_is_no_compiler(tmp_path):
    source, site = tmp_path / "python", tmp_path / "site"
    shutil.copytree(ROOT / "python", source, ignore=shutil.ignore_patterns("build"))
    environment = os.environ | {"CC": "false", "CXX": "false"}
    subprocess.run([*PIP_INSTALL, "--target", site, source], env=environment, check=True)
    assert (site / "seam/_rows.py").exists() and not list(site.glob("seam/_numbers*"))
