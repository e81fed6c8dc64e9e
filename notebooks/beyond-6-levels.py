# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["grey zone", "gray zone", "rule out", "rule in"]
# # A grey zone
#
# *Practice.*

# %% [markdown] tags=["teaching"]
# A field that scores 1.7 and one that scores 5 get the same word, "positive", though the first is a toss-up and the
# second a certainty. What do we lose by that, and how much would a third word win back?
#
# Cut the forecast twice, at 1.13 and 2.24, and the 1,000 fields fall into three **levels**.
#
# | Level | Fields | Cases | Risk |
# |---|---|---|---|
# | low | 741 | 175 | 24% |
# | grey | 161 | 85 | 53% |
# | high | 99 | 90 | 92% |
#
# (The rows are rounded, so they add up to 1,001. The risks come from the unrounded numbers.)
#
# The middle level is a **grey zone**, and it lets one report serve more growers. One whose
# [threshold probability](../docs/glossary.md#Threshold-probability) is 40% sprays the grey and the high fields. One at
# 70% sprays only the high fields. Their [gains](../docs/glossary.md#Gain) are then 119 and 71 net cases in 1,000
# fields, against 112 and 58 from the one cut at 1.65. Not everyone is better off, though. For a grower at 50% the one
# cut was nearly ideal, and she now gets 91 in place of 101.
#
# Where should the two cuts go? [Mutual information](../docs/glossary.md#Mutual-information) is found just as before:
# how far each level moves the risk from 35%, averaged over the fields. Each level adds a term of its own, so we can try
# every pair of cuts and keep the best.

# %%
from itertools import combinations

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import rel_entr

from infocut import InputError, best_cuts, paper, plot_distributions, select_strategy

paper.use_theme()


# %% tags=["teaching"]
def compute_information(thresholds):
    edges = [-np.inf, *thresholds, np.inf]
    cases, noncases = 0.35 * np.diff(paper.CASES.cdf(edges)), 0.65 * np.diff(paper.NONCASES.cdf(edges))
    shares = cases + noncases
    return np.sum(rel_entr(cases, 0.35 * shares) + rel_entr(noncases, 0.65 * shares))


pair = max(combinations(np.arange(0.5, 3, 0.05).round(2).tolist(), 2), key=compute_information)
print(f"By trying pairs: {compute_information(pair):.4f} nats at {pair[0]:.2f} and {pair[1]:.2f}")

three_levels = best_cuts(paper.FORECAST, 3, prevalence=0.35)
print(
    f"By the package:  {three_levels.information:.4f} nats "
    f"at {three_levels.thresholds[0]:.2f} and {three_levels.thresholds[1]:.2f}"
)

# %% [markdown] tags=["teaching"]
# One cut gave 0.088 nats. The score itself, with no cut at all, gives 0.120, and no way of grouping it can give more
# ([Cover and Thomas 2006](../docs/bibliography.md#Cover-and-Thomas-2006)). So one cut throws away 0.032 nats, and the
# grey zone wins back 0.015 of them: about half.
#
# `best_cuts` finds the exact optimum for up to six levels
# ([Kurkoski and Yagi 2014](../docs/bibliography.md#Kurkoski-and-Yagi-2014)). It insists that risk rises from each level
# to the next, so it will never tell you to spray the *lowest* scores because of a [hook](../docs/glossary.md#Hook). Our
# forecast has a little of its information in its lowest scores, where risk falls as the score rises, and no number of
# such levels can win that part back.

# %% tags=["teaching", "remove-input"]
edges = [-np.inf, 1.13, 2.24, np.inf]
counts = np.array([350 * np.diff(paper.CASES.cdf(edges)), 650 * np.diff(paper.NONCASES.cdf(edges))])
totals = counts.sum(axis=0)
one_threshold, continuous = (
    best_cuts(paper.FORECAST, 2, prevalence=0.35).information,
    paper.FORECAST.uncut_information(0.35),
)
paper.check_prose(
    [1.7, 5],
    [*three_levels.thresholds, 1000],
    np.c_[totals, counts[0], counts[0] / totals],
    [totals.round().sum(), 0.4, 0.7],
    1000 * paper.FORECAST.table([1.13, 2.24], 0.35).incremental_net_benefit([0.4, 0.7]),
    [1000, *1000 * paper.FORECAST.table(1.65, 0.35).incremental_net_benefit([0.4, 0.7]), 1.65],
    [0.5, 1000 * paper.FORECAST.table([1.13, 2.24], 0.35).incremental_net_benefit(0.5).max()],
    [1000 * paper.FORECAST.table(1.65, 0.35).incremental_net_benefit(0.5), 0.35],
    [one_threshold, continuous, continuous - one_threshold, three_levels.information - one_threshold],
)

# %% [markdown] tags=["teaching"]
# ## A zone for a second look
#
# A grey zone has another use: a grower can walk those fields again next week before she decides. But the cuts above
# take no account of her costs, so they may mark the wrong fields. Take our usual grower, at 30%. A second look is worth
# most for a field on her own border, where its [own risk](../docs/glossary.md#Posterior-probability) is 30%. The risk
# rises through that level at her own threshold, 0.80, and the cuts above call such a field "low".
#
# So if you know the threshold probability, put the zone for a second look *around your own threshold*. Its width
# depends on how good the second look is. Say that its sensitivity and specificity are both 80%, whatever the first
# score was. Then a positive result multiplies a field's [odds](../docs/glossary.md#Odds) by 4, and a negative one
# divides them by 4. That can carry a field across 30% only if its risk was between 10% and 63%.
#
# Our forecast is weak, and leaves no field's risk as low as 10%. So this second look could matter for 863 of the 1,000
# fields: all those that score from −3.08 to 1.89. (Below that range, the [hook](../docs/glossary.md#Hook) takes the
# risk above 63% again.) If you can look at only some of them, start with those whose risk is near 30%, which include a
# few with very low scores. The option `--zone-thresholds` gives the risks in the three levels that you choose.

# %% tags=["teaching", "remove-input"]
own_threshold = select_strategy(paper.FORECAST, 0.3, prevalence=0.35).threshold
assert own_threshold < three_levels.thresholds[0]
second_ratio = 0.8 / (1 - 0.8)
end_odds = 0.3 / 0.7 * np.array([1 / second_ratio, second_ratio])
grid = np.linspace(-5, 5, 20001)
own_risks = paper.FORECAST.posterior_probability(grid, 0.35)
zone = grid[own_risks / (1 - own_risks) < end_odds[1]][[0, -1]]
zone_count = -1000 * np.diff(paper.FORECAST.table(zone, 0.35).joint[0].sum(axis=0)).item()
assert own_risks.min() > 0.1
paper.check_prose(
    [0.3, 0.3, own_threshold],
    [0.8, second_ratio, second_ratio, 0.3],
    end_odds / (1 + end_odds),
    0.1,
    [zone_count, 1000, *zone],
    end_odds[1] / (1 + end_odds[1]),
    0.3,
)

# %% [markdown] tags=["teaching"]
# ## Ruling out and ruling in
#
# Could the low level mean "stop worrying", and the high level "spray now"? A common recipe for a grey zone tries for
# that. Put the lower cut where the sensitivity is 90%, so that few cases fall below it, and say that it **rules out**.
# Put the upper cut where the specificity is 90%, and say that it **rules in**. In code, `ppf` gives the score that a
# given share of a class lies below.

# %% tags=["teaching"]
lower, upper = paper.CASES.ppf(0.1), paper.NONCASES.ppf(0.9)
print(f"Below {lower:.2f} the risk is {paper.FORECAST.table(lower, 0.35).one_minus_npv:.0%}")
print(f"Above {upper:.2f} the risk is {paper.FORECAST.table(upper, 0.35).ppv:.0%}")

# %% [markdown] tags=["teaching"]
# The names promise more than the recipe delivers. A field that is "ruled out" still has a risk of 27%, not far below
# the 35% that it started with. A field that is "ruled in" is a non-case almost three times in ten. One rate alone
# settles nothing, since the risk also depends on the other rate and on the prevalence. Judge each level by its risk.
#
# Sometimes a rate is not yours to choose: a regulator may demand a sensitivity of at least 90%. That is a minimum and
# not a target, so choose as you would have done, among the rules that meet it. Then check that the result is still
# worth having.

# %% tags=["teaching"]
required = select_strategy(paper.FORECAST, threshold_probability=0.3, prevalence=0.35, min_sensitivity=0.9)
gain = 1000 * required.incremental_net_benefit.value
print(f"At a threshold probability of 30%, threshold {required.threshold:.2f} gains {gain:.0f} cases in 1,000 fields")

# %% [markdown] tags=["teaching"]
# For our forecast it barely is. Without that demand, the same grower would gain 72.

# %% tags=["teaching", "remove-input"]
unconstrained = 1000 * select_strategy(paper.FORECAST, 0.3, prevalence=0.35).incremental_net_benefit.value
recipe = paper.FORECAST.table([lower, upper], 0.35)
assert 0.27 < 1 - recipe.ppv[1] < 0.3
paper.check_prose(recipe.tpp[0], recipe.tnp[1], recipe.one_minus_npv[0], 0.35, 0.9, unconstrained)
assert 0 < gain < 10

# %% [markdown]
# ## What each level adds

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
paper.say(str(source))
uncut, solutions = model.uncut_information(p), []
for n_levels in range(2, 7):
    try:
        solutions.append(best_cuts(model, n_levels, prevalence=p))
    except InputError:  # more levels would add nothing
        break
plotted = solutions[:2][-1]

figure, (scores, gains) = paper.panels(1, 2, height=2.9)
plot_distributions(model, ax=scores)
for threshold in plotted.thresholds:
    scores.axvline(threshold, ymax=0.84, color="black", linewidth=0.8)
if len(plotted.thresholds) > 1:
    scores.axvspan(*plotted.thresholds, ymax=0.84, fill=False, hatch="///", edgecolor="0.6", linewidth=0, zorder=0)
shares = [min(levels.information / uncut, 1) for levels in solutions]
gains.plot(range(2, 2 + len(solutions)), shares, "o-", clip_on=False, gid="kept")
gains.set(xlim=(1.5, 6.5), xticks=range(2, 7), ylim=(0, 1), xlabel="Levels", ylabel="Share of the score's information")
# The ceiling is the information of many narrow levels, merged wherever the risk would fall.
rates = model.curve(p)[1]
case_shares, noncase_shares = p * np.diff(rates.fnp), (1 - p) * np.diff(rates.tnp)
level_shares = (case_shares + noncase_shares).clip(1e-300)
risks = isotonic_regression(case_shares / level_shares, weights=level_shares).x.clip(0, 1)
ceiling = min(level_shares @ (rel_entr(risks, p) + rel_entr(1 - risks, 1 - p)) / uncut, 1)
gains.axhline(ceiling, color="grey", linestyle="--", linewidth=0.8, gid="ceiling")
gains.yaxis.set_major_formatter("{x:.0%}")
caption = f"""A: the best {len(plotted.shares)} levels at prevalence {p:g}, cut at
{paper.listed(map(source.label, plotted.thresholds))}. B: how much each number of levels keeps of the {paper.num(uncut)}
nats in the uncut score. One cut keeps {paper.pct(shares[0])}"""
if len(solutions) > 1 and shares[0] < 0.999:
    caption += f", and a grey zone wins back {paper.pct((shares[1] - shares[0]) / (1 - shares[0]))} of what it loses"
caption += "."
if ceiling < 0.99:
    caption += f""" Levels whose risk rises with the score can keep at most {ceiling:.1%} (dashed). The rest lies where
the risk falls as the score rises."""
paper.show(figure, f"more/beyond-6-levels--{scenario}", caption=caption)

# %% tags=["remove-input"]
edges = [source.label(threshold) for threshold in plotted.thresholds]
names = [f"up to {edges[0]}", *[" to ".join(edges)] * (len(edges) > 1), f"above {edges[-1]}"][:: model.sign]
rows = zip(names, map(paper.pct, plotted.shares), plotted.likelihood_ratios, map(paper.pct, plotted.risks), strict=True)
paper.tabulate(["Scores", "Subjects", "Likelihood ratio", "Risk"], rows)
paper.say(
    f"The risk before testing is {paper.pct(p)}. Each level's likelihood ratio multiplies the odds, at this or any "
    "prevalence."
)

# %% [markdown] tags=["teaching"]
# Is "about half" special to our forecast? Here are the information paper's four scenarios, at prevalence 0.5.

# %% tags=["teaching", "remove-input"]
rows = []
for number in range(1, 5):
    paper_model = paper.load_scenario(f"scenario-{number}").model
    two_levels, three = (
        best_cuts(paper_model, n, prevalence=0.5).information / paper_model.uncut_information(0.5) for n in (2, 3)
    )
    rows.append([number, paper.pct(two_levels), paper.pct(three), paper.pct((three - two_levels) / (1 - two_levels))])
    assert 0.45 < (three - two_levels) / (1 - two_levels) < 0.65 and two_levels > 0.65
paper.tabulate(["Scenario", "One cut keeps", "Two keep", "Won back"], rows)

# %% [markdown] tags=["teaching"]
# In these four, one cut loses up to a third of the score's information, and the second cut wins back about half of
# that.
#
# ## What to remember
#
# The most informative three levels help, on average, when one report goes to people with widely different costs. They
# take no account of any one user's costs, so a zone for a second look
# ([Coste and Pouchot 2003](../docs/bibliography.md#Coste-and-Pouchot-2003)) belongs around that user's own threshold
# instead. A single grower who knows her threshold probability, and can only spray or not, needs just one cut, as long
# as the risk rises with the score. However the cuts were chosen, judge each level by its risk. On data, use
# `infocut threshold --zones`, whose intervals allow for the cuts having been chosen.
#
# ## Exercises
#
# **1.** Find the [likelihood ratio](../docs/glossary.md#Likelihood-ratio) of the grey level from the first table. What
# risk would that level mean in a year with 100 cases in the 1,000 fields?

# %% tags=["teaching", "remove-input"]
grey_cases, grey_noncases = counts[:, 1].round().astype(int)
ratio = (grey_cases / 350) / (grey_noncases / 650)
odds = ratio * 100 / 900
paper.answer(
    f"({grey_cases} / 350) / ({grey_noncases} / 650) = {ratio:.1f}.",
    f"The odds go from {100 / 900:.2f} to {odds:.2f}, which is a risk of {paper.pct(odds / (1 + odds))}.",
)
paper.check_prose(0.5, [100, 1000])

# %% [markdown] tags=["teaching"]
# **2.** Make the recipe stricter, with one cut where sensitivity is 95% and the other where specificity is 95%. How
# many of our fields would be grey? Change the code above, or use a calculator. (5% of a normal distribution lies over
# 1.645 standard deviations to one side. The cases have mean 1.134 and deviation 1.704, and the non-cases 0 and 1.)

# %% tags=["teaching", "remove-input"]
ends = [paper.CASES.ppf(0.05), paper.NONCASES.ppf(0.95)]
grey = -1000 * np.diff(paper.FORECAST.table(ends, 0.35).joint[0].sum(axis=0)).item()
paper.answer(
    f"The cuts are {paper.num(ends[0], 2)} and {paper.num(ends[1], 2)}, and {grey:.0f} of the 1,000 fields lie "
    "between them.",
    "With a score as weak as this, the recipe leaves most growers without an answer.",
)
paper.check_prose(
    [paper.CASES.sf(ends[0]), paper.NONCASES.cdf(ends[1]), paper.NONCASES.sf(ends[1]), ends[1]],
    [paper.CASES.mean(), paper.CASES.std(), paper.NONCASES.mean(), paper.NONCASES.std()],
)
