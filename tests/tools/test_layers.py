import pytest

from tools.layers import violations


def faults(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return list(violations(folder))


@pytest.mark.parametrize(
    ("file", "line", "allowed"),
    [
        ("graph/a.cpp", '#include "host/abi.h"', True),
        ("kernels/simd/a.h", '#include "base/error.h"', True),
        ("lower/a.h", "#include <openvino/op/add.hpp>", True),
        ("os/a.cpp", "#include <sys/stat.h>", True),
        ("backend/targets.cpp", '#include "targets/cpu/target.h"', True),
        ("targets/cpu/a.cpp", '#include "targets/cpu/arena.h"', True),
        ("runtime/a.cpp", "get(ov::device::full_name);", True),
        ("store/a.cpp", "#include <sys/stat.h>", False),
        ("cli/a.cpp", "#include <unistd.h>", False),
        ("store/a.cpp", '#include "os/posix.h"', False),
        ("host/a.cpp", '#include "graph/graph.h"', False),
        ("lower/a.cpp", '#include "kernels/view.h"', False),
        ("runtime/a.cpp", '#include "targets/cpu/target.h"', False),
        ("backend/device.cpp", '#include "targets/cpu/target.h"', False),
        ("backend/targets.cpp", '#include "targets/cpu/arena.h"', False),
        ("targets/device/a.cpp", '#include "targets/cpu/arena.h"', False),
        ("kernels/a.cpp", "#include <openvino/core/parallel.hpp>", False),
        ("cli/a.cpp", "#include <runtime/device.h>", False),
        ("store/a.cpp", '#include "store/../graph/graph.h"', False),
        ("os/a.cpp", "#include <ggml.h>", False),
        ("misc/a.cpp", "#include <vector>", False),
        ("runtime/a.cpp", "if (kind == TargetKind::cpu) {", False),
        ("lower/a.cpp", "dynamic_cast<Other&>(builder);", False),
    ],
)
def test_a_line_must_suit_its_folder(tmp_path, file, line, allowed):
    assert len(faults(tmp_path, {file: f"// Its job.\n{line}\n"})) == (0 if allowed else 1)


def test_a_file_opens_with_its_job(tmp_path):
    [fault] = faults(tmp_path, {"base/a.h": "#pragma once\n\n// Its job.\n", "base/b.h": "#pragma once\n"})
    assert fault.startswith("src/base/b.h: it must open with a comment")


def test_a_name_means_one_type(tmp_path):
    text = "// Its job.\nclass Other;\nstruct Buffer {\n    struct Kind {};\n};\n"
    [fault] = faults(tmp_path, {"base/a.h": text, "host/b.h": text})
    assert "the name Buffer" in fault
