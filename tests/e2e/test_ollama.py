"""Ollama from 0.30, played by the stock llama-server: laid out and started as Ollama's source does it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.e2e.harness.command import command, report
from tests.e2e.harness.server import Server
from tools import deps, llama, models

# From discover/llama_server.go.
DEVICE_LINE = re.compile(r"^\s+(.+?):\s+(.+?)\s+\((\d+)\s+MiB,\s+(\d+)\s+MiB\s+free\)", re.MULTILINE)


@pytest.fixture
def prefix(tmp_path):
    """Its `ollama` shows its environment. The server is a link, so that it finds its own libraries."""
    root = tmp_path / "my apps"
    (root / "lib/ollama/vulkan").mkdir(parents=True)
    (root / "lib/ollama/vulkan/notes").write_text("Ollama's own")
    (root / "lib/ollama/llama-server").symlink_to(llama.program("llama-server"))
    (root / "bin").mkdir()
    (root / "bin/ollama").write_text("#!/bin/sh\nexec env -0\n")
    (root / "bin/ollama").chmod(0o755)
    return root


def on_path(prefix):
    return {"variables": {"PATH": f"{prefix / 'bin'}:/usr/bin:/bin"}}


def tree(folder):
    return sorted(folder.rglob("*"))


def as_ollama(prefix, inherited):
    """The variables of llm/llama_server.go for the first folder that has a backend, if any has."""
    libraries = prefix / "lib/ollama"
    backends = sorted(libraries.glob("*/libggml-*.so*"))[:1]
    folders = [libraries, *(backend.parent for backend in backends)]
    paths = {"GGML_BACKEND_PATH": str(backends[0])} if backends else {}
    return inherited | paths | {"LD_LIBRARY_PATH": ":".join(map(str, folders))}


def serve_as_ollama(host, prefix, variables):
    """Returns the files that the server had mapped, and its `Run`."""
    server, variables = prefix / "lib/ollama/llama-server", as_ollama(prefix, variables)
    listed = host.spawn([server, "--list-devices", "--offline", "--verbose"], variables).finish(check=False)
    [total] = [total for name, _, total, _ in DEVICE_LINE.findall(listed.stdout) if name == "OPENVINO0"]
    assert int(total) > 0

    blob = shutil.copy(models.get("llama-f32"), prefix.parent / f"sha256-{64 * 'a'}")
    words = [server, "--model", blob, "--port", 0, "--host", "127.0.0.1", "--no-webui", "--offline"]
    words += ["-c", variables["OLLAMA_CONTEXT_LENGTH"], "-np", 1, "--log-verbosity", 4, "--no-log-prefix"]
    words += [
        "--no-log-timestamps",
        "--flash-attn",
        "on" if variables["OLLAMA_FLASH_ATTENTION"] == "1" else "off",
    ]
    process = host.spawn(words, variables)
    try:
        assert len(Server(process).complete("Once", grammar="root ::= [a-z ]+")["tokens"]) == 8
        maps = Path(f"/proc/{process.popen.pid}/maps").read_text()
    finally:
        process.popen.terminate()
    run = process.finish(check=False)
    assert "flash_attn    = enabled" in run.log
    return {Path(name) for name in re.findall(r" (/.*)", maps)}, run


def under_run(host, prefix, **variables):
    options = on_path(prefix)
    options["variables"] |= variables
    shown = command(host, "run", "--", "ollama", "serve", **options).stdout
    found = dict(item.split("=", 1) for item in shown.split("\0") if item)
    del found["GGML_OPENVINO_STATS"]
    return found


def test_install_serves_from_its_own_folder_and_uninstall_leaves_no_trace(openvino, prefix):
    before, folder = tree(prefix), prefix / "lib/ollama/ggml-openvino"
    found = report(openvino, "ollama", "install", "--cache-dir", openvino.cache, **on_path(prefix))
    assert [path for path in tree(prefix) if folder not in (path, path.parent)] == before
    assert all(path.stat().st_mode & 0o004 for path in folder.iterdir())
    assert found["environment"]["OLLAMA_LLM_LIBRARY"] == folder.name
    del found["environment"]["GGML_OPENVINO_STATS"]

    # Ollama's llama-server always reads GGML_BACKEND_PATH. The stock one must be asked for a device first.
    for variables in (found["environment"] | {"LLAMA_ARG_DEVICE": llama.DEVICE}, under_run(openvino, prefix)):
        mapped, run = serve_as_ollama(openvino, prefix, variables)
        run.assert_whole()
        assert {file.parent for file in mapped if re.match(r"lib(ggml-)?openvino", file.name)} == {folder}
    assert "sha256-aaaa" in report(openvino, "cache", "list")["entries"][0]["model"]

    examined = report(openvino, "doctor", "ollama", **on_path(prefix))
    assert (examined["host"]["can_load"], examined["host"]["installed"]) == (True, True)
    assert not any("Ollama" in warning for warning in examined["warnings"])
    assert report(openvino, "ollama", "uninstall", **on_path(prefix))["removed"]
    assert tree(prefix) == before
    assert not report(openvino, "ollama", "uninstall", **on_path(prefix))["removed"]


def test_a_second_install_mends_the_first_and_other_files_stay(openvino, prefix):
    folder, words = prefix / "lib/ollama/ggml-openvino", ("--ollama", prefix / "bin/ollama")
    text = command(openvino, "ollama", "install", *words).stdout
    assert "CacheDirectory=ggml-openvino\n" in text
    assert 'Environment="OLLAMA_FLASH_ATTENTION=1"\n' in text
    (folder / "mine.txt").write_text("precious")
    with (folder / "libggml-openvino.so").open("ab") as plugin:
        plugin.write(b"older")
    assert "another build" in command(openvino, "doctor", words[1]).stdout
    command(openvino, "ollama", "install", *words)
    assert "another build" not in command(openvino, "doctor", words[1]).stdout
    command(openvino, "ollama", "uninstall", *words)
    assert tree(folder) == [folder / "mine.txt"]
    assert "left alone" in command(openvino, "ollama", "install", *words, status=2).log


def test_run_needs_no_install_and_keeps_the_users_settings(openvino, prefix):
    before = tree(prefix)
    variables = under_run(openvino, prefix, OLLAMA_CONTEXT_LENGTH="512")
    _, run = serve_as_ollama(openvino, prefix, variables)
    run.assert_whole()
    assert (variables["OLLAMA_CONTEXT_LENGTH"], tree(prefix)) == ("512", before)
    assert under_run(openvino, prefix)["OLLAMA_CONTEXT_LENGTH"] == "4096"
    found = report(openvino, "doctor", "ollama", **on_path(prefix))
    assert (found["host"]["can_load"], found["host"]["installed"]) == (True, False)
    assert "ggml-openvino ollama install" in json.dumps(found["warnings"])


@pytest.mark.parametrize("real", [False, pytest.param(True, marks=pytest.mark.full)])
def test_an_ollama_before_0_30_is_told_so_and_left_alone(openvino, prefix, real):
    (prefix / "lib/ollama/llama-server").unlink()
    old = deps.require("ollama-0.24") if real else prefix
    before = tree(old)
    assert "before 0.30" in command(openvino, "ollama", "install", status=2, **on_path(old)).log
    assert "before 0.30" in command(openvino, "doctor", "ollama", status=1, **on_path(old)).stdout
    assert "before 0.30" in command(openvino, "doctor", **on_path(old)).stdout
    assert tree(old) == before
