"""Intel's compiler for NPUs, run with no NPU."""

from tools.npu.compiler import AS_FOR_NPU, PLATFORMS, Compiled, compile_models

__all__ = ["AS_FOR_NPU", "PLATFORMS", "Compiled", "compile_models"]
