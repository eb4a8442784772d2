"""Saves the results of ops that the stock ggml lacks, or takes otherwise: LIBRARIES OUTPUT [PLUGIN]."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import c_bool, c_float, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

TOKENS = (5, 9, 1)
TYPES = {np.float32: 0, np.float16: 1, np.int32: 26}


class Options(ctypes.Structure):
    _fields_ = (("bytes", c_size_t), ("memory", c_void_p), ("no_alloc", c_bool))


class Graph:
    """One graph with seeded inputs. `graph.add(a, b)` calls `ggml_add` in its context."""

    def __init__(self, ggml: ctypes.CDLL) -> None:
        self._ggml = ggml
        self._random = np.random.default_rng(1)
        self._inputs: list[tuple[c_void_p, np.ndarray]] = []
        self._context = call(ggml, "init", Options(1 << 20, None, True))

    def __getattr__(self, name: str) -> Callable[..., c_void_p]:
        return lambda *arguments: call(self._ggml, name, self._context, *arguments)

    def input(self, *sizes: int, dtype: type = np.float32, low: float = -1, high: float = 1) -> c_void_p:
        tensor = self.new_tensor(TYPES[dtype], len(sizes), (c_int64 * len(sizes))(*sizes))
        self._inputs.append((tensor, self._random.uniform(low, high, sizes).astype(dtype)))
        return tensor

    def compute(self, result: c_void_p, backend: c_void_p) -> np.ndarray:
        ggml = self._ggml
        graph = self.new_graph()
        ggml.ggml_build_forward_expand(graph, result)
        ggml.ggml_backend_alloc_ctx_tensors(self._context, backend)
        for tensor, values in self._inputs:
            ggml.ggml_backend_tensor_set(tensor, values.ctypes, c_size_t(0), c_size_t(values.nbytes))
        assert ggml.ggml_backend_graph_compute(backend, graph) == 0
        values = np.empty(ggml.ggml_nelements(result), np.float32)
        ggml.ggml_backend_tensor_get(result, values.ctypes, c_size_t(0), c_size_t(values.nbytes))
        return values


def call(ggml: ctypes.CDLL, name: str, *arguments: object) -> c_void_p:
    """Calls a function that returns a pointer."""
    function = ggml[f"ggml_{name}"]
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def delta_net(g: Graph, n: int) -> c_void_p:
    q, k, v = (g.input(8, heads, n + 2, 2, low=-0.4, high=0.4) for heads in (2, 2, 4))
    gate, beta = g.input(1, 4, n + 2, 2, high=0), g.input(1, 4, n + 2, 2)
    return g.gated_delta_net(q, k, v, gate, beta, g.input(8, 8, 4, 2), c_int64(3))


def ssm_scan(g: Graph, n: int) -> c_void_p:
    states, x, dt, a = (
        g.input(11, 5, 6, 3),
        g.input(5, 6, n + 2, 2),
        g.input(6, n + 2, 2),
        g.input(1, 6, high=0),
    )
    b, c = g.input(11, 2, n + 2, 2), g.input(11, 2, n + 2, 2)
    return g.ssm_scan(states, x, dt, a, b, c, g.input(2, dtype=np.int32, low=0, high=3), c_int64(3))


def indexer(g: Graph, n: int) -> c_void_p:
    keys, mask = g.input(16, 1, n + 7, 2, dtype=np.float16), g.input(n + 7, n, dtype=np.float16)
    return g.lightning_indexer(g.input(16, 3, n, 2), keys, g.input(3, n, 1, 2), mask)


def hc_post(g: Graph, n: int, matrix: c_void_p | None) -> c_void_p:
    return g.dsv4_hc_post(g.input(13, n), g.input(13, 4, n), g.input(4, n), matrix)


CASES: dict[str, Callable[[Graph, int], c_void_p]] = {
    "COL2IM_1D": lambda g, n: g.col2im_1d(g.input(7 * 3, n), 3, 3, 2),
    "COL2IM_1D with gaps": lambda g, n: g.col2im_1d(g.input(2 * 3, n), 4, 3, 0),
    "DSV4_HC_COMB": lambda g, n: g.dsv4_hc_comb(g.input(24, n), g.input(3), g.input(24), c_float(1e-2), 3),
    "DSV4_HC_POST": lambda g, n: hc_post(g, n, g.input(4, 4, n)),
    "DSV4_HC_POST unmixed": lambda g, n: hc_post(g, n, None),
    "DSV4_HC_PRE": lambda g, n: g.dsv4_hc_pre(g.input(13, 4, n), g.input(4, n)),
    "DSV4_HC_PRE gated": lambda g, n: g.dsv4_hc_pre_gated(g.input(13, 4, n), g.input(13, 4, n), c_float(0.3)),
    "GATED_DELTA_NET with snapshots": delta_net,
    "LIGHTNING_INDEXER": indexer,
    "SSM_SCAN with snapshots": ssm_scan,
    "SWIGLU_CLAMP": lambda g, n: g.swiglu_clamp(g.input(13, n), g.input(13, n), c_float(0.5)),
}


def main(libraries: str, output: str, plugin: str | None = None) -> None:
    ggml = ctypes.CDLL(str(Path(libraries) / "libggml.so.1"))
    if plugin:
        assert call(ggml, "backend_load", plugin.encode())
    backend = call(ggml, "backend_init_by_name", b"OPENVINO0" if plugin else b"CPU", None)
    results = {}
    for name, build in CASES.items():
        for tokens in TOKENS:
            graph = Graph(ggml)
            results[f"{name}, {tokens}"] = graph.compute(build(graph, tokens), backend)
    np.savez(output, **results)
    ggml.ggml_backend_free(backend)


if __name__ == "__main__":
    main(*sys.argv[1:])
