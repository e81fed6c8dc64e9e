import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from scipy.special import rel_entr
from support import compute_exact_information, mp

from infocut import InputError, Table, count_estimates

rates = st.integers(0, 2**20).map(lambda n: n / 2**20)  # 1 - rate is exact
prevalences = st.floats(1e-6, 1 - 1e-6)


def table(tpp, fpp, prevalence=0.5):
    return Table(tpp, fpp, 1 - tpp, 1 - fpp, prevalence)


@given(rates, rates, prevalences)
def test_information_matches_mpmath_and_is_at_most_capacity(tpp, fpp, p):
    t = table(tpp, fpp, p)
    assert t.information == pytest.approx(float(compute_exact_information(tpp, fpp, p)), rel=1e-8, abs=1e-40)
    assert 0 <= t.information <= t.capacity * (1 + 1e-9)


@given(st.floats(0.001, 0.999), st.floats(0.001, 0.999), prevalences)
def test_equations_2_and_3_agree_with_equation_1(tpp, fpp, p):
    t, positive = table(tpp, fpp, p), p * tpp + (1 - p) * fpp
    results, states = np.array([positive, 1 - positive]), np.array([p, 1 - p])
    second = states @ rel_entr([[t.tpp, t.fnp], [t.fpp, t.tnp]], results).sum(1)
    third = results @ rel_entr([[t.ppv, 1 - t.ppv], [1 - t.npv, t.npv]], states).sum(1)
    assert [second, third] == pytest.approx([t.information] * 2, abs=1e-12)


def run_blahut_arimoto(tpp, fpp):
    channel, prior = np.array([[tpp, 1 - tpp], [fpp, 1 - fpp]]), np.array([0.5, 0.5])
    for _ in range(100_000):
        gains = rel_entr(channel, prior @ channel).sum(1)
        if gains.max() - prior @ gains < 1e-12:  # the capacity lies between these two
            return prior @ gains, prior[0]
        prior = prior * np.exp(gains) / (prior @ np.exp(gains))
    raise AssertionError("no convergence")


@pytest.mark.parametrize("pair", [(0.9, 0.2), (0.6, 0), (1, 0.7), (1, 0), (0, 1), (0.1, 0.8), (0.01, 0), (0.55, 0.5)])
def test_capacity_matches_blahut_arimoto(pair):
    capacity, prevalence = run_blahut_arimoto(*pair)
    assert table(*pair).capacity == pytest.approx(capacity, abs=2e-12)
    assert table(*pair).capacity_prevalence == pytest.approx(prevalence, abs=1e-6)


@pytest.mark.parametrize("fpp", [0, 2**-30, 0.25, 1 - 2**-10])
@pytest.mark.parametrize("youden", [2**-12, 2**-30])
def test_capacity_is_accurate_near_diagonal(fpp, youden):
    low, high = mp.mpf(0), mp.mpf(1)
    for _ in range(50):
        a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (
            (a, high)
            if compute_exact_information(fpp + youden, fpp, float(a))
            < compute_exact_information(fpp + youden, fpp, float(b))
            else (low, b)
        )
    assert table(fpp + youden, fpp).capacity == pytest.approx(
        float(compute_exact_information(fpp + youden, fpp, float(low))), rel=1e-6, abs=0
    )


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_information_is_zero_on_diagonal(rate):
    assert table(rate, rate).information == table(rate, rate).capacity == 0
    assert np.isnan(table(rate, rate).capacity_prevalence)


def test_fields_broadcast_and_are_immutable():
    t = Table.from_rates(sensitivity=[0.8, 0.9], specificity=0.9, prevalence=[[0], [0.1], [1]])
    assert t.ppv[:, 0] == pytest.approx([0, 0.08 / 0.17, 1])
    assert len(t.to_frame()) == 6
    with pytest.raises(dataclasses.FrozenInstanceError):
        t.tpp = 1
    with pytest.raises(ValueError, match="read-only"):
        t.tpp[0] = 1


def test_bad_tables_are_rejected():
    with pytest.raises(InputError, match=r"For 5%, give 0\.05"):
        Table.from_rates(sensitivity=0.8, specificity=0.9, prevalence=5)
    with pytest.raises(InputError, match="whole numbers"):
        Table.from_counts(tp=-1, fp=1, fn=1, tn=1)
    with pytest.raises(InputError, match="one class"):
        Table.from_counts(tp=0, fp=1, fn=0, tn=1)


def test_rate_intervals_are_mid_p():
    def compute_mid_p(rate, level):
        return stats.binom.sf(40, 60, rate) + stats.binom.pmf(40, 60, rate) / 2 - level

    e = count_estimates(tp=40, fp=10, fn=20, tn=130, prevalence=0.1)["tpp"]
    expected = [optimize.brentq(compute_mid_p, 0, 1, args=(level,)) for level in (0.025, 0.975)]
    assert [e.low, e.high] == pytest.approx(expected, abs=0.002)  # four Monte Carlo errors


def test_estimated_prevalence_widens_predictive_intervals():
    fixed, estimated = (count_estimates(tp=400, fp=100, fn=200, tn=1300, prevalence=p)["npv"] for p in (0.3, "sample"))
    assert estimated.low < fixed.low < fixed.value == pytest.approx(1300 / 1500)
    assert fixed.high < estimated.high
