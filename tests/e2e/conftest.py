import functools
from dataclasses import dataclass

import pytest

from tests.e2e.harness import Host, Run, kl_divergence, kl_limit, score
from tests.e2e.harness.answers import converse, worst_kl


@dataclass(frozen=True)
class Comparison:
    kl: float
    run: Run


@pytest.fixture(scope="session")
def target(request):
    """That of `--target`, or each in turn for a test that is marked `targets`."""
    return getattr(request, "param", request.config.getoption("--target"))


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("targets")
    if marker and not metafunc.config.getoption("--target"):
        everyday = marker.kwargs.get("everyday", marker.args)
        cases = [
            pytest.param(name, marks=() if name in everyday else pytest.mark.full) for name in marker.args
        ]
        metafunc.parametrize("target", cases, indirect=True, scope="session")


@pytest.fixture
def openvino(tmp_path, target):
    """llama.cpp with the plug-in, and a model cache of the test's own."""
    return Host(tmp_path / "openvino", plugin=True, target=target)


@pytest.fixture
def ggml(tmp_path):
    """llama.cpp without the plug-in."""
    return Host(tmp_path / "ggml", plugin=False)


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """`score` on ggml's CPU backend, which has no SIMD in the stock build; so each is computed once."""
    return functools.cache(functools.partial(score, Host(tmp_path_factory.mktemp("reference"), plugin=False)))


@pytest.fixture
def compare(openvino, reference):
    """Scores the text with the plug-in and without, under the same flags."""

    def compare(model, *flags, settings=None, **sizes):
        actual = score(openvino, model, *flags, settings=settings, **sizes)
        kl = kl_divergence(reference(model, *flags, **sizes).values, actual.values)
        print(f"mean KL divergence: {kl:.6f}")
        return Comparison(kl, actual.run)

    return compare


@pytest.fixture
def agree(openvino, ggml):
    """Checks a dialogue with a server against one without the plug-in, and returns the plug-in's `Run`."""

    def agree(model, dialogue, *flags, kv="f16"):
        expected, _ = converse(ggml, model, dialogue, *flags)
        actual, run = converse(openvino, model, dialogue, *flags)
        assert worst_kl(expected, actual) <= kl_limit(model, kv=kv, in_f16=run.in_f16)
        return run

    return agree
