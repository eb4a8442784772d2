"""Which models there are, and how each is made. A name is a family and a format: `qwen35-q4_k_m`."""

import difflib
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import llama
from tools.errors import ToolError
from tools.models import seeded, smollm2
from tools.models.designs import LLAMA_1B, LLAMA_8B, QWEN3MOE_900M, SMALL
from tools.paths import DEPS
from tools.stamps import once

FORMATS = ("f16", "bf16", "q8_0", "q5_0", "q4_0", "q6_k", "q5_k_m", "q4_k_m")

_FOLDER = DEPS / "models"


def get(name: str) -> Path:
    """The path of a model, which is made first if need be."""
    if name not in _MAKERS:
        nearest = ", ".join(difflib.get_close_matches(name, _MAKERS, cutoff=0))
        raise ToolError(f"there is no model named '{name}'; the nearest are {nearest}")
    path = _FOLDER / f"{name}.gguf"

    def make() -> None:
        _FOLDER.mkdir(exist_ok=True)
        unfinished = path.with_suffix(".partial")
        _MAKERS[name](unfinished)
        unfinished.rename(path)

    recipe = "".join(source.read_text() for source in sorted(Path(__file__).parent.glob("*.py")))
    once(DEPS / "stamps" / path.name, path, recipe, f"Making {path}", make)
    return path


def _quantize(source: str, form: str, path: Path, options: tuple[str, ...] = ()) -> None:
    command: list[str | Path] = [llama.program("llama-quantize"), *options, get(source), path, form]
    done = subprocess.run(
        command, env=llama.clean_environment(), capture_output=True, errors="replace", check=False
    )
    if done.returncode != 0:
        raise ToolError(f"llama-quantize could not turn {source} into {form}:\n{done.stderr[-2000:]}")


def _makers() -> dict[str, Callable[[Path], None]]:
    makers: dict[str, Callable[[Path], None]] = {}
    for form in FORMATS:
        makers[f"smollm2-{form}"] = partial(_quantize, "smollm2-f16", form)
    makers["smollm2-f16"] = smollm2.convert
    for family, design in SMALL.items():
        source = f"{family}-f32"
        makers[source] = partial(seeded.write_f32, design)
        makers[f"{family}-lora"] = partial(seeded.write_lora, design)
        for form in FORMATS:
            makers[f"{family}-{form}"] = partial(_quantize, source, form)
        if design.experts:
            for form in ("f32", "f16", "bf16"):
                makers[f"{family}-q4_k_m-{form}-experts"] = partial(
                    _quantize, source, "q4_k_m", options=("--tensor-type", f"_exps={form}")
                )
    for family, design in (("llama-1b", LLAMA_1B), ("llama-8b", LLAMA_8B), ("qwen3moe-900m", QWEN3MOE_900M)):
        makers[f"{family}-q4_k_m"] = partial(seeded.write_q4_k_m, design)
    return makers


_MAKERS = _makers()
NAMES = tuple(_MAKERS)
