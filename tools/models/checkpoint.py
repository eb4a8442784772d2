"""A model's files on Hugging Face, at a fixed revision."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.errors import ToolError
from tools.paths import DEPS


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    def json(self, name: str) -> dict[str, Any]:
        return dict(json.loads(self._download(name).read_bytes()))

    def tensors(self) -> Iterator[tuple[str, NDArray[np.float32]]]:
        """Reads safetensors: a u64 size, a JSON header of that size, the data. Skips integers."""
        content = self._download("model.safetensors").read_bytes()
        start = 8 + int.from_bytes(content[:8], "little")
        header = json.loads(content[8:start])
        header.pop("__metadata__", None)
        for name, entry in header.items():
            begin, end = entry["data_offsets"]
            data = np.frombuffer(content, np.uint8, count=end - begin, offset=start + begin)
            if entry["dtype"] == "F32":
                yield name, data.view(np.float32).reshape(entry["shape"])
            elif entry["dtype"] == "BF16":
                # NumPy has no BF16, which is the upper half of an F32.
                words = data.view(np.uint16).astype(np.uint32) << 16
                yield name, words.view(np.float32).reshape(entry["shape"])

    def _download(self, name: str) -> Path:
        # Slow to import, and needed once per work tree.
        from huggingface_hub import hf_hub_download  # noqa: PLC0415

        try:
            cache = DEPS / "huggingface"
            return Path(hf_hub_download(self.repository, name, revision=self.revision, cache_dir=cache))
        except OSError as error:
            raise ToolError(f"cannot download {name} of {self.repository}: {error}") from error
