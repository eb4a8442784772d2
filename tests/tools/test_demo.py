import pytest

from tools.demo import summary
from tools.errors import ToolError

LOG = """
common_perf_print:        load time =   491.17 ms
common_perf_print: prompt eval time =   173.55 ms /  16 tokens ( 10.85 ms per token,  92.19 tokens per second)
common_perf_print:        eval time =   579.41 ms /  29 runs   ( 19.98 ms per token,  50.07 tokens per second)
"""
COUNTERS = {"compiles": 1, "disk_hits": 0, "graphs_run": 31, "refused_ops": {}}


def test_summary_has_speeds_and_compiles():
    assert summary(LOG, COUNTERS).splitlines() == [
        "prompt      92.2 tokens/s (16 tokens)",
        "generation  50.1 tokens/s (29 tokens)",
        "compiles    1 (0 loaded from the cache), for 31 graphs run on OPENVINO0",
    ]


def test_summary_names_refused_ops():
    assert "IM2COL" in summary(LOG, COUNTERS | {"refused_ops": {"IM2COL": 2}})


@pytest.mark.parametrize("counters", [{}, COUNTERS | {"graphs_run": 0}])
def test_an_idle_plugin_is_an_error(counters):
    with pytest.raises(ToolError, match="computed nothing"):
        summary(LOG, counters)
