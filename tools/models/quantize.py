"""Stands in for llama-quantize where a host comes as libraries alone.

The arguments are libllama's path, the source, the destination and the number of a file type.
"""

import ctypes
import sys


class _Parameters(ctypes.Structure):
    # The library fills in the rest, which is shorter than this tail.
    _fields_ = (("threads", ctypes.c_int32), ("file_type", ctypes.c_int32), ("tail", ctypes.c_void_p * 32))


def main(library: str, source: str, destination: str, file_type: str) -> int:
    api = ctypes.CDLL(library)
    api.llama_backend_init()
    api.llama_model_quantize_default_params.restype = _Parameters
    parameters = api.llama_model_quantize_default_params()
    parameters.file_type = int(file_type)
    return int(api.llama_model_quantize(source.encode(), destination.encode(), ctypes.byref(parameters)))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
