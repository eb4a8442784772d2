import pytest

from tests.e2e.harness import Host
from tests.gpu.instruments import cpu_as_gpu, mock_gpu


@pytest.fixture
def ggml(tmp_path):
    """llama.cpp without the plug-in."""
    return Host(tmp_path / "ggml", plugin=False)


@pytest.fixture
def computing(tmp_path):
    """llama.cpp on a GPU whose kernels run."""
    return cpu_as_gpu(tmp_path / "computing")


@pytest.fixture
def gpu():
    """Which one the mock describes, unless a test has a parameter of this name."""
    return "b580"


@pytest.fixture
def mock(tmp_path, gpu):
    return mock_gpu(tmp_path / "mock", gpu)
