"""Programs that look inside a graph while it runs."""

import gguf
import numpy as np
import pytest

from tests.e2e.harness import TEXT


def importance(host, model):
    path = host.folder / "imatrix.gguf"
    host.run(
        "llama-imatrix",
        model,
        "-f",
        TEXT,
        "-c",
        64,
        "-b",
        64,
        "--chunks",
        1,
        "-ctk",
        "f32",
        "-ctv",
        "f32",
        "-o",
        path,
    )
    return {tensor.name: tensor.data for tensor in gguf.GGUFReader(path).tensors}


@pytest.mark.parametrize("model", ["llama-f32", "qwen3moe-f32"])
def test_imatrix_sees_what_goes_into_each_product(openvino, ggml, model):
    expected, actual = importance(ggml, model), importance(openvino, model)
    assert actual.keys() == expected.keys()
    assert any("ffn_down" in name for name in expected)
    for name, values in expected.items():
        np.testing.assert_allclose(actual[name], values, rtol=1e-2, atol=1e-6, err_msg=name)
