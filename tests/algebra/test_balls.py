import threading

import mpmath
import pytest
from flint import arb, ctx

from truncverify.algebra.balls import WorkingPrecision, integer_power, normal_cdf, only_integer, polygamma


@pytest.mark.parametrize("x", [0.25, -3, -19, -21, -40, -1e6, -1e12, 5])
def test_normal_cdf_keeps_its_relative_accuracy(x):
    with WorkingPrecision(200), mpmath.workdps(100):
        found = normal_cdf(arb(x) / 3 * 3)
        assert found.rel_accuracy_bits() > 100
        assert found.overlaps(arb(mpmath.nstr(mpmath.ncdf(x), 90)))


def test_normal_cdf_of_a_wide_ball_is_tight():
    found = normal_cdf(arb(3, 2))
    assert found > 0.84
    assert found.contains(normal_cdf(arb(1.001)))
    assert found.contains(normal_cdf(arb(4.999)))


@pytest.mark.parametrize("n", [0, 1, 2, 5])
@pytest.mark.parametrize("x", [0.125, 7.5, -0.25, -20.375])
def test_polygamma_agrees_with_mpmath(n, x):
    with WorkingPrecision(100), mpmath.workdps(60):
        found = polygamma(n, arb(x))
        assert found.rel_accuracy_bits() > 70
        assert found.overlaps(arb(mpmath.nstr(mpmath.polygamma(n, x), 50)))


def test_polygamma_far_to_the_left_and_at_a_pole():
    assert abs(polygamma(1, arb(-1e12 - 0.5)) - arb.pi() ** 2) < 1e-9
    assert not polygamma(1, arb(-3)).is_finite()


def test_integer_powers_of_wide_balls():
    assert integer_power(arb(0, 1), 2) >= 0
    assert integer_power(arb(0, 1), 2).contains(arb(0.5, 0.49))
    assert integer_power(arb(-2, 1), 3).contains(arb(-14, 12.9))
    assert integer_power(arb(-2, 1), 3) < 0
    assert integer_power(arb(2, 1), -2).contains(arb(0.56, 0.43))
    assert integer_power(arb(0), 0) == 1
    assert not integer_power(arb(0, 1), -2).is_finite()
    assert not integer_power(arb.nan(), 0).is_finite()


def test_threads_do_not_see_each_others_precision():
    before, seen = ctx.prec, []

    def work(bits):
        for _ in range(50):
            with WorkingPrecision(bits):
                threading.Event().wait(1e-5)
                seen.append(ctx.prec == bits)

    threads = [threading.Thread(target=work, args=(bits,)) for bits in (70, 300, 900)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [True] * 150
    assert ctx.prec == before


def test_the_only_integer_in_a_ball():
    assert only_integer(arb(-(10**60)).exp()) == 0
    assert only_integer(arb(-7, 0.4)) == -7
    assert [only_integer(ball) for ball in (arb(0.5, 0.5), arb(10**60).exp(), arb.nan())] == [None] * 3
