"""Every bad call to a public name raises InputError, and awkward good calls work."""

import inspect

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from scipy import stats

import infocut
from infocut import InputError, Predictor, Table, best_threshold, bootstrap

STATES = np.arange(60) % 2
SCORES = np.random.default_rng(0).normal(2 * STATES)
SAMPLE, MODEL = Predictor.from_scores(SCORES, STATES), Predictor.from_distributions(stats.norm(1), stats.norm())
TABLE, CELLS = SAMPLE.table(1, 0.1), {"tp": 4, "fp": 1, "fn": 2, "tn": 9}
DRAWN = {"ax": Figure().subplots(), "predictor": SAMPLE}
GOOD_CALLS = {
    Predictor.from_scores: {"scores": SCORES, "is_case": STATES},
    Predictor.from_distributions: {"cases": stats.norm(1), "noncases": stats.norm()},
    Table.from_counts: CELLS,
    Table.from_rates: {"sensitivity": 0.8, "specificity": 0.9, "prevalence": 0.1},
    TABLE.at: {"prevalence": 0.2},
    TABLE.net_benefit: {"risk": 0.2},
    TABLE.incremental_net_benefit: {"threshold_probability": 0.2},
    SAMPLE.posterior_probability: {"score": 1, "prevalence": 0.1},
    infocut.select_strategy: {"predictor": SAMPLE, "threshold_probability": 0.2, "prevalence": 0.1},
    infocut.plan_sample_size: {"auc": 0.8, "prevalence": 0.3, "interval_width": ("sensitivity", 0.3)},
    infocut.plot_posterior_probability: DRAWN | {"prevalence": 0.1},
    SAMPLE.table: {"threshold": 1, "prevalence": 0.1},
    SAMPLE.counts: {},
    SAMPLE.next_score: {"threshold": 1},
    SAMPLE.estimates: {"threshold": 1, "prevalence": 0.1},
    MODEL.curve: {"prevalence": 0.1},
    MODEL.uncut_information: {"prevalence": 0.1},
    best_threshold(SAMPLE, prevalence=0.1).near: {},
    best_threshold: {"predictor": SAMPLE, "prevalence": 0.1},
    bootstrap: {"sample": SAMPLE, "prevalence": 0.1},
    infocut.auc_interval: {"sample": SAMPLE},
    infocut.partial_auc: {"sample": SAMPLE},
    infocut.delong_test: {"a": SCORES, "b": SCORES**2, "is_case": STATES},
    infocut.fit_binormal: {"sample": SAMPLE},
    infocut.curve_shape: {"model": MODEL},
    infocut.best_cuts: {"predictor": SAMPLE, "n_levels": 2, "prevalence": 0.1},
    infocut.count_estimates: CELLS | {"prevalence": 0.1},
    infocut.misclassification_cost: {"false_negative": 2},
    infocut.information_score: {"y_true": STATES, "y_pred": SCORES > 1, "prevalence": 0.1},
    infocut.plot_roc: DRAWN,
    infocut.plot_distributions: DRAWN,
    infocut.plot_proc: DRAWN | {"prevalence": 0.1},
    infocut.plot_information: DRAWN | {"prevalence": 0.1},
    infocut.plot_predictive_values: DRAWN | {"prevalence": 0.1},
    infocut.plot_leaf: {"table": TABLE, "ax": DRAWN["ax"]},
    infocut.plot_decision_curve: {"table": TABLE, "ax": DRAWN["ax"]},
}


def test_good_calls_list_every_public_function():
    assert {name for name in infocut.__all__ if name[0].islower()} <= {call.__name__ for call in GOOD_CALLS}


@pytest.mark.parametrize("call", GOOD_CALLS, ids=lambda call: call.__name__)
def test_invalid_argument_raises_input_error(call):
    call(**GOOD_CALLS[call])
    for name in inspect.signature(call).parameters.keys() - {"style"}:
        for nonsense in "ten", object(), [[1], [2, 3]], {"a": 1}:
            with pytest.raises(InputError):
                call(**GOOD_CALLS[call] | {name: nonsense})
                pytest.fail(f"{name}={nonsense!r} was accepted")


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: infocut.auc_interval(MODEL), "observed scores"),
        (lambda: infocut.partial_auc(MODEL), "observed scores"),
        (lambda: infocut.partial_auc(SAMPLE, specificity=0.8), "a range of specificity"),
        (lambda: infocut.delong_test(SCORES, SCORES, STATES, lower_is_case=True), "each of the two scores"),
        (lambda: Table.from_rates(sensitivity=[0.1, 0.2], specificity=[0.1] * 3, prevalence=0.1), "broadcast"),
        (lambda: Table.from_counts(tp=[1, 2], fp=1, fn=[1, 2, 3], tn=1), "broadcast"),
        (lambda: MODEL.table([1, 2], [0.1, 0.2, 0.3]), "broadcast"),
        (lambda: Table.from_counts(tp=pd.Series([1, 2]), fp=1, fn=pd.Series([1, 2], [1, 0]), tn=1), "indexes"),
        (
            lambda: Table.from_rates(
                sensitivity=pd.Series([1, 0]), specificity=1, prevalence=pd.Series([0, 1], [1, 0])
            ),
            "indexes",
        ),
        (lambda: Predictor.from_scores(pl.Series(["1", "3"], dtype=pl.Enum(["3", "2", "1"])), [0, 1]), "their order"),
        (lambda: best_threshold(SAMPLE, "sensitivity", prevalence=0.1), "min_specificity"),
        (lambda: TABLE.net_benefit(1), "below 1"),
    ],
)
def test_error_message_names_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("search", [best_threshold, bootstrap])
def test_reversed_score_requires_stated_direction(search):
    scores, states = np.r_[-SCORES, 9], np.r_[STATES, 1]
    with pytest.raises(InputError, match="lower_is_case=True"):
        search(Predictor.from_scores(scores, states), prevalence=0.1)
    assert "threshold=" in repr(search(Predictor.from_scores(scores, states, lower_is_case=False), prevalence=0.1))


def test_unusual_valid_arguments_are_accepted():
    assert Predictor.from_scores([1, pd.NA, 3, 4], [0, 1, pd.NA, 1]).n_dropped == 2
    scores = np.array([0.1, 0.3, 0.5], "float32")
    for container in scores, pd.Series(scores), pl.Series(scores):
        assert Predictor.from_scores(container, [0, 1, 1]).counts(0.3).tp == (scores[1:] > 0.3).sum() == 1
    assert isinstance(SAMPLE, Predictor) and isinstance(MODEL, Predictor)


def test_results_print_readably_and_make_frames():
    results = [call(**arguments) for call, arguments in GOOD_CALLS.items()]
    framed = [result for result in results if hasattr(result, "to_frame")]
    assert len(framed) >= 11 and all(len(result.to_frame()) for result in framed)
    assert not any("np." in repr(result) for result in framed)
