"""Whether a target is a quantity, and how it is read."""

import numpy as np
import pytest

from ensembench.core.errors import InputError

COUNTS = np.random.default_rng(0).poisson(6, 300).tolist()


def table(values, name="label"):
    return f"x\t{name}\n" + "".join(f"{n % 7}\t{value}\n" for n, value in enumerate(values))


@pytest.mark.parametrize(
    ("values", "options", "task"),
    [
        (COUNTS, {}, "regression"),
        ([*range(18, 80)] * 5, {}, "regression"),
        ([n / 4 for n in range(11)] * 5, {}, "regression"),
        ([*range(3, 13)] * 5, {}, "classification"),
        ([*range(26)] * 5, {}, "classification"),
        ([f"{3 * n:03}" for n in range(15)] * 5, {}, "classification"),
        (COUNTS, {"target": "fault_class"}, "classification"),
        (COUNTS, {"positive": 6}, "classification"),
        (COUNTS, {"task": "classification"}, "classification"),
        (COUNTS, {"categorical": "label"}, "classification"),
        (COUNTS, {"as_is": True}, "classification"),
        ([*range(18, 80)] * 5, {"as_is": True}, "regression"),
        ([1, 2, 3] * 5, {"task": "regression"}, "regression"),
    ],
    ids=lambda each: f"{len(set(each))} values" if isinstance(each, list) else str(each),
)
def test_the_task_is_inferred_and_said(read, values, options, task):
    reading = read(table(values, options.get("target", "label")), **options)
    assert reading.dataset.task_type.name == task
    assert ("this is regression" in reading.account[-1]) == (task == "regression")
    if task == "regression":
        assert reading.dataset.y.dtype == np.float64
        assert reading.dataset.y.tolist() == values


@pytest.mark.parametrize(("form", "unit"), [("${:,}", "$"), ("{} kg", "kg"), ("{},0", "")])
def test_a_quantity_is_read_like_any_number(read, form, unit):
    values = [*range(700, 2200, 50)]
    dataset = read(table([*map(form.format, values), "", "n/a", "ask"])).dataset
    assert dataset.y.tolist() == values
    assert dataset.schema.columns[-1].unit == unit
    assert "Left out 3 rows with no number in column 'label': rows 32, 33, 34." in dataset.caveats


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([5, 5.0, 5], {"task": "regression"}, "constant: every value is 5"),
        (["a", "b"], {"task": "regression"}, "row 2: 'a' is no number"),
        ([*range(50, 100), *[">100"] * 9], {}, "row 52: '>100' is no number.*9 such rows"),
    ],
)
def test_a_quantity_that_cannot_be_predicted(read, values, options, message):
    with pytest.raises(InputError, match=message):
        read(table(values), **options)
