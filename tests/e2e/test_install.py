"""Installations outside the checkout, each in a folder with a space and an accent in its name."""

import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.e2e.harness.command import command, completion, report
from tools import deps, models
from tools import wheel as manylinux
from tools.paths import BUILD, ROOT, VENV

FOLDER = "café bar"


def assert_no_search_of_the_working_directory(folder):
    """The loader takes an empty or a relative entry of a search path from there."""
    binaries = list(folder.glob("*ggml-openvino*"))
    assert len(binaries) >= 3
    for binary in binaries:
        section = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
        for path in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", section):
            assert all(entry.startswith(("/", "$ORIGIN")) for entry in path.split(":")), (binary, path)


def test_no_built_library_searches_the_working_directory():
    assert_no_search_of_the_working_directory(BUILD)


def assert_works(host, program, prefix):
    found = report(host, "doctor", "llama-server", program=program)
    assert found["plugin"].startswith(f"{prefix}/")
    assert_no_search_of_the_working_directory(Path(found["plugin"]).parent)
    command(host, "run", "--", *completion(models.get("llama-f32")), program=program).assert_whole()


def test_cmake_installs_what_runs_a_model_even_when_moved(openvino, tmp_path):
    subprocess.run([VENV / "bin/cmake", "--install", BUILD, "--prefix", tmp_path / "staged"], check=True)
    prefix = (tmp_path / "staged").rename(tmp_path / FOLDER)
    assert_works(openvino, prefix / "bin/ggml-openvino", prefix)


def make_environment(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder


def pip(environment, *words):
    subprocess.run(
        [environment / "bin/python", "-m", "pip", "--disable-pip-version-check", *words], check=True
    )


def commit_work_tree(folder):
    """Returns a git URL of the files as they are now, committed or not."""
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Test"]):
        subprocess.run([*git, *words], check=True)
    return f"git+{folder.as_uri()}@{subprocess.check_output([*git, 'rev-parse', 'HEAD'], text=True).strip()}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """An environment that was installed from a git URL, and the manylinux wheel. One build serves both."""
    folder = tmp_path_factory.mktemp("wheel")
    url = commit_work_tree(folder / "checkout")
    environment = make_environment(folder / FOLDER)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PIP_NO_CACHE_DIR", raising=False)
        for name, value in manylinux.build_variables(folder).items():
            patch.setenv(name, value)
        pip(environment, "install", "--cache-dir", folder / "cache", url)
    shutil.rmtree(folder / "checkout")
    [wheel] = (folder / "cache").rglob("ggml_openvino-*.whl")
    manylinux.label(wheel, folder / "dist")
    return environment, next((folder / "dist").iterdir())


@pytest.mark.wheel
def test_a_git_url_installs_what_runs_a_model(openvino, built):
    environment, _ = built
    assert_works(openvino, environment / "bin/ggml-openvino", environment)


@pytest.mark.wheel
def test_the_wheel_does_too_with_no_help_from_the_command(openvino, built, tmp_path):
    environment = make_environment(tmp_path / FOLDER)
    pip(environment, "install", built[1])
    assert_works(openvino, environment / "bin/ggml-openvino", environment)
    plugin = command(openvino, "path", program=environment / "bin/ggml-openvino").stdout.strip()
    openvino.start(
        "llama-simple", "llama-f32", "-n", 2, wrapper=["env", f"GGML_BACKEND_PATH={plugin}"]
    ).finish()


@pytest.mark.wheel
def test_openvino_may_live_in_another_folder(openvino, built, tmp_path):
    environment, wheel = built
    pip(environment, "install", "--no-deps", "--target", tmp_path / FOLDER, wheel)
    words = ("-m", "ggml_openvino", "run", "--", *completion(models.get("llama-f32")))
    variables = {"PYTHONPATH": str(tmp_path / FOLDER)}
    run = command(openvino, *words, program=environment / "bin/python", variables=variables)
    run.assert_whole()


@pytest.mark.wheel
def test_another_release_of_openvino_is_named_with_the_line_that_mends_it(openvino, built, tmp_path):
    environment = make_environment(tmp_path / FOLDER)
    pip(environment, "install", "--no-deps", built[1], "openvino==2026.4.1")
    program, python = environment / "bin/ggml-openvino", environment / "bin/python"
    message = (
        "the plug-in needs OpenVINO 2026.5.1, and this environment has 2026.4.1; "
        "run 'pip install openvino==2026.5.1'"
    )
    assert report(openvino, "doctor", program=program, status=1)["problems"] == [message]
    assert command(openvino, "run", "--", "true", program=program, status=2).messages == [message]
    # The tests' own environment lends llama-cpp-python its imports.
    deps.require("llama-cpp-python-imports")
    variables = {"PYTHONPATH": f"{deps.require('llama-cpp-python')}:{sysconfig.get_path('purelib')}"}
    load = "import ggml_openvino; ggml_openvino.load()"
    run = command(openvino, "-c", load, program=python, variables=variables, status=1)
    assert run.log.splitlines()[-1] == f"RuntimeError: {message}"


@pytest.mark.wheel
def test_the_wheel_computes_on_the_oldest_glibc_and_loads_on_the_oldest_libstdcxx(openvino, built):
    compiler = deps.require("manylinux-compiler")
    system = compiler / "x86_64-conda-linux-gnu/sysroot/lib64"
    loader = [system / "ld-linux-x86-64.so.2", "--library-path"]
    [package] = built[0].glob("lib/*/site-packages/ggml_openvino")
    plugin = package / "libggml-openvino.so"
    oldest = [*loader, f"{system}:{deps.require('manylinux-libstdcxx') / 'lib'}:{compiler / 'lib'}"]
    for words in ([package / "ggml-openvino", "--version"], ["--list", plugin]):
        run = openvino.spawn([*oldest, *words], {}).finish(check=False)
        assert (run.status, run.log) == (0, "")
    # This llama.cpp brings a libstdc++ of its own.
    wrapper = ["env", f"GGML_BACKEND_PATH={plugin}", *loader, system]
    openvino.start("llama-simple", "llama-f32", "-n", 2, wrapper=wrapper).finish()


@pytest.mark.wheel
def test_pythons_start_leaves_no_signal_ignored(openvino, built):
    words = ("run", "--", "sh", "-c", "kill -PIPE $$")
    command(openvino, *words, program=built[0] / "bin/ggml-openvino", status=-signal.SIGPIPE)


@pytest.mark.wheel
def test_the_wheel_is_for_any_python_and_holds_only_the_package(built):
    _, wheel = built
    assert wheel.name.endswith("-py3-none-manylinux_2_28_x86_64.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {
            name.removeprefix("ggml_openvino/") for name in archive.namelist() if ".dist-info" not in name
        }
    binaries = {
        "ggml-openvino",
        "ggml-openvino-preload.so",
        "ggml-openvino-preload-1.so",
        "libggml-openvino.so",
    }
    assert names - {""} == {"__init__.py", "__main__.py", "py.typed", *binaries}
