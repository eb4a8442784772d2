"""Has the stock llama.cpp answer a prompt through the plug-in, and reports what that took."""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from tools import llama
from tools.errors import ToolError, exit_on_error
from tools.paths import PLUGIN

_PROMPT = "Why is the sky blue? Answer in two sentences."
_SPEED = re.compile(r"(prompt)? eval time =.*?/ *(\d+) (?:tokens|runs).*?([\d.]+) tokens per second")


def summary(log: str, counters: llama.Counters) -> str:
    """Fails unless the counters show that the plug-in computed."""
    if not counters.get("graphs_run"):
        raise ToolError(f"llama.cpp ran, but {PLUGIN.name} computed nothing. The log ends:\n{_tail(log)}")
    lines = [
        f"{'prompt' if prompt else 'generation':<12}{float(rate):.1f} tokens/s ({count} tokens)"
        for prompt, count, rate in _SPEED.findall(log)
    ]
    lines.append(
        f"{'compiles':<12}{counters['compiles']} ({counters['disk_hits']} loaded from the cache), "
        f"for {counters['graphs_run']} graphs run on {llama.DEVICE}"
    )
    if counters["refused_ops"]:
        lines.append(f"{'refused':<12}{', '.join(counters['refused_ops'])} (left to ggml's CPU backend)")
    return "\n".join(lines)


def _tail(log: str) -> str:
    return "\n".join(log.splitlines()[-20:])


def _find_model(name: str) -> Path:
    if not name:
        # Its packages are installed only when no model is given.
        from tools import models  # noqa: PLC0415

        return models.get("smollm2-q8_0")
    path = Path(name).expanduser()
    if not path.is_file():
        raise ToolError(f"MODEL is '{name}', which is not a file; give the path of a GGUF model")
    return path


def _answer(model: Path, prompt: str, stats: Path) -> str:
    """Streams the answer to standard output, and returns the log."""
    command: list[str | Path] = [llama.program("llama-completion"), "-m", model, "-dev", llama.DEVICE]
    command += ["-ngl", "all", "-c", "4096", "-n", "256", "--temp", "0", "--jinja", "--single-turn"]
    command += ["--no-display-prompt", "--no-escape", "-p", prompt]
    done = subprocess.run(
        command,
        env={**os.environ, "GGML_BACKEND_PATH": str(PLUGIN), **llama.plugin_variables({"STATS": stats})},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise ToolError(f"llama-completion ended with status {done.returncode}:\n{_tail(done.stderr)}")
    return done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.demo", description=__doc__)
    parser.add_argument("--model", default="", help="a GGUF file; default: SmolLM2-135M-Instruct")
    parser.add_argument("--prompt", default="")
    arguments = parser.parse_args()
    model, prompt = _find_model(arguments.model), arguments.prompt or _PROMPT

    print(f"\n{model.name}> {prompt}\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        log = _answer(model, prompt, stats)
        print(summary(log, llama.read_counters(stats)))


if __name__ == "__main__":
    exit_on_error(main)
