"""The diagnostic settings do what docs/settings.md says. `test_report.py` has the two that log ports."""

import re
from xml.etree import ElementTree

MODEL = "qwen35moe-f32"


def dumps(host):
    return sorted(host.folder.glob("run-*/ggml-openvino-*"))


def test_all_are_off_by_default(openvino):
    run = openvino.complete(MODEL)
    assert [
        line for line in run.messages if not line.startswith(("serving", "model cache", "compiled"))
    ] == []
    assert dumps(openvino) == []


def test_dump_cgraph_writes_the_graph_of_each_program_cold_and_warm(openvino):
    run, _ = (openvino.complete(MODEL, settings={"DUMP_CGRAPH": 1}) for _ in range(2))
    cold, warm = dumps(openvino)
    assert re.fullmatch(r"ggml-openvino-[0-9a-f]{32}\.txt", cold.name)
    assert (warm.name, warm.read_text()) == (cold.name, cold.read_text())
    ops = re.findall(r"^t\d+ = (\w+)", cold.read_text(), re.MULTILINE)
    assert len(ops) == run.counters["nodes_run"] / run.counters["graphs_run"]
    assert {"MUL_MAT_ID", "GATED_DELTA_NET", "SSM_CONV"} <= set(ops)


def test_dump_ir_writes_the_model_of_each_program_cold_and_warm(openvino):
    for _ in range(2):
        openvino.complete(MODEL, settings={"DUMP_IR": 1})
    files = dumps(openvino)
    assert [file.suffix for file in files] == [".bin", ".xml"] * 2
    assert len({file.stem for file in files}) == 1
    assert {"Parameter", "Result"} <= {
        layer.get("type") for layer in ElementTree.parse(files[1]).iter("layer")
    }


def test_profiling_logs_the_time_per_op_type_and_changes_no_answer(openvino):
    plain = openvino.complete(MODEL)
    profiled = openvino.complete(MODEL, settings={"PROFILING": 1})
    rows = re.findall(r"profile: (\S+) +([\d.]+) ms in \d+ calls", profiled.log)
    assert len(dict(rows)) == len(rows) > 1
    assert sum(float(time) for _, time in rows) > 0
    assert openvino.target not in (None, "cpu") or {"multiply", "attend"} <= dict(rows).keys()
    assert profiled.stdout == plain.stdout
