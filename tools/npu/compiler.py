"""Compiles models that the plug-in has dumped. Only OpenVINO for Windows has the compiler: Wine runs it."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools import deps
from tools.errors import ToolError
from tools.paths import DEPS
from tools.stamps import once

# Meteor Lake and Arrow Lake, Lunar Lake, and Panther Lake.
PLATFORMS = ("3720", "4000", "5010")

# With these settings the CPU device builds the very models that an NPU gets.
AS_FOR_NPU = {"TARGET": "static", "PROPERTIES": "INFERENCE_PRECISION_HINT=f16"}

# As `runtime::Device` compiles, but with the compiler that comes with OpenVINO, since there is no driver.
_PROPERTIES = {"NPU_COMPILER_DYNAMIC_QUANTIZATION": "YES", "PERF_COUNT": "NO", "NPU_COMPILER_TYPE": "PLUGIN"}
_STATISTICS = {"LOG_LEVEL": "LOG_INFO", "NPU_COMPILATION_MODE_PARAMS": "dump-task-stats=true"}
_UNITS = {"bytes": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30}


@dataclass(frozen=True)
class Compiled:
    model: Path
    error: str | None
    # Of CPU time.
    seconds: float
    # Of the blob.
    size: int
    # The compiler's own, which has statistics if those were asked for.
    log: str

    @property
    def bytes_moved(self) -> float:
        """By the NPU's DMA from or to main memory, in one run."""
        moves = re.findall(r"(?:DDR2CMX|CMX2DDR|DDR2DDR) - \d+ ops : Size - ([\d.]+) (\w+)", self.log)
        return sum(float(number) * _UNITS[unit] for number, unit in moves)

    @property
    def kernels(self) -> set[str]:
        """What runs on the NPU's vector processors, and not on its matrix engines."""
        return set(re.findall(r"builtin_(\w+) - \d+ ops", self.log))


def _windows_path(path: Path) -> str:
    return f"Z:{path.resolve()}".replace("/", "\\")


def _wine(*command: str, text: str = "") -> str:
    python = deps.require("npu-compiler")
    environment = os.environ | {
        "WINEPREFIX": str(DEPS / "wine"),
        "WINEPATH": f"{_windows_path(python)};{_windows_path(python / 'Library/bin')}",
        # Otherwise it offers to download .NET and a browser.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=",
        "WINEDEBUG": "-all",
    }
    # Python for Windows starts under Wine only if all three of its streams are pipes.
    return subprocess.run(
        ["wine", *command],
        input=text,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    ).stdout


def prepare() -> Path:
    """Returns the Python for Windows."""
    if not shutil.which("wine"):
        raise ToolError(
            "Intel's NPU compiler needs Wine: apt-get install --no-install-recommends wine wine64"
        )

    def make_prefix() -> None:
        _wine("wineboot", "--init")
        _wine("winecfg", "-v", "win10")

    once(DEPS / "stamps/wine", DEPS / "wine", "Windows 10", "Setting up Wine", make_prefix)
    return deps.require("npu-compiler") / "python.exe"


def compile_models(models: Sequence[Path], platform: str, *, statistics: bool = False) -> Iterator[Compiled]:
    """A model on which the compiler crashes gets an error, as does one that it rejects."""
    command = (str(prepare()), _windows_path(Path(__file__).with_name("in_wine.py")))
    properties = _PROPERTIES | {"NPU_PLATFORM": platform} | (_STATISTICS if statistics else {})
    rest = list(models)
    while rest:
        jobs = "".join(f"{json.dumps([_windows_path(model), properties])}\n" for model in rest)
        *parts, last = re.split(r"^RESULT (.*)$", _wine(*command, text=jobs), flags=re.MULTILINE)
        for log, result in zip(parts[::2], parts[1::2], strict=True):
            yield Compiled(rest.pop(0), log=log, **json.loads(result))
        if rest:
            yield Compiled(rest.pop(0), f"the compiler has crashed: {last[-1000:]}", 0, 0, last)
