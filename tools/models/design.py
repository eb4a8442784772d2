"""What a row of `designs.py` says about a seeded model: its metadata and its tensors' shapes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tools.models.writer import Metadata

# Tensor names to shapes, in NumPy's order: the last axis is the one that a product sums over.
Shapes = dict[str, tuple[int, ...]]
# Gives some of the tensors of a design.
Part = Callable[["Design"], Shapes]


class Layer:
    """A kind of layer: its parts, and the sizes in which it differs from its design."""

    def __init__(self, *parts: Part, **sizes: int) -> None:
        self.parts = parts
        self.sizes: dict[str, Any] = sizes


@dataclass(frozen=True)
class Design:
    title: str
    architecture: str
    # What the model tests that a plain Llama does not. The manual shows it.
    traits: str
    # The tensors outside the layers.
    ends: tuple[Part, ...]
    # The layers go through these in turn.
    kinds: tuple[Layer, ...]
    extra: Metadata = field(default_factory=dict)
    # Factors for the values of tensors whose names end so, where the architecture scales them its own way.
    gains: Mapping[str, float] = field(default_factory=dict)
    role: Literal["decoder", "encoder", "encoder-decoder"] = "decoder"
    layers: int = 4
    width: int = 256
    hidden: int = 512
    heads: int = 4
    kv_heads: int = 2
    head: int = 64
    vocabulary: int = 512
    context: int = 32768
    # The oldest host that runs it, by its name in `tools.deps`.
    host: Literal["llama.cpp", "llama-cpp-python"] = "llama.cpp"

    @property
    def experts(self) -> bool:
        return "expert_count" in self.extra

    def size(self, key: str) -> int:
        value = self.extra[key]
        assert isinstance(value, int)
        return value

    def metadata(self) -> Metadata:
        return {
            "block_count": self.layers,
            "context_length": self.context,
            "embedding_length": self.width,
            "feed_forward_length": self._by_layer("hidden"),
            "attention.head_count": self._by_layer("heads"),
            "attention.head_count_kv": self._by_layer("kv_heads"),
            "attention.key_length": self.head,
            "attention.value_length": self.head,
            "attention.layer_norm_rms_epsilon": 1e-6,
            "rope.freq_base": 100000.0,
            **self.extra,
        }

    def shapes(self) -> Shapes:
        """A layer's tensor `x` is `blk.N.x`, and `stack/x` is `stack.blk.N.x`."""
        shapes = {name: shape for part in self.ends for name, shape in part(self).items()}
        for index, layer in enumerate(self._layers()):
            for part in layer.parts:
                for name, shape in part(replace(self, **layer.sizes)).items():
                    *stack, tail = name.split("/")
                    shapes[".".join([*stack, "blk", str(index), tail])] = shape
        return shapes

    def _layers(self) -> list[Layer]:
        return [self.kinds[index % len(self.kinds)] for index in range(self.layers)]

    def _by_layer(self, size: str) -> int | list[int]:
        values: list[int] = [layer.sizes.get(size, getattr(self, size)) for layer in self._layers()]
        return values if len(set(values)) > 1 else values[0]
