import hashlib

import pytest

from tests.e2e.harness import Host
from tests.e2e.harness.library import STOCK_HOST, decode
from tools import npu


@pytest.fixture
def lowered(tmp_path):
    """Does a job on the CPU device, and gives the files of the models that an NPU would have got."""

    def lowered(task, package=STOCK_HOST, **settings):
        host = Host(tmp_path / f"host-{len(list(tmp_path.iterdir()))}", plugin=True)
        run, _ = decode(host, [task], package=package, settings=npu.AS_FOR_NPU | {"DUMP_IR": 1} | settings)
        files = sorted(host.folder.glob("run-*/*.xml"))
        assert run.in_f16
        assert len(files) == run.counters["compiles"] > 0
        return files

    return lowered


@pytest.fixture(scope="session")
def rejections():
    """What the compiler says against some models. Many architectures share one, which is compiled once."""
    errors = {}

    def rejections(files, platform):
        keys = {file: (hashlib.sha256(file.read_bytes()).digest(), platform) for file in files}
        for compiled in npu.compile_models([file for file in files if keys[file] not in errors], platform):
            errors[keys[compiled.model]] = compiled.error
        return {str(file): errors[key] for file, key in keys.items() if errors[key]}

    return rejections
