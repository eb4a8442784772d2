"""Does what llama.cpp's rpc-server does, which no package ships: LIBGGML ENDPOINT."""

import ctypes
import sys
from ctypes import c_size_t, c_void_p

CPU = 0
THREADS = 1


def main(library, endpoint):
    ggml = ctypes.CDLL(library)
    ggml.ggml_backend_load_all()
    ggml.ggml_backend_dev_get.restype = c_void_p
    devices = [c_void_p(ggml.ggml_backend_dev_get(c_size_t(i))) for i in range(ggml.ggml_backend_dev_count())]
    devices = [device for device in devices if ggml.ggml_backend_dev_type(device) != CPU]
    array = (c_void_p * len(devices))(*devices)
    ggml.ggml_backend_rpc_start_server(
        endpoint.encode(), None, c_size_t(THREADS), c_size_t(len(devices)), array
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
