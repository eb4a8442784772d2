"""What every GGUF file that we write has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gguf import GGUFValueType, GGUFWriter

Metadata = Mapping[str, int | float | list[int]]


@contextmanager
def write_gguf(path: Path, architecture: str, metadata: Metadata) -> Iterator[GGUFWriter]:
    """Yields a writer to add tensors to. The keys of `metadata` lack the architecture's prefix."""
    writer = GGUFWriter(path, architecture)
    for key, value in metadata.items():
        # llama.cpp wants sizes unsigned, where the library would guess signed.
        kind = GGUFValueType.UINT32 if isinstance(value, int) else GGUFValueType.get_type(value)
        writer.add_key_value(f"{architecture}.{key}", value, kind)
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
