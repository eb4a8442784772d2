import pytest

pytest.register_assert_rewrite("tests.e2e.harness", "tests.gpu.instruments")


def pytest_addoption(parser):
    parser.addoption("--target", choices=["cpu", "portable", "static"], help="run the plug-in on this target")
    parser.addoption("--device", default="CPU", help="the OpenVINO device for test_device.py")
