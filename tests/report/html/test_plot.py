import pytest

from truncverify.report.html.plot import plots
from truncverify.solvers.findings import Condition, Outcome, Point, Rate


def rate(values, sizes=(10, 100, 1000)):
    points = [Point(n, value, value / 1.1, value * 1.1, values[0]) for n, value in zip(sizes, values, strict=True)]
    return Rate(Outcome.CONSISTENT, "", "", 0, (0, 0), tuple(points), 20, "n", "error")


def test_points_lie_on_their_ticks_and_a_control_shares_the_axes():
    plot, control = plots([rate([1, 0.01, 1e-4]), rate([1, 1, 1])])
    across, up = ({label: at for at, label in ticks} for ticks in (plot.x_ticks, plot.y_ticks))
    expected = [(across[x], up[y]) for x, y in [("10", "1"), ("100", "0.01"), ("1000", "10⁻⁴")]]
    assert [(mark.size, mark.value) for mark in plot.marks] == expected
    assert up["1"] < up["0.01"]
    assert up["0.01"] == pytest.approx((up["1"] + up["10⁻⁴"]) / 2, abs=0.1)
    assert control.y_ticks == plot.y_ticks


@pytest.mark.parametrize("values", [[3, 3, 3], [0.7, 0.6, 0.55], [1e-300, 1, 1e300], [2e-9, 3e-8, 1e-7], [1, 40, 400]])
def test_every_range_fits_the_frame_with_a_few_ticks(values):
    [plot] = plots([rate(values)])
    assert 2 <= len(plot.y_ticks) <= 7
    assert all(plot.frame.top < mark.upper <= mark.lower < plot.frame.bottom for mark in plot.marks)


def test_a_condition_has_no_plot():
    assert plots([Condition(True, ""), Condition(False, "")]) == [None, None]
