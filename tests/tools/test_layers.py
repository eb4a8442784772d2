import pytest

from tools.layers import violations


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("graph/a.cpp", '"host/abi.h"', True),
        ("kernels/vector/a.h", '"base/error.h"', True),
        ("store/a.cpp", "<sys/stat.h>", True),
        ("lower/a.h", "<openvino/op/add.hpp>", True),
        ("host/a.cpp", '"graph/graph.h"', False),
        ("kernels/a.cpp", "<openvino/core/parallel.hpp>", False),
        ("cli/a.cpp", "<runtime/device.h>", False),
        ("store/a.cpp", '"store/../graph/graph.h"', False),
        ("host/a.cpp", "<ggml.h>", False),
        ("misc/a.cpp", "<vector>", False),
    ],
)
def test_an_include_must_be_in_its_folders_row(tmp_path, file, header, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {header}\n")
    assert len(list(violations(tmp_path))) == (0 if allowed else 1)
