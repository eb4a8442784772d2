"""What Intel's NPU compiler takes and gives for all programs of a server with a context of 4096.

llama.cpp runs the model on the CPU device, which builds what an NPU would get. Nothing runs on an NPU.
"""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from tools import llama, models, npu
from tools.bench import table
from tools.errors import ToolError, exit_on_error
from tools.paths import PLUGIN

# Two slots, which together attend to more than the shortest length, and then one.
_FLAGS = ("-c", "4096", "-kvu", "-fa", "on", "-npp", "600", "-ntg", "1", "-npl", "2,1", "-lv", "4")


def _dump(model: Path, requantize: str, folder: Path) -> str:
    """Returns the log."""
    settings = {
        "REQUANTIZE": requantize,
        "CACHE_DIR": "off",
        "DUMP_IR": 1,
        "DEBUG_INPUT": 1,
        "STATS": "stats.json",
    }
    run = subprocess.run(
        [llama.program("llama-batched-bench"), "-dev", llama.DEVICE, "-m", model, *_FLAGS],
        cwd=folder,
        env=llama.clean_environment()
        | llama.plugin_variables(npu.AS_FOR_NPU | settings)
        | {"GGML_BACKEND_PATH": str(PLUGIN), "OMP_WAIT_POLICY": "passive"},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if run.returncode != 0:
        raise ToolError(f"llama-batched-bench has failed:\n{run.stderr[-2000:]}")
    return run.stderr


def last_token(log: str) -> list[str]:
    """The keys of the programs that it ran, in order. The last of them is the output layer's."""
    keys = re.findall(r"ggml-openvino: run of (\w+)", log)
    start = max(index for index, key in enumerate(keys[:-1]) if key == keys[-1])
    return keys[start + 1 :]


def measure(name: str, requantize: str, platform: str, folder: Path) -> list[str]:
    model = models.get(name)
    log = _dump(model, requantize, folder)
    weights = llama.read_counters(folder / "stats.json")["bytes_banked"]
    compiled = {
        each.model.stem: each
        for each in npu.compile_models(sorted(folder.glob("*.xml")), platform, statistics=True)
    }
    if errors := [each.error for each in compiled.values() if each.error]:
        raise ToolError(f"{name} does not compile: {errors[0]}")
    blobs = sum(each.size for each in compiled.values())
    moved = sum(compiled[f"ggml-openvino-{key}"].bytes_moved for key in last_token(log))
    return [
        name,
        requantize,
        str(len(compiled)),
        f"{sum(each.seconds for each in compiled.values()):.0f}",
        *(f"{size / 1e6:.0f}" for size in (blobs, weights)),
        f"{(weights + blobs) / model.stat().st_size:.2f}",
        f"{moved / 1e6:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["smollm2-q4_0", "llama-1b-q4_k_m"])
    parser.add_argument("--requantize", nargs="+", default=["off", "int4"], choices=["off", "int4", "int8"])
    parser.add_argument("--platform", default="4000", choices=npu.PLATFORMS)
    arguments = parser.parse_args()
    rows = [
        [
            "Model",
            "REQUANTIZE",
            "Programs",
            "Compile, CPU s",
            "Blobs, MB",
            "Weights, MB",
            "Both, over the GGUF",
            "Moved for a token, MB",
        ]
    ]
    for name in arguments.models:
        for requantize in arguments.requantize:
            with tempfile.TemporaryDirectory() as folder:
                rows.append(measure(name, requantize, arguments.platform, Path(folder)))
    print(table.grid(rows))


if __name__ == "__main__":
    exit_on_error(main)
