"""Every case of the rules' tests that the static target accepts goes through the compiler."""

import re
import subprocess
from pathlib import Path

import pytest

from tools import llama, npu
from tools.paths import BUILD

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The first program of each case. Whether f16 meets that case's tolerance does not matter here."""
    folder = tmp_path_factory.mktemp("ops")
    settings = npu.AS_FOR_NPU | {"DUMP_IR": 1, "DUMP_CGRAPH": 1}
    subprocess.run(
        [BUILD / "test-lower", "--gtest_filter=Rules.*"],
        cwd=folder,
        env=llama.clean_environment() | llama.plugin_variables(settings),
        capture_output=True,
        check=False,
    )
    return [file for file in sorted(folder.glob("*.xml")) if file.stem.count("-") == 2]


@pytest.mark.parametrize("platform", npu.PLATFORMS)
def test_what_is_accepted_compiles(models, rejections, platform):
    assert len(models) > 300
    graphs = [Path(file).with_suffix(".txt").read_text() for file in rejections(models, platform)]
    # That one depends on sizes, which have no say in a refusal: see the manual.
    assert [re.findall(r"= (\w+)\(", graph) for graph in graphs] == [["MUL_MAT"]] * (platform == "3720")
