import pytest

from tools import manual
from tools.errors import ToolError


def test_the_tables_are_fresh():
    page = manual.PAGE.read_text()
    assert page == manual.refreshed(page), "docs/support.md is stale; run `make docs`"


@pytest.mark.parametrize("entry", ["`MUL_MAT_ID`", "`q4_K`", "`qwen35moe`", "`OPT_STEP_ADAMW`"])
def test_a_lost_entry_comes_back(entry):
    page = manual.refreshed(manual.PAGE.read_text())
    start = page.index(entry, page.index("<!-- generated"))
    assert manual.refreshed(page[:start] + page[start + len(entry) :]) == page


def test_a_lost_table_is_an_error():
    with pytest.raises(ToolError, match="must mark each"):
        manual.refreshed(manual.PAGE.read_text().replace("<!-- generated: ops -->", ""))
