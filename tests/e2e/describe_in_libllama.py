"""Prints what ggml is told of the plug-in's device, as JSON."""

import ctypes
import json
import sys
from ctypes import c_char_p, c_int32, c_size_t, c_void_p

from libllama import TAIL, open_library


class Properties(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("description", c_char_p),
        ("free", c_size_t),
        ("total", c_size_t),
        ("kind", c_int32),
        ("pci_id", c_char_p),
        TAIL,
    )


def main(library, newer, plugin, device):
    api = open_library(library, newer, plugin)
    found = Properties()
    api.ggml_backend_dev_get_props(
        c_void_p(api.ggml_backend_dev_by_name(device.encode())), ctypes.byref(found)
    )
    print(
        json.dumps(
            {"kind": ["CPU", "GPU", "IGPU"][found.kind], "pci_id": found.pci_id.decode(), "free": found.free}
        )
    )


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
