"""The three ways of installing, each into a clean virtual environment outside the checkout.

Each builds in a folder as deep as build/release, so that ccache finds the objects from there.
"""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest
from conftest import ROOT

CHECK = """
import importlib.resources, sys, gnomon
assert gnomon.__file__.startswith(sys.prefix)
assert importlib.resources.files(gnomon).joinpath("py.typed").is_file()
scene = gnomon.Scene.from_mesh([(0, 0, 1), (2, 0, 1), (0, 2, 1)], [(0, 1, 2)])
assert scene.visibility([(0.5, 0.5, 0), (3, 3, 0)], gnomon.Sun((0, 0, 1))).tolist() == [0, 1]
try:
    gnomon.Scene.load("cut.vdb")
except gnomon.GnomonError as error:
    print(error)
"""


def run(*words, check=True, **options):
    done = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree as it stands."""
    copy = tmp_path_factory.mktemp("source") / "gnomon"
    shutil.copytree(
        ROOT,
        copy,
        ignore=lambda folder, names: [
            name
            for name in names
            if folder == str(ROOT)
            and name.startswith(("build", ".git", ".cache"))
            and name != ".gitignore"
        ],
    )
    git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Copy"]):
        run(*git, *words)
    return copy


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_install(way, source, tmp_path, tmp_path_factory, command):
    base = tmp_path_factory.getbasetemp()
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment |= {
        "SKBUILD_BUILD_DIR": "build/wheel",
        "CCACHE_BASEDIR": str(base),
        "TMPDIR": str(base),
    }
    options = {"env": environment, "cwd": tmp_path}
    programs = tmp_path / "venv" / "bin"
    venv.create(programs.parent, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", programs / "python")
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", source, **options)
    wanted = {"folder": source, "git": f"git+{source.as_uri()}"}.get(way)
    run(*pip, "install", "--no-compile", wanted or next(tmp_path.glob("*-abi3-*.whl")), **options)

    hidden = source.rename(source.with_name("hidden"))  # nothing may be found in the build
    try:
        (tmp_path / "cut.vdb").write_bytes(b" BDV\0\0\0\0\xe0\0\0\0" + bytes(64))
        from_python = run(programs / "python", "-c", CHECK, **options).stdout
        from_command = run(programs / "gnomon", "info", "cut.vdb", check=False, **options).stderr
        installed = run(programs / "gnomon", "info", "--json", **options).stdout
    finally:
        hidden.rename(source)
    with pytest.raises(subprocess.CalledProcessError) as built:
        command("info", tmp_path / "cut.vdb")
    complaint = built.value.stderr.rpartition("cut.vdb")[2]
    assert from_python.endswith(complaint) and from_command.endswith(complaint)
    assert json.loads(installed) == json.loads(command("info", "--json"))
