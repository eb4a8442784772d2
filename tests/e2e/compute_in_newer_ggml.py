"""Saves the results of ops that the stock ggml lacks, or takes otherwise: LIBRARIES OUTPUT [PLUGIN]."""

import ctypes
import itertools
import sys
from collections.abc import Callable
from ctypes import c_bool, c_float, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

TOKENS = (5, 9, 1)
TYPES = {np.float32: 0, np.float16: 1, np.int32: 26, np.uint8: 43}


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

    def set(self, name: str, *arguments: object) -> c_void_p:
        """Calls a function that changes a node, and so takes no context."""
        return call(self._ggml, name, *arguments)

    def input(self, *sizes: int, dtype: type = np.float32, low: float = -1, high: float = 1) -> c_void_p:
        return self.given(self._random.uniform(low, high, sizes[::-1]), dtype)

    def given(self, values: np.ndarray, dtype: type) -> c_void_p:
        """Its axes are in NumPy's order."""
        sizes = values.shape[::-1]
        tensor = self.new_tensor(TYPES[dtype], len(sizes), (c_int64 * len(sizes))(*sizes))
        self._inputs.append((tensor, values.astype(dtype)))
        return tensor

    def ids(self, *sizes: int, low: int, high: int) -> c_void_p:
        return self.given(self._random.integers(low, high, sizes[::-1]), np.int32)

    def mask(self, *sizes: int, dtype: type = np.float32) -> c_void_p:
        values = self._random.uniform(-1, 1, sizes[::-1])
        return self.given(np.where(values > 0.4, -np.inf, values), dtype)

    def f8(self, *sizes: int) -> c_void_p:
        """Either sign, and magnitudes below 2."""
        return self.given(self._random.integers(0, 256, sizes[::-1]) & 0xBF, np.uint8)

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
    return g.ssm_scan(states, x, dt, a, b, c, g.ids(2, low=0, high=3), c_int64(3))


def indexer(g: Graph, n: int) -> c_void_p:
    keys, mask = g.input(16, 1, n + 7, 2, dtype=np.float16), g.input(n + 7, n, dtype=np.float16)
    return g.lightning_indexer(g.input(16, 3, n, 2), keys, g.input(3, n, 1, 2), mask)


def hc_post(g: Graph, n: int, matrix: c_void_p | None) -> c_void_p:
    return g.dsv4_hc_post(g.input(13, n), g.input(13, 4, n), g.input(4, n), matrix)


def experts(g: Graph, n: int, ids: c_void_p) -> c_void_p:
    return g.mul_mat_id(g.input(32, 7, 4), g.input(32, 1, n), ids)


def some_skipped(g: Graph, n: int) -> c_void_p:
    """A row of ids names no expert twice."""
    return g.given(np.array([np.roll([-1, 0, 3, -1, 2, 1], -token)[:3] for token in range(n)]), np.int32)


def yarn(g: Graph, n: int, mode: int, truncate: bool) -> c_void_p:
    scaling = map(c_float, (150000, 1 / 32, 1, 1, 32, 1))
    turned = g.rope_ext(g.input(64, 2, n), g.ids(n, low=0, high=40), None, 64, mode, 4096, *scaling)
    return g.set("rope_set_truncate", turned, truncate)


def listed_attention(g: Graph, n: int, cells: int, scattered: bool, cache: str = "input") -> c_void_p:
    """Two sequences share a cache. The first has fewer cells than the list has room for."""
    order = np.random.default_rng(n).permutation(2 * cells) if scattered else np.arange(2 * cells)
    rows = order.reshape(2, cells)
    rows[0, -3:] = -1
    mask = np.where(rows[:, None, None, :] < 0, -np.inf, np.zeros((2, 1, n, cells)))
    k, v = (g.permute(getattr(g, cache)(32, 2, 2 * cells), 0, 2, 1, 3) for _ in "kv")
    lists = g.given(rows, np.int32)
    return g.flash_attn_ext_rows(
        g.input(32, n, 4, 2), k, v, g.given(mask, np.float16), lists, c_float(0.3), c_float(0), c_float(0)
    )


def top_k_mask(g: Graph, n: int, scores: bool, blocks: bool, extra: bool) -> c_void_p:
    """Some picks and cells are out of range, on either side."""
    cells = 3 * n + 20
    picks = n + 6 if blocks else cells
    masked = g.top_k_mask(
        g.mask(cells, n, dtype=np.float16 if extra else np.float32),
        g.ids(5, n, 1, 2, low=-2, high=picks + 2),
        g.mask(picks, n, 1, 2) if scores else None,
        g.ids(3, picks, low=-2, high=cells + 2) if blocks else None,
        g.ids(2, n, 1, 2, low=-2, high=cells + 2) if extra else None,
    )
    return g.cast(masked, TYPES[np.float32])


def stored_in_f8(g: Graph, n: int) -> c_void_p:
    """What is written to a cache is read back rounded, in the same graph."""
    rows = g.mul(g.input(32, n), g.given(np.geomspace(1e-3, 1e3, 32), np.float32))
    ids = g.given(np.arange(n)[::-1], np.int32)
    return g.get_rows(g.set_rows(g.f8(32, n + 2), rows, ids), g.given(np.arange(n + 2), np.int32))


CASES: dict[str, Callable[[Graph, int], c_void_p]] = {
    "ADD_ID with skipped slots": lambda g, n: g.add_id(g.input(13, 3, n), g.input(13, 4), some_skipped(g, n)),
    "COL2IM_1D": lambda g, n: g.col2im_1d(g.input(7 * 3, n), 3, 3, 2),
    "COL2IM_1D with gaps": lambda g, n: g.col2im_1d(g.input(2 * 3, n), 4, 3, 0),
    "DSV4_HC_COMB": lambda g, n: g.dsv4_hc_comb(g.input(24, n), g.input(3), g.input(24), c_float(1e-2), 3),
    "DSV4_HC_POST": lambda g, n: hc_post(g, n, g.input(4, 4, n)),
    "DSV4_HC_POST unmixed": lambda g, n: hc_post(g, n, None),
    "DSV4_HC_PRE": lambda g, n: g.dsv4_hc_pre(g.input(13, 4, n), g.input(4, n)),
    "DSV4_HC_PRE gated": lambda g, n: g.dsv4_hc_pre_gated(g.input(13, 4, n), g.input(13, 4, n), c_float(0.3)),
    "FLASH_ATTN_EXT on f8": lambda g, n: listed_attention(g, n, 20, scattered=True, cache="f8"),
    "FLASH_ATTN_EXT over adjacent rows": lambda g, n: listed_attention(g, n, 300, scattered=False),
    "FLASH_ATTN_EXT over scattered rows": lambda g, n: listed_attention(g, n, 300, scattered=True),
    "GATED_DELTA_NET with snapshots": delta_net,
    "LIGHTNING_INDEXER": indexer,
    "MUL_MAT on f8": lambda g, n: g.mul_mat(g.f8(72, 11), g.input(72, n)),
    "MUL_MAT_ID with all slots skipped": lambda g, n: experts(g, n, g.ids(2, n, low=-1, high=0)),
    "MUL_MAT_ID with skipped slots": lambda g, n: experts(g, n, some_skipped(g, n)),
    "ROPE with exact bounds": lambda g, n: yarn(g, n, 2, truncate=False),
    "ROPE with rounded bounds": lambda g, n: yarn(g, n, 0, truncate=True),
    "SET_ROWS to f8": stored_in_f8,
    "SSM_SCAN with snapshots": ssm_scan,
    "SWIGLU_CLAMP": lambda g, n: g.swiglu_clamp(g.input(13, n), g.input(13, n), c_float(0.5)),
    **{
        f"TOP_K_MASK {given}": lambda g, n, given=given: top_k_mask(g, n, *given)
        for given in itertools.product((False, True), repeat=3)
    },
}


def main(libraries: str, output: str, plugin: str | None = None) -> None:
    ggml = ctypes.CDLL(str(Path(libraries) / "libllama.so"))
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
