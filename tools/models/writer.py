"""What every GGUF file that we write has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gguf import GGUFValueType, GGUFWriter

Metadata = Mapping[str, int | float | str | list[int] | list[bool] | list[float]]

# Keys that lack an architecture in the file too.
_GENERAL = ("tokenizer.", "xielu.")


@contextmanager
def write_gguf(path: Path, architecture: str, metadata: Metadata) -> Iterator[GGUFWriter]:
    """Yields a writer to add tensors to. The keys of `metadata` lack the architecture's prefix."""
    writer = GGUFWriter(path, architecture)
    for key, value in metadata.items():
        # llama.cpp wants sizes unsigned, where the library would guess signed.
        kind = GGUFValueType.UINT32 if type(value) is int else GGUFValueType.get_type(value)
        writer.add_key_value(key if key.startswith(_GENERAL) else f"{architecture}.{key}", value, kind)
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
