"""Which models there are, and how each is made. A name is a family and a format: `qwen35-q4_k_m`."""

import difflib
import hashlib
import inspect
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType

import gguf

from tools import deps, llama
from tools.deps.catalog import CATALOG
from tools.errors import ToolError
from tools.models import (
    blocks,
    checkpoint,
    gpt2,
    minilm,
    projectors,
    quantize,
    sampled,
    seeded,
    smollm2,
    vocabulary,
    whisper,
    writer,
)
from tools.models.design import Design
from tools.models.designs import ARCHITECTURES, MICRO, SMALL
from tools.models.large_designs import GPT_OSS_1900M, LARGE, LLAMA_260M
from tools.paths import DEPS
from tools.stamps import once

FORMATS = ("f16", "bf16", "q8_0", "q5_0", "q4_0", "q6_k", "q5_k_m", "q4_k_m")


@dataclass(frozen=True)
class Recipe:
    make: Callable[[Path], None]
    # All that decides the model's bytes: modules, other recipes and plain values.
    ingredients: tuple[object, ...]
    suffix: str = ".gguf"

    def digest(self) -> str:
        return hashlib.sha256("\0".join(map(_spell, self.ingredients)).encode()).hexdigest()[:12]


def get(name: str) -> Path:
    """The path of a model, which is made first if need be.

    The folder is named for the recipe, so work trees that share `.deps` never undo each other's models.
    """
    if name not in _RECIPES:
        nearest = ", ".join(difflib.get_close_matches(name, _RECIPES, cutoff=0))
        raise ToolError(f"there is no model named '{name}'; the nearest are {nearest}")
    recipe = _RECIPES[name]
    digest = recipe.digest()
    path = DEPS / "models" / digest / f"{name}{recipe.suffix}"

    def make() -> None:
        unfinished = path.with_suffix(".partial")
        recipe.make(unfinished)
        unfinished.rename(path)

    once(path.with_suffix(".stamp"), path, digest, f"Making {path}", make)
    return path


def _spell(ingredient: object) -> str:
    if isinstance(ingredient, ModuleType):
        return inspect.getsource(ingredient)
    if isinstance(ingredient, Recipe):
        return ingredient.digest()
    if isinstance(ingredient, Design):
        # Not the table's source: a new row leaves the other rows' models alone.
        return repr((ingredient.architecture, ingredient.metadata(), ingredient.shapes(), ingredient.gains))
    return repr(ingredient)


def _quantize(host: str, source: str, form: str, options: tuple[str, ...], path: Path) -> None:
    program: list[str | Path]
    if host == "llama.cpp":
        program = [llama.program("llama-quantize")]
    else:
        program = [sys.executable, quantize.__file__, deps.require(host) / "llama_cpp/lib/libllama.so"]
        form = str(gguf.LlamaFileType[f"MOSTLY_{form.upper()}"].value)
    command = [*program, *options, get(source), path, form]
    done = subprocess.run(
        command, env=llama.clean_environment(), capture_output=True, errors="replace", check=False
    )
    if done.returncode != 0:
        raise ToolError(f"{host} could not turn {source} into {path.stem}:\n{done.stderr[-2000:]}")


def _seeded(write: Callable[[Design, Path], None], design: Design, *modules: ModuleType) -> Recipe:
    return Recipe(partial(write, design), (write.__name__, design, seeded, vocabulary, writer, *modules))


def _converted(converter: ModuleType, published: checkpoint.Checkpoint) -> Recipe:
    return Recipe(partial(converter.convert, published), (published, converter, checkpoint, writer))


def _recipes() -> dict[str, Recipe]:
    recipes: dict[str, Recipe] = {}

    def quantized(source: str, form: str, *options: str, host: str = "llama.cpp") -> Recipe:
        ingredients = (recipes[source], form, options, CATALOG[host])
        return Recipe(partial(_quantize, host, source, form, options), ingredients)

    for family, converter, published in (
        ("smollm2", smollm2, smollm2.SMALLEST),
        ("smollm2-360m", smollm2, smollm2.MIDDLE),
        ("gpt2-124m", gpt2, gpt2.SMALLEST),
        ("minilm", minilm, minilm.SIX_LAYERS),
    ):
        recipes[f"{family}-f16"] = _converted(converter, published)
        for form in FORMATS:
            recipes.setdefault(f"{family}-{form}", quantized(f"{family}-f16", form))
    recipes["smollm2-iq4_nl"] = quantized("smollm2-f16", "iq4_nl")
    recipes["whisper-tiny-f16"] = replace(_converted(whisper, whisper.TINY), suffix=".bin")
    for family, design in (ARCHITECTURES | SMALL | MICRO).items():
        source = f"{family}-f32"
        recipes[source] = _seeded(seeded.write_f32, design)
        if family in SMALL:
            recipes[f"{family}-lora"] = _seeded(seeded.write_lora, design)
        for form in (*FORMATS, "mxfp4_moe") if design.experts else FORMATS:
            recipes[f"{family}-{form}"] = quantized(source, form, host=design.host)
        if design.experts and design.host == "llama.cpp":
            for form in ("f32", "f16", "bf16"):
                recipes[f"{family}-q4_k_m-{form}-experts"] = quantized(
                    source, "q4_k_m", "--tensor-type", f"_exps={form}"
                )
    for family, design in LARGE.items():
        recipes[f"{family}-q4_k_m"] = _seeded(seeded.write_q4_k_m, design, blocks)
        recipes[f"{family}-q4_0"] = _seeded(seeded.write_q4_0, design, blocks)
    for name, design, forms in (
        ("gptoss-1900m-mxfp4", GPT_OSS_1900M, ("q8_0", "mxfp4")),
        *((f"llama-260m-{form}", LLAMA_260M, (form, form)) for form in sampled.FORMATS),
    ):
        recipes[name] = Recipe(
            partial(sampled.write, *forms, design), (forms, design, sampled, seeded, vocabulary, writer)
        )
    for family, projector in (projectors.PROJECTORS | {"siglip-base": projectors.SIGLIP_BASE}).items():
        recipes[f"{family}-mmproj-f16"] = Recipe(
            partial(projectors.write_f16, projector), (projector, projectors, writer)
        )
    return recipes


_RECIPES = _recipes()
NAMES = tuple(_RECIPES)
