# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["sample size", "power"]
# # How many fields do you need?
#
# *Practice. The findings here come from simulation.*

# %% [markdown] tags=["teaching"]
# You are planning a trial, in order to choose a threshold from it. How many fields should it have?
#
# That depends on what the trial must deliver. If you know the costs, it must deliver a verdict. If you do not, it must
# deliver a threshold that is nearly as informative as the best one. For either aim the method is the same: guess the
# truth, make up many trials of one size, and count how often they succeed.
#
# ## Enough fields for a verdict
#
# Our forecast does pay at a [threshold probability](../docs/glossary.md#Threshold-probability) of 30%. But a small
# trial may well come out inconclusive, as [lesson](practice-bootstrap.py) explained. The chance that it reaches the
# verdict "test" is its **power**, and the usual aim is a power of 80%. Let us try trials of 100 fields, and take the
# [prevalence](../docs/glossary.md#Prevalence) as known.

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from infocut import Predictor, best_threshold, paper, plan_sample_size, select_strategy

paper.use_theme()


def draw_trial(cases, noncases, size, case_count, rng):
    scores = np.r_[cases.ppf(rng.random(case_count)), noncases.ppf(rng.random(size - case_count))]
    return Predictor.from_scores(scores, np.arange(size) < case_count, lower_is_case=False)


def estimate_power(cases, noncases, size, prevalence, threshold_probability, is_known=True, repetitions=200):
    rng, verdict_count = np.random.default_rng(1), 0
    for case_count in rng.binomial(size, prevalence, repetitions).clip(1, size - 1):
        trial = draw_trial(cases, noncases, size, case_count, rng)
        stated = prevalence if is_known else "sample"
        decision = select_strategy(trial, threshold_probability, prevalence=stated, n_resamples=200, rng=rng)
        verdict_count += decision.strategy == "test"
    return verdict_count / repetitions


# %% tags=["teaching"]
power = estimate_power(paper.CASES, paper.NONCASES, size=100, prevalence=0.35, threshold_probability=0.3)
print(f"{power:.0%} of the trials reach the verdict")

# %% tags=["teaching", "remove-input"]
assert power < 0.7
paper.check_prose(0.3, 0.8, 100)

# %% [markdown] tags=["teaching"]
# That is too low, so we try larger trials. We also try the harder case in which nobody knows the prevalence, and the
# trial must estimate that too.

# %% tags=["parameters"]
sizes = [100, 200, 400, 800]  # fields in a trial
threshold_probability = 0.3
repetitions = 200  # trials of each size

# %% tags=["hide-input"]
TARGET_POWER = 0.8
rows = [
    [label, size, estimate_power(paper.CASES, paper.NONCASES, size, 0.35, threshold_probability, is_known, repetitions)]
    for label, is_known in {"known": True, "estimated from the trial": False}.items()
    for size in sorted(sizes)
]
powers = pd.DataFrame(rows, columns=["prevalence", "size", "power"])

figure, ax = paper.panels(height=3.3)
sns.lineplot(
    powers.assign(prevalence="prevalence " + powers.prevalence),
    x="size",
    y="power",
    hue="prevalence",
    marker="o",
    ax=ax,
)
ax.get_legend().remove()
ax.axhline(TARGET_POWER, color="grey", linestyle=":", linewidth=0.8, label=f"the aim: {TARGET_POWER:.0%}")
ax.set(xscale="log", ylim=(-0.03, 1.03), xlabel="Fields in the trial", ylabel="Power")
ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
ax.yaxis.set_major_formatter("{x:.0%}")
ax.minorticks_off()
paper.key(figure)
caption = f"""The share of {repetitions:,} trials of our forecast that reach the verdict “test”, at a threshold
probability of {paper.pct(threshold_probability)}. Read off the first size that lies above the dotted line."""
paper.show(figure, "more/practice-sample-size-power", caption=caption)

# %% tags=["remove-input"]
for label, curve in powers.groupby("prevalence", sort=False):
    sufficient_sizes = curve["size"][curve.power >= TARGET_POWER]
    advice = (
        f"**plan on {sufficient_sizes.min():,} fields**" if len(sufficient_sizes) else "none of these sizes is enough"
    )
    paper.say(f"If the prevalence is {label}, {advice}.")

# %% [markdown] tags=["teaching"]
# To plan your own trial, give `estimate_power` your guesses at the two distributions and the prevalence, and your
# threshold probability. Write each distribution in the form `scipy.stats.norm(1.5, 1)` or `scipy.stats.gamma(3)`. The
# code assumes that cases tend to score higher, as the rest of this page needs. If yours score lower, copy the two
# functions into a notebook of your own, and there set `lower_is_case` to `True`. The costs matter a great deal. A
# grower with a somewhat cheaper spray gains only a little from our forecast, and showing that could take thousands of
# fields. One with a much dearer spray also needs more, because each false alarm then counts heavily and makes the gain
# less certain.
#
# ## Enough fields for a good threshold
#
# If nobody knows the costs, we judge a threshold by its [information](../docs/glossary.md#Mutual-information). Our
# forecast's best threshold is 1.65, and it gives 0.088 nats. A trial will choose some other threshold, which gives
# less. The shortfall, as a share of the best, is that trial's **loss**. It varies a good deal from trial to trial, so a
# plan must allow for bad luck. A fair aim is to lose at most 5%, in four trials out of five.

# %% tags=["teaching"]
rng, truth, bad_luck_losses = np.random.default_rng(1), best_threshold(paper.FORECAST, prevalence=0.35), {}
for size in 100, 300, 1000:
    trials = (draw_trial(paper.CASES, paper.NONCASES, size, round(0.35 * size), rng) for _ in range(1500))
    chosen = [best_threshold(trial, prevalence=0.35).threshold for trial in trials]
    losses = 1 - paper.FORECAST.table(chosen, 0.35).information / truth.value
    bad_luck_losses[size] = np.quantile(losses, 0.8)
    print(f"With {size} fields, four trials in five lose at most {bad_luck_losses[size]:.1%}")

# %% [markdown] tags=["teaching"]
# **So for this aim, plan on about 1,000 fields.** Progress is slow. For an ordinary mean, four times the fields halve
# the error. For a threshold that is found by search it takes about eight times
# ([Kim and Pollard 1990](../docs/bibliography.md#Kim-and-Pollard-1990)). Luckily the peak is flat, so a threshold that
# is a little off loses very little.
#
# If your trial has to be small, know this: **the threshold of [Youden's index](../docs/glossary.md#Youden's-index)
# often keeps more information than the information threshold does**, because it is less easily pulled about by chance.
# That depends on the score, the prevalence and the size, and for our forecast it does much worse.
# [Appendix](beyond-4-sample-size.py) compares the two.
#
# ## Ask the package
#
# If you have only a guess at the [AUC](../docs/glossary.md#AUC), `plan_sample_size` runs the second simulation for you.
# So does the command `infocut sample-size`. It calls the share of the information that is kept the *efficiency*.

# %% tags=["teaching"]
plan = plan_sample_size(auc=0.72, prevalence=0.35, min_efficiency=0.95)
print(f"{plan.n_cases} cases and {plan.n_noncases} non-cases")

# %% [markdown] tags=["teaching"]
# That is over twice our 1,000 fields, although the AUC is the same as our forecast's. The planner assumes that both
# classes are normal and equally spread. Our cases are more spread out, which gives the information a taller peak that
# is easier to find. So use the planner when the AUC is all that you can guess, and simulate your own distributions when
# you can guess those. It can also plan for an interval of a given width, as the last answer shows.

# %% tags=["teaching", "remove-input"]
assert bad_luck_losses[300] > 0.05 and paper.reads(bad_luck_losses[1000], "5%")
assert plan.n_cases + plan.n_noncases > 2000 and paper.reads(paper.FORECAST.auc, "0.72")
paper.check_prose([truth.threshold, truth.value, 0.05, 1000, 1000])

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Decide what the study must deliver, and simulate it before you run it. If you know the costs, plan for the power to
# reach a verdict, and allow more subjects if the study must also estimate the prevalence. If you do not, plan for a
# small loss of information. A threshold that is chosen on data improves only slowly with more subjects, and a weak
# score can need thousands.
#
# ## Exercises
#
# **1.** A trial of 100 fields leaves the best threshold uncertain by about ±0.9. Roughly how many fields would bring
# that down to ±0.3? (Halving the error takes eight times the fields, which is two cubed.)

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"A third of the error takes 3³ = {3**3} times the fields: about {100 * 3**3:,}. For a mean, {3**2} times would",
    "have done.",
)
paper.check_prose(100, 0.9, 0.3)

# %% [markdown] tags=["teaching"]
# **2.** Cases are only 5% of the fields, and you want to know a sensitivity to within ±0.1. Does it help more to add
# cases or non-cases, and how many do you need? (With $n$ subjects, a share near one half is known to within about
# $\pm 1 / \sqrt{n}$.)

# %% tags=["teaching", "remove-input"]
cohort, balanced = (
    plan_sample_size(auc=0.72, prevalence=0.05, interval_width=("sensitivity", 0.2), case_fraction=fraction)
    for fraction in (0.05, 0.5)
)
paper.answer(
    "Cases, since a sensitivity is counted among them alone. The formula gives 100, and the planner, with",
    f"`interval_width=('sensitivity', 0.2)`, gives {cohort.n_cases}.",
    f"Taking fields as they come, that means about {round(cohort.n_cases + cohort.n_noncases, -3):,} in all. If you",
    f"can seek cases out, and match each with one non-case, about {round(2 * balanced.n_cases, -2)} will do.",
)
paper.check_prose(0.05, 0.1)
