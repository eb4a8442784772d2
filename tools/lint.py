"""Checks the C++ and the Python, or mends their formatting."""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.errors import ToolError, exit_on_error
from tools.paths import ROOT, VENV

Command = list[str | Path]

_COMPILE_COMMANDS = ROOT / "build-lint/compile_commands.json"
_CPP = (".cpp", ".h")
_PYTHON = (".py",)


def find_sources(places: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    files = (file for place in places for file in (place.rglob("*") if place.is_dir() else [place]))
    return sorted(file.resolve() for file in files if file.suffix in suffixes)


def _checks(cpp: list[Path], python: list[Path]) -> list[Command]:
    commands: list[Command] = []
    if python:
        commands += [["ruff", "format", "--check", "-q", *python], ["ruff", "check", "-q", *python]]
        commands.append(["mypy", "--no-error-summary"])
    if cpp:
        commands.append(["clang-format", "--dry-run", "--Werror", *cpp])
        commands.append(["python", "-mtools.layers"])
    # Headers are checked through the files that include them.
    compiled = {Path(entry["file"]).resolve() for entry in json.loads(_COMPILE_COMMANDS.read_text())}
    for file in sorted(compiled.intersection(cpp)):
        commands.append(["clang-tidy", "--quiet", "-p", _COMPILE_COMMANDS.parent, file])
    return commands


def _formatters(cpp: list[Path], python: list[Path]) -> list[Command]:
    commands: list[Command] = []
    if python:
        commands += [
            ["ruff", "check", "-q", "--select=I", "--fix", *python],
            ["ruff", "format", "-q", *python],
        ]
    if cpp:
        commands.append(["clang-format", "-i", *cpp])
    return commands


def _passes(command: Command) -> bool:
    done = subprocess.run(
        [VENV / "bin" / command[0], *command[1:]], cwd=ROOT, capture_output=True, text=True, check=False
    )
    files = [word.relative_to(ROOT) for word in command if isinstance(word, Path) and word.is_file()]
    title = f"{command[0]} {files[0]}" if len(files) == 1 else " ".join(map(str, command[:2]))
    if done.returncode == 0:
        print(f"ok      {title}", flush=True)
    else:
        print(f"FAILED  {title}\n{done.stdout}{done.stderr}", flush=True)
    return done.returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.lint", description=__doc__)
    parser.add_argument("--format", action="store_true", help="rewrite the files instead of checking them")
    parser.add_argument("places", nargs="*", type=Path, metavar="FILE", help="files or folders; default: all")
    arguments = parser.parse_args()
    places = arguments.places or [ROOT / name for name in ("python", "src", "tests", "tools")]
    if missing := [str(place) for place in places if not place.exists()]:
        raise ToolError(f"no such file: {', '.join(missing)}")
    cpp, python = find_sources(places, _CPP), find_sources(places, _PYTHON)

    if arguments.format:
        results = [_passes(command) for command in _formatters(cpp, python)]
    else:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(_passes, _checks(cpp, python)))
    if not all(results):
        raise ToolError(
            f"{results.count(False)} of {len(results)} checks failed; `make format` mends formatting"
        )


if __name__ == "__main__":
    exit_on_error(main)
