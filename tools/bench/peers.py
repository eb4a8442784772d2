"""Who is measured, and how a process is set up for each."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tools import deps, llama
from tools.paths import PLUGIN


@dataclass(frozen=True)
class Peer:
    name: str
    # The build of llama-cpp-python, and the folders in which its libraries find theirs, by dependency.
    host: str
    libraries: tuple[tuple[str, str], ...] = ()
    # Each of these is measured, and a row shows the best.
    flash_attention: tuple[Literal["auto", "enabled", "disabled"], ...] = ("auto",)
    device: str | None = None
    plugin: Path | None = None
    # The settings under which it has no model cache; None if it never has one.
    uncached: dict[str, str] | None = None

    def environment(self, cache: Path | None) -> dict[str, str]:
        environment = llama.clean_environment() | {"PYTHONPATH": str(deps.require(self.host))}
        if self.libraries:
            folders = (str(deps.require(name) / folder) for name, folder in self.libraries)
            environment["LD_LIBRARY_PATH"] = ":".join(folders)
        if self.uncached is not None:
            environment |= llama.plugin_variables(
                {"COMPILED_MODEL_CACHE_DIR": cache} if cache else self.uncached
            )
        return environment


OURS = Peer(
    "plug-in",
    "llama-cpp-python",
    device=llama.DEVICE,
    plugin=PLUGIN,
    uncached={"COMPILED_MODEL_CACHE_DIR": "off"},
)
BASELINE = Peer("ggml", "llama-cpp-python", flash_attention=("enabled", "disabled"))
_IN_TREE = Peer(
    "in-tree",
    "in-tree",
    libraries=(("in-tree", "lib"), ("openvino", "openvino/libs"), ("opencl", "lib")),
    flash_attention=("enabled",),
    device=llama.DEVICE,
    uncached={},
)

PEERS = {peer.name: peer for peer in (OURS, BASELINE, _IN_TREE)}
