"""What users type: the flags that all commands share, llama.cpp's habits, mistakes, and the Tab key."""

import shlex
import shutil
import subprocess

import pytest

from tests.e2e.harness.command import COMMAND, command, report
from tools import models

MODEL = "llama-f32"


@pytest.mark.parametrize(
    "words",
    [
        "run --device cpu --cache-dir 'my cache' --verbose --",
        "run --device=cpu '--cache-dir=my cache' --verbose",
        "--device cpu --verbose run --cache-dir 'my cache'",
    ],
)
def test_the_shared_flags_become_settings_and_later_ones_are_the_programs(openvino, words):
    folder = "${GGML_OPENVINO_COMPILED_MODEL_CACHE_DIR#$PWD}"
    script = f'echo "$GGML_OPENVINO_DEVICE|{folder}|$GGML_OPENVINO_VERBOSITY|$*"'
    program = ("sh", "-c", script, "sh", "--device", "X", "--verbose")
    run = command(openvino, *shlex.split(words), *program, settings={"DEVICE": "GPU"})
    assert run.stdout == "cpu|/my cache|verbose|--device X --verbose\n"


def test_the_other_commands_take_them_too(openvino, tmp_path):
    assert report(openvino, "cache", "stats", "--cache-dir", tmp_path)["folder"] == str(tmp_path)
    [problem] = report(openvino, "doctor", "--device", "GPU.99", status=1)["problems"]
    assert "GPU.99" in problem


def test_a_model_may_follow_m_among_llama_cpps_flags(openvino):
    words = ("check", "-c", 64, "--verbose", "-m", models.get(MODEL), "--device", "OPENVINO0")
    run = command(openvino, *words)
    assert "Same top token: 31 of 31" in run.stdout
    assert any(line.startswith("started ") and "--device OPENVINO0" in line for line in run.messages)
    assert any(line.startswith("compiled ") for line in run.messages)


def test_hf_names_a_model_for_llama_cpp_to_find(openvino, tmp_path):
    repository, commit = tmp_path / "models--made-up--tiny", 40 * "a"
    for folder in ("refs", f"snapshots/{commit}"):
        (repository / folder).mkdir(parents=True)
    (repository / "refs/main").write_text(commit)
    (repository / f"snapshots/{commit}/tiny-F32.gguf").symlink_to(models.get(MODEL))
    words = ("check", "-hf", "made-up/tiny:F32", "--offline")
    found = report(openvino, *words, variables={"LLAMA_CACHE": str(tmp_path)})
    assert (found["model"], found["whole"], found["accurate"]) == ("made-up/tiny:F32", True, True)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("docter", "did you mean 'doctor'?"),
        ("cache ls", "did you mean 'list'?"),
        ("ollama instal", "did you mean 'install'?"),
        ("doctor --jsno", "did you mean '--json'?"),
        ("frobnicate", "'ggml-openvino --help' lists them"),
        ("doctor -hf", "'-hf' is no flag"),
        ("run -hf a/b -c 8", "type: ggml-openvino run -- llama-server -hf a/b -c 8"),
        ("'my model.gguf'", "type: ggml-openvino run -- llama-server -m 'my model.gguf'"),
        ("llama-server -m x.gguf", "type: ggml-openvino run -- llama-server -m x.gguf"),
        ("check", "needs a MODEL"),
        ("check -hf", "-hf needs a model"),
        ("check -c 8 x.gguf", "llama.cpp's flags go after the model"),
        ("bench x.gguf --device GPU", "ggml-openvino bench --device GPU MODEL"),
        ("bench x.gguf --rounds 0", "--rounds"),
        ("run --device '' true", "--device"),
        ("completion tcsh", "bash, zsh or fish"),
    ],
)
def test_a_mistake_gets_advice(openvino, words, advice):
    run = command(openvino, *shlex.split(words), status=2)
    assert (run.stdout, advice in run.log) == ("", True)


def test_run_with_a_model_says_what_to_type(openvino, tmp_path):
    model = tmp_path / "it's a blob"
    model.symlink_to(models.get(MODEL))
    [message] = command(openvino, "run", model, "-c", 8, status=126).messages
    assert shlex.split(message.partition("type: ")[2])[3:] == ["llama-server", "-m", str(model), "-c", "8"]


_TAB = {
    "bash": 'source <(ggml-openvino completion bash); read -ra COMP_WORDS <<< "$0"; '
    'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ggml_openvino; printf "%s\\n" "${COMPREPLY[@]}"',
    "zsh": "compdef() { :; }; compset() { :; }; compadd() { shift; print -l -- ${(M)@:#$words[-1]*}; }; "
    "words=(${=0}); CURRENT=$#words; source <(ggml-openvino completion zsh); _ggml-openvino",
    "fish": "ggml-openvino completion fish | source; complete -C $argv[1]",
}


@pytest.mark.parametrize("shell", _TAB)
def test_completion(shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"needs {shell}")
    for typed, expected in {
        "do": ["doctor"],
        "cache p": ["prune"],
        "bench --re": ["--report"],
        "bench x.gguf --re": ["--report"],
        "run --device G": ["GPU"],
        "--verbose ollama un": ["uninstall"],
    }.items():
        words = [program, "-c", _TAB[shell], f"ggml-openvino {typed}"]
        path = {"PATH": f"{COMMAND.parent}:/usr/bin:/bin"}
        assert subprocess.check_output(words, env=path, text=True).split() == expected
