"""Each plan is simulated afresh from raw scores, with oracles that share no code with the planner."""

import json

import numpy as np
import pytest
from scipy import optimize, special, stats

from infocut import InputError, Predictor, auc_interval, plan_sample_size

SMALLER = 0.7  # a study of this share of the plan must miss the target


def compute_information(tpp, fpp, p):
    def compute_entropy(share):
        return special.entr(share) + special.entr(1 - share)

    return compute_entropy(p * tpp + (1 - p) * fpp) - p * compute_entropy(tpp) - (1 - p) * compute_entropy(fpp)


def compute_true_information(thresholds, shift, p):
    return compute_information(stats.norm.sf(thresholds - shift), stats.norm.sf(thresholds), p)


def find_true_optimum(shift, p):
    return optimize.minimize_scalar(lambda x: -compute_true_information(x, shift, p), bounds=(-2, shift + 2)).x


def draw_studies(auc, plan, share, count):
    is_case = np.repeat([True, False], [round(share * plan.n_cases), round(share * plan.n_noncases)])
    return np.random.default_rng(0).normal(
        np.sqrt(2) * stats.norm.ppf(auc) * is_case, size=(count, len(is_case))
    ), is_case


@pytest.mark.parametrize("auc, p, efficiency, fraction", [(0.86, 0.1, 0.9, None), (0.75, 0.05, 0.85, 0.4)])
def test_efficiency_plan_meets_target_and_smaller_study_does_not(auc, p, efficiency, fraction):
    plan = plan_sample_size(auc=auc, prevalence=p, min_efficiency=efficiency, case_fraction=fraction)
    shift = np.sqrt(2) * stats.norm.ppf(auc)

    def simulate_assurance(share):
        scores, is_case = draw_studies(auc, plan, share, 4000)
        states = is_case[scores.argsort(1)]
        tpp, fpp = (1 - mask.cumsum(1) / mask[0].sum() for mask in (states, ~states))
        chosen = np.sort(scores)[np.arange(len(scores)), (compute_information(tpp, fpp, p) * (tpp > fpp)).argmax(1)]
        maximum = compute_true_information(find_true_optimum(shift, p), shift, p)
        return np.mean(compute_true_information(chosen, shift, p) >= efficiency * maximum)

    assert plan.n_cases / (plan.n_cases + plan.n_noncases) == pytest.approx(fraction or p, abs=0.005)
    assert simulate_assurance(1) >= 0.8 > simulate_assurance(SMALLER)


def test_auc_plan_meets_target_and_smaller_study_does_not():
    plan = plan_sample_size(auc=0.8, prevalence=0.3, interval_width=("auc", 0.1))

    def simulate_assurance(share):
        studies, is_case = draw_studies(0.8, plan, share, 1500)
        areas = (auc_interval(Predictor.from_scores(scores, is_case)) for scores in studies)
        return np.mean([area.high - area.low <= 0.1 for area in areas])

    assert simulate_assurance(1) >= 0.8 > simulate_assurance(0.9)


@pytest.mark.parametrize("name, width", [("sensitivity", 0.2), ("specificity", 0.1)])
def test_rate_plan_meets_target_by_exact_mid_p_interval(name, width):
    plan, shift = plan_sample_size(auc=0.86, prevalence=0.2, interval_width=(name, width)), 2**0.5 * special.ndtri(0.86)
    threshold = find_true_optimum(shift, 0.2)
    rates = {"sensitivity": stats.norm.sf(threshold - shift), "specificity": stats.norm.cdf(threshold)}

    def compute_width(count, size):
        def find_end(level):
            def compute_excess(rate):
                return stats.binom.sf(count, size, rate) + stats.binom.pmf(count, size, rate) / 2 - level

            return optimize.brentq(compute_excess, 0, 1)

        return find_end(0.975) - find_end(0.025)

    def compute_assurance(size):
        counts = np.arange(*stats.binom.interval(0.999, size, rates[name]), dtype=int)
        return stats.binom.pmf(counts, size, rates[name]) @ [compute_width(count, size) <= width for count in counts]

    size = plan.n_cases if name == "sensitivity" else plan.n_noncases
    assert getattr(plan, name) == pytest.approx(rates[name], abs=1e-3)
    assert compute_assurance(size) >= 0.8 > compute_assurance(round(0.9 * size))


@pytest.mark.parametrize(
    "options, message",
    [
        ({}, "one target"),
        ({"min_efficiency": 0.9, "interval_width": ("auc", 0.1)}, "one target"),
        ({"min_efficiency": 90}, "give 0.9"),
        ({"min_efficiency": 0.9, "auc": 0.5}, "above 0.5"),
        ({"interval_width": ("sensitivty", 0.1)}, "Did you mean 'sensitivity'"),
        ({"interval_width": ("sensitivity", 1e-5)}, "limit of 10,000,000"),
        ({"min_efficiency": 0.9, "prevalence": 1e-8}, "limit of 10,000,000"),
    ],
)
def test_bad_plan_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan_sample_size(**{"auc": 0.8, "prevalence": 0.2} | options)


def test_command_states_assumption_and_matches_json(cli):
    arguments = ["sample-size", "--auc", 0.8, "--prevalence", "20%", "--interval-width", "Specificity=10%"]
    plan, text = json.loads(cli(*arguments, "--json")[1]), cli(*arguments)[1]
    assert (
        text.startswith(f"Plan for {plan['n_cases']} cases and {plan['n_noncases']} non-cases") and "binormal" in text
    )
    assert cli(*arguments[:5]) == (2, "infocut: Give one target: either --min-efficiency or --interval-width.\n")
