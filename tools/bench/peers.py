"""Who is measured, and how a process is set up for each."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tools import deps, llama
from tools.bench.job import FlashAttention
from tools.paths import PLUGIN

# OpenVINO's CPU plugin honours it, and so do the plug-in's kernels.
_INSTRUCTION_LIMIT = "ONEDNN_MAX_CPU_ISA"


@dataclass(frozen=True)
class Mode:
    name: str
    flash_attention: FlashAttention = "auto"
    settings: dict[str, str] = field(default_factory=dict)
    # Its KV cache is out of llama.cpp's reach: it has one sequence, and must compute its depth.
    stateful: bool = False
    unified: bool = False
    # A llama-bench and its flags, which take the place of a worker.
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Peer:
    name: str
    # The dependencies that it imports, and the folders in which its libraries find theirs.
    packages: tuple[str, ...]
    libraries: tuple[tuple[str, str], ...] = ()
    worker: str = "llama_worker"
    # Each of these is measured, and a row shows the best.
    modes: tuple[Mode, ...] = (Mode("default"),)
    device: str | None = None
    plugin: Path | None = None
    # The settings under which it has no model cache; None if it never has one.
    uncached: dict[str, str] | None = None
    # It gets fewer repeats and shorter generations.
    slow: bool = False

    @property
    def is_llama_bench(self) -> bool:
        return bool(self.modes[0].command)

    def environment(self, mode: Mode, cache: str | None, *, avx2: bool) -> dict[str, str]:
        packages = (_AVX2_HOST if avx2 and name == _HOST else name for name in self.packages)
        environment = llama.clean_environment() | llama.plugin_variables(mode.settings)
        environment["PYTHONPATH"] = ":".join(str(deps.require(name)) for name in packages)
        environment.pop(_INSTRUCTION_LIMIT, None)
        if avx2:
            environment[_INSTRUCTION_LIMIT] = "AVX2"
        if self.libraries:
            folders = (str(deps.require(name) / folder) for name, folder in self.libraries)
            environment["LD_LIBRARY_PATH"] = ":".join(folders)
        if self.device and self.uncached is not None:
            environment |= llama.plugin_variables(
                {"COMPILED_MODEL_CACHE_DIR": cache} if cache else self.uncached
            )
        return environment


_HOST = "llama-cpp-python"
_AVX2_HOST = "llama-cpp-python-avx2"

OURS = Peer(
    "plug-in", (_HOST,), device=llama.DEVICE, plugin=PLUGIN, uncached={"COMPILED_MODEL_CACHE_DIR": "off"}
)
BASELINE = Peer(
    "ggml", (_HOST,), modes=(Mode("flash attention", "enabled"), Mode("no flash attention", "disabled"))
)
PORTABLE = replace(
    OURS, name="portable", modes=(Mode("default", settings={"TARGET": "portable"}),), slow=True
)
IN_TREE = Peer(
    "in-tree",
    ("in-tree",),
    libraries=(("in-tree", "lib"), ("openvino", "openvino/libs"), ("opencl", "lib")),
    # It fails without flash attention, and on several sequences unless they share their KV cache.
    modes=(
        Mode("stateless", "enabled", unified=True),
        Mode("stateful", "enabled", {"STATEFUL_EXECUTION": "1"}, stateful=True),
    ),
    device=llama.DEVICE,
    uncached={},
    slow=True,
)
_GENAI = Peer(
    "GenAI",
    ("openvino-genai", "openvino-tokenizers", "openvino-for-genai"),
    worker="genai_worker",
    uncached={},
    slow=True,
)


def llama_benches(specifications: Sequence[tuple[str, Sequence[str]]]) -> list[Peer]:
    """From names and commands. Those of one name are the modes of one peer."""
    modes: dict[str, list[Mode]] = {}
    for name, command in specifications:
        modes.setdefault(name, []).append(Mode(shlex.join(command), command=tuple(command)))
    return [Peer(name, (), modes=tuple(its)) for name, its in modes.items()]


PEERS = {peer.name: peer for peer in (OURS, BASELINE, PORTABLE, IN_TREE, _GENAI)}
