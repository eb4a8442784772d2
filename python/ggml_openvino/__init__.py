"""The OpenVINO plug-in for llama-cpp-python: call `load()`, then `Llama(..., n_gpu_layers=-1)`."""

import ctypes
import importlib
import importlib.util
import json
import os
import subprocess
from pathlib import Path

__all__ = ["load", "path"]


def path() -> Path:
    """The plug-in's library."""
    return Path(__file__).with_name("libggml-openvino.so")


def load() -> None:
    """Adds the device OPENVINO0 to llama-cpp-python's. Calling it again does nothing more."""
    # Through this handle we reach the ggml that llama uses, whatever its version and its file's name.
    llama: ctypes.CDLL = importlib.import_module("llama_cpp.llama_cpp")._lib
    if folder := _distant_openvino():
        ctypes.CDLL(str(next(folder.glob("libopenvino.so.*"))))
    if not hasattr(llama, "ggml_backend_load"):
        raise RuntimeError("llama-cpp-python exports no ggml; build it with -DBUILD_SHARED_LIBS=ON")
    load_backend = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)(("ggml_backend_load", llama))
    if not load_backend(os.fsencode(path())):
        raise RuntimeError(_diagnosis(llama._name))


def _diagnosis(host: str) -> str:
    """Why the plug-in does not load in that library, with the remedy."""
    words: list[str | Path] = [_command(), "doctor", "--json", host]
    report = subprocess.run(words, env=_environment(), capture_output=True, check=False)
    problems: list[str] = json.loads(report.stdout)["problems"]
    return problems[0] if problems else f"cannot load {path()}; standard error says why"


def _command() -> Path:
    return path().with_name("ggml-openvino")


def _environment() -> dict[str, str]:
    """This process's, with the way to OpenVINO."""
    if folder := _distant_openvino():
        return {
            **os.environ,
            "LD_LIBRARY_PATH": f"{os.environ.get('LD_LIBRARY_PATH', '')}:{folder}".lstrip(":"),
        }
    return dict(os.environ)


def _distant_openvino() -> Path | None:
    """OpenVINO's libraries, if they are not in the next folder, where the plug-in looks by itself."""
    spec = importlib.util.find_spec("openvino")
    if spec is None or spec.origin is None or (path().resolve().parents[1] / "openvino/libs").is_dir():
        return None
    folder = Path(spec.origin).with_name("libs")
    return folder if folder.is_dir() else None
