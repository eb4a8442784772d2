"""The OpenVINO plug-in for llama-cpp-python: call `load()`, then `Llama(..., n_gpu_layers=-1)`."""

import ctypes
import importlib
import importlib.util
import os
from pathlib import Path

__all__ = ["load", "path"]


def path() -> Path:
    """The plug-in's library."""
    return Path(__file__).with_name("libggml-openvino.so")


def load() -> None:
    """Adds the device OPENVINO0 to llama-cpp-python's. Calling it again does nothing more."""
    importlib.import_module("llama_cpp")
    if folder := _distant_openvino():
        ctypes.CDLL(str(next(folder.glob("libopenvino.so.*"))))
    # By this name it is the ggml that llama uses. The package's libggml.so is a copy with its own devices.
    try:
        ggml = ctypes.CDLL("libggml.so.0", os.RTLD_NOLOAD)
    except OSError:
        raise RuntimeError(
            "llama-cpp-python has no libggml.so.0; build it with -DBUILD_SHARED_LIBS=ON"
        ) from None
    ggml.ggml_backend_load.restype = ctypes.c_void_p
    if not ggml.ggml_backend_load(os.fsencode(path())):
        raise RuntimeError(f"cannot load {path()}; the log says why, and so does `ggml-openvino doctor`")


def _distant_openvino() -> Path | None:
    """OpenVINO's libraries, if they are not in the next folder, where the plug-in looks by itself."""
    spec = importlib.util.find_spec("openvino")
    if spec is None or spec.origin is None or (path().resolve().parents[1] / "openvino/libs").is_dir():
        return None
    folder = Path(spec.origin).with_name("libs")
    return folder if folder.is_dir() else None
