"""Cuts a large table of cases down to a few for every day."""

import itertools

import pytest

every_target = pytest.mark.targets("cpu", "portable", "static")
every_target_in_full = pytest.mark.targets("cpu", "portable", "static", everyday=["cpu"])
without_kernels = pytest.mark.targets("portable", "static")


def matrix(names, *axes, everyday):
    """Parametrizes over the product of the axes. The cases that are not in `everyday` are marked `full`."""
    cases = list(itertools.product(*axes))
    assert set(everyday) <= set(cases)
    marked = [pytest.param(*case, marks=() if case in everyday else pytest.mark.full) for case in cases]
    return pytest.mark.parametrize(names, marked)
