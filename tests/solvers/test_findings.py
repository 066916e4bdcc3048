import pytest

from truncverify.errors import InputError
from truncverify.solvers.findings import Check, Condition, Outcome, Rate, Table

YES, NO, UNSURE = Outcome


def rate(outcome, prediction="slope -1"):
    return Rate(outcome, prediction, "", -1, (-1, -1), (), 20, "n", "error")


@pytest.mark.parametrize(
    ("finding", "controls", "outcome"),
    [
        (YES, [NO, NO], YES),
        (YES, [NO, YES], NO),
        (YES, [NO, UNSURE], UNSURE),
        (NO, [NO], NO),
        (NO, [UNSURE], NO),
        (UNSURE, [NO], UNSURE),
        (UNSURE, [YES], NO),
    ],
)
def test_a_check_needs_every_control_contradicted(finding, controls, outcome):
    check = Check("t", rate(finding), {str(index): rate(control) for index, control in enumerate(controls)})
    assert check.outcome is outcome
    assert bool(check.trouble) == (outcome is not YES)


@pytest.mark.parametrize("controls", [{}, {"c": rate(NO, "slope -2")}, {"c": Condition(False, "")}])
def test_a_rate_needs_a_control_under_the_same_prediction(controls):
    with pytest.raises(InputError, match="control"):
        Check("t", rate(YES), controls)


def test_a_ragged_table_is_refused():
    with pytest.raises(InputError, match="each row needs 2 entries"):
        Table("t", ["a", "b"], [[1]])
