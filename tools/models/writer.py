"""What every GGUF file that we write has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gguf import GGUFValueType, GGUFWriter

Metadata = Mapping[str, int | float | str | list[int] | list[bool] | list[float]]

# Keys that lack an architecture in the file too.
_GENERAL = ("tokenizer.", "xielu.")
# The constants of n-gram hashes, which llama.cpp reads only as 64-bit integers.
_WIDE = ("ple.layer_multipliers", "ple.head_offsets", "ple.head_vocab_sizes")
# llama.cpp wants other integers unsigned, where the library would guess signed.
_SIGNED = ("attention.indexer.candidate_source_layer",)


@contextmanager
def write_gguf(path: Path, architecture: str, metadata: Metadata) -> Iterator[GGUFWriter]:
    """Yields a writer to add tensors to. The keys of `metadata` lack the architecture's prefix."""
    writer = GGUFWriter(path, architecture)
    for key, value in metadata.items():
        unsigned = type(value) is int and key not in _SIGNED
        kind = GGUFValueType.UINT32 if unsigned else GGUFValueType.get_type(value)
        name = key if key.startswith(_GENERAL) else f"{architecture}.{key}"
        writer.add_key_value(name, value, kind, GGUFValueType.UINT64 if key in _WIDE else None)
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
