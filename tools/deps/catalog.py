"""Every dependency and its version. `constraints.txt` pins the packages of the virtual environment."""

import os
from datetime import date
from pathlib import Path

from tools.deps.installers import (
    CondaPrefix,
    Installer,
    PipFolder,
    PipPrefix,
    Venv,
    VenvPackages,
    WindowsPython,
)
from tools.paths import DEPS, ROOT
from tools.stamps import once

LIBRARIES = (
    "cli11 ==2.7.2",
    "cpu_features ==0.9.0",
    "fmt ==12.2.0",
    "nlohmann_json ==3.12.0",
    "xxhash ==0.8.3",
)
BOOST = "libboost-headers ==1.91.0"

_OPENVINO = "openvino==2026.5.1"
_LLAMA_CPP_PYTHON = "llama-cpp-python==0.3.38"
_LIBRARIES_ONLY = (
    "-DLLAVA_BUILD=OFF",
    f"-DCMAKE_PROJECT_llama.cpp_INCLUDE={Path(__file__).with_name('libraries_only.cmake')}",
)
_AVX2_ONLY = (
    "-DGGML_NATIVE=OFF",
    *(f"-DGGML_{extension}=ON" for extension in ("SSE42", "AVX", "AVX2", "BMI2", "FMA", "F16C")),
)
_OPENVINO_CMAKE = DEPS / "openvino/openvino/cmake"

CATALOG: dict[str, Installer] = {
    "venv": Venv(),
    "cmake": VenvPackages(("cmake", "ninja")),
    "rattler": VenvPackages(("py-rattler",)),
    "gguf": VenvPackages(("gguf", "huggingface_hub", "numpy")),
    "pytest": VenvPackages(("pytest",)),
    "linters": VenvPackages(("clang-format", "clang-tidy", "mypy", "ruff")),
    "openvino": PipFolder(_OPENVINO),
    # Of OpenVINO's packages, only the one for Windows has Intel's compiler for NPUs.
    "npu-compiler": WindowsPython("3.12", (_OPENVINO, "numpy==1.26.4", "packaging==26.4")),
    # GenAI, a peer in the benchmark, has no release for the OpenVINO above.
    "openvino-for-genai": PipFolder("openvino==2026.4.1"),
    "openvino-tokenizers": PipFolder("openvino-tokenizers==2026.4.1.0", needs=("openvino-for-genai",)),
    "openvino-genai": PipFolder("openvino-genai==2026.4.1.0", needs=("openvino-tokenizers", "gguf")),
    "libraries": CondaPrefix(LIBRARIES, alone=True),
    "boost": CondaPrefix((BOOST,), alone=True),
    "simde": CondaPrefix(("simde ==0.8.2",), alone=True),
    "googletest": CondaPrefix(("gtest ==1.17.0", "gmock ==1.17.0", "libstdcxx ==16.2.0")),
    "google-benchmark": CondaPrefix(("benchmark ==1.9.4",), alone=True),
    "llama.cpp": CondaPrefix(("llama.cpp ==9222 cpu_mkl*", "mkl ==2026.1.0", "libstdcxx ==16.2.0")),
    # For the wheel: a C++20 compiler on the glibc of OpenVINO's, and the libstdc++ that goes with that.
    "manylinux-compiler": CondaPrefix(("gxx_impl_linux-64 ==12.4.0", "sysroot_linux-64 ==2.28")),
    "manylinux-libstdcxx": CondaPrefix(("libstdcxx-ng ==7.5.0",), alone=True),
    "auditwheel": PipFolder("auditwheel==6.8.2"),
    "packaging": PipFolder("packaging==26.4"),
    "patchelf": PipFolder("patchelf==0.19.3.0"),
    "pyelftools": PipFolder("pyelftools==0.33"),
    "llama.cpp-8224": CondaPrefix(("llama.cpp ==8224 cpu_mkl*", "libstdcxx ==16.2.0")),
    "whisper.cpp": CondaPrefix(("whisper.cpp ==1.8.3",)),
    "ollama-0.24": CondaPrefix(("ollama ==0.24.0 cpu*",)),
    "opencl": CondaPrefix(("clhpp ==2.0.16", "opencl-headers ==2025.06.13", "ocl-icd ==2.3.4")),
    "intel-opencl-cpu": PipPrefix(("intel-opencl-rt==2026.2.1", "intel-cmplr-lib-rt==2026.2.1")),
    "llama-cpp-python": PipFolder(_LLAMA_CPP_PYTHON, cmake_args=_LIBRARIES_ONLY),
    # The day is part of its recipe.
    "llama-cpp-python-newest": PipFolder(
        "llama-cpp-python", cmake_args=(*_LIBRARIES_ONLY, f"-DINSTALLED_ON={date.today()}")
    ),
    "llama-cpp-python-avx2": PipFolder(_LLAMA_CPP_PYTHON, cmake_args=(*_LIBRARIES_ONLY, *_AVX2_ONLY)),
    "llama-cpp-python-imports": VenvPackages(("diskcache", "jinja2"), needs=("gguf",)),
    "pywhispercpp": PipFolder("pywhispercpp==1.5.1", needs=("gguf",)),
    "platformdirs": PipFolder("platformdirs==4.16.0"),
    "xllamacpp": PipFolder("xllamacpp==2026.10.11549"),
    "in-tree": PipFolder(
        _LLAMA_CPP_PYTHON,
        cmake_args=(
            *_LIBRARIES_ONLY,
            "-DGGML_OPENVINO=ON",
            "-DGGML_RPC=ON",
            f"-DOpenVINO_DIR={_OPENVINO_CMAKE}",
            f"-DTBB_DIR={_OPENVINO_CMAKE}",
            f"-DOpenCL_ROOT={DEPS / 'opencl'}",
        ),
        needs=("openvino", "opencl"),
    ),
}


def require(name: str) -> Path:
    """Installs a dependency unless it is there, and returns its folder."""
    # `make test-newest` sets this.
    if name == "llama-cpp-python" and os.environ.get("TEST_NEWEST_HOST"):
        name = "llama-cpp-python-newest"
    installer = CATALOG[name]
    for need in installer.needs:
        require(need)
    folder = installer.folder(name)
    # Installed files hold their own path, so a moved work tree installs again.
    recipe = f"{folder} {installer.recipe()}"
    # Work trees that share the folder differ in where their sources are, which changes nothing installed.
    recipe = recipe.replace(str(ROOT / "tools"), str(DEPS.parent / "tools"))
    title = f"Installing {name} into {folder}"
    once(DEPS / "stamps" / name, folder, recipe, title, lambda: installer.install(folder))
    return folder
