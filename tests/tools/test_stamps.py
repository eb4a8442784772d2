import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.stamps import once


class Step:
    def __init__(self, folder):
        self.stamp = folder / "stamps/step"
        self.product = folder / "product"
        self.runs = 0

    def require(self, recipe="first", then=lambda: None):
        def work():
            self.runs += 1
            self.product.touch()
            then()

        once(self.stamp, self.product, recipe, "Working", work)


def interrupt():
    raise KeyboardInterrupt


@pytest.fixture
def step(tmp_path):
    return Step(tmp_path)


def test_finished_work_is_not_repeated(step):
    step.require()
    step.require()
    assert step.runs == 1


def test_another_recipe_repeats_it(step):
    step.require()
    step.require("second")
    assert step.runs == 2


def test_a_deleted_product_is_made_again(step):
    step.require()
    step.product.unlink()
    step.require()
    assert step.runs == 2


def test_an_interrupted_update_counts_for_neither_recipe(step):
    step.require()
    with pytest.raises(KeyboardInterrupt):
        step.require("second", then=interrupt)
    step.require()
    assert step.runs == 3


def test_concurrent_callers_work_once(step):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: step.require(then=lambda: time.sleep(0.05)), range(4)))
    assert step.runs == 1
