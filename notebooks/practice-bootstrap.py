# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["bootstrap", "optimism", "confidence interval"]
# # How sure can a study be?
#
# *Practice. The trials here are simulated.*

# %% [markdown] tags=["teaching"]
# So far we have mostly known the forecast's true distributions. You will have only a trial, say of 200 fields that were
# left unsprayed, of which 70 are cases. You try every threshold on it, and the best one seems to save money. Will it
# save money on next year's fields?
#
# We keep the costs of [lesson](beyond-7-decisions.py), a
# [threshold probability](../docs/glossary.md#Threshold-probability) of 30%. We judge a rule by its
# [gain](../docs/glossary.md#Gain): the net cases that it adds, in 1,000 fields, to spraying them all. We take the
# [prevalence](../docs/glossary.md#Prevalence), 35%, as known from other records, and come back to that below. Since we
# make up the trial from our forecast, we can check what it tells us against the truth.
#
# ## Choose a threshold on a trial
#
# In a trial, the two rates are shares that you count, and every observed score is a threshold to try. To make up the
# trial we use `ppf`, which turns random shares into scores from a distribution.

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from infocut import Predictor, bootstrap, misclassification_cost, paper, select_strategy

paper.use_theme()


# %% tags=["teaching"]
def compute_gains(cases, noncases, thresholds):
    tpp = np.mean(cases[:, None] > thresholds, axis=0)
    fpp = np.mean(noncases[:, None] > thresholds, axis=0)
    spray_all = 350 - 650 * 0.3 / 0.7
    return 350 * tpp - 650 * fpp * 0.3 / 0.7 - spray_all


rng = np.random.default_rng(3)
cases, noncases = paper.CASES.ppf(rng.random(70)), paper.NONCASES.ppf(rng.random(130))
thresholds = np.sort(np.r_[cases, noncases])
gains = compute_gains(cases, noncases, thresholds)
chosen, apparent = thresholds[gains.argmax()], gains.max()
true_gain = 1000 * paper.FORECAST.table(chosen, 0.35).incremental_net_benefit(0.3)
print(f"Threshold {chosen:.2f} gains {apparent:.0f} in the trial, and truly gains {true_gain:.0f}")

# %% [markdown] tags=["teaching"]
# The gain in the trial is called the **apparent** gain. It tends to be too high, and not because anyone cheated. By
# luck, some thresholds do better in this trial than they deserve, and a search for the best one tends to land on such a
# lucky one. Next year the luck will be gone. The average amount by which the apparent figure exceeds the truth is
# called its **optimism**.
#
# ## Estimate the optimism
#
# You cannot compare your trial with the truth. But you can treat the trial as if it were the whole population, draw new
# trials from it, and compare those with it. That is the **bootstrap**
# ([Harrell, Lee and Mark 1996](../docs/bibliography.md#Harrell-Lee-and-Mark-1996)).
#
# 1. Draw 70 cases from your cases and 130 non-cases from your non-cases, *with replacement*: after you draw a field,
#    put it back. Some fields come up twice, and some not at all. This is a **resample**.
# 2. Choose the best threshold on the resample, just as you did on the trial.
# 3. See how much more that threshold gains in the resample than in the trial.
#
# Repeat this many times. The average difference estimates the optimism, so subtract it.

# %% tags=["teaching"]
rows = []
for _ in range(2000):
    resampled = compute_gains(rng.choice(cases, 70), rng.choice(noncases, 130), thresholds)
    index = resampled.argmax()
    rows.append({"threshold": thresholds[index], "difference": resampled[index] - gains[index]})
resamples = pd.DataFrame(rows)
optimism = resamples.difference.mean()
print(f"Apparent {apparent:.0f}, less optimism {optimism:.0f}, gives a corrected gain of {apparent - optimism:.0f}")

# %% tags=["teaching", "hide-input"]
figure, (left, right) = paper.panels(1, 2, height=2.8)
sns.histplot(resamples, x="difference", bins=30, linewidth=0, ax=left)
left.axvline(optimism, color="C1", label="mean: the optimism")
left.set(xlabel="Gain in the resample less gain in the trial", ylabel="Resamples")
sns.histplot(resamples, x="threshold", binwidth=0.1, linewidth=0, ax=right)
right.axvline(chosen, color="black", linestyle="--", linewidth=1, label="the trial's own choice")
right.set(xlabel="Threshold that the resample chose", ylabel="Resamples")
paper.key(figure)
caption = f"""{len(resamples):,} resamples of one trial. A: in {paper.pct((resamples.difference > 0).mean())} of them,
the chosen threshold looks better than it does in the trial. B: the resamples disagree about the threshold, and they
favour the few scores where the trial happened to do well."""
paper.show(figure, "more/practice-bootstrap-resamples", caption=caption)

# %% [markdown] tags=["teaching"]
# ## Put an interval on it
#
# The correction removes a bias, but a single trial can still be far out in either direction. The spread in panel A
# shows how far. Take the middle 95% of the differences, and subtract each end from the apparent gain. The result is a
# simple **95% confidence interval**: a range that aims to hold the true value in about 95 of every 100 trials. The
# middle 95% of panel B gives an interval for the best threshold itself. The package gives that interval in terms of
# costs: a miss forgoes 70 and a false alarm wastes 30, and the threshold of least cost is the one of greatest gain.

# %% tags=["teaching"]
low, high = apparent - resamples.difference.quantile([0.975, 0.025])
first, last = resamples.threshold.quantile([0.025, 0.975])
print(f"By hand:        gain {apparent - optimism:.0f} ({low:.0f} to {high:.0f}), threshold {first:.2f} to {last:.2f}")

trial = Predictor.from_scores(np.r_[cases, noncases], np.arange(200) < 70)
decision = select_strategy(trial, threshold_probability=0.3, prevalence=0.35, rng=0)
gain = decision.incremental_net_benefit
cost = misclassification_cost(false_negative=70, false_positive=30)
first, last = bootstrap(trial, cost, prevalence=0.35, rng=0).interval
print(
    f"By the package: gain {1000 * gain.value:.0f} ({1000 * gain.low:.0f} to {1000 * gain.high:.0f}),",
    f"threshold {first:.2f} to {last:.2f}",
)
print("Verdict:", decision.strategy)

# %% [markdown] tags=["teaching"]
# The two agree to within the luck of the resampling, except that the package
# [widens its intervals](../docs/methods.md#Intervals) for safety. The simple ones miss the truth rather too often,
# above all when a rule makes few errors of one kind.
#
# The interval of the gain gives the **verdict**. If it lies wholly above zero, use the test. If it lies wholly below,
# the rule is worse than using no test. If it holds zero, the study is **inconclusive**: go on as you would without the
# test. That is a cautious policy. It seldom adopts a useless test, but after a small trial it will often pass over a
# good one.
#
# After an inconclusive study, look at the interval's *upper* end. If a gain of that size would be worth having, plan a
# larger study. If it would not, stop, for the test has little to offer you. Do not wait for the verdict to change: the
# best that a useless score can do is to gain nothing, so its interval will usually go on holding zero, however many
# fields you add.
#
# Notice that a trial can show that a rule pays while it leaves the best threshold quite uncertain. That is no
# contradiction, since many neighbouring thresholds pay almost equally well.

# %% tags=["teaching", "remove-input"]
assert decision.strategy == "test" and apparent > true_gain and abs(1000 * gain.value - apparent + optimism) < 2
paper.check_prose([trial.size, trial.n_cases, 0.3, 1000, 0.35, 70, 130], [0.95, 0.95, 95, 100, 0.95], [70, 30])

# %% [markdown] tags=["teaching"]
# ## If the prevalence is uncertain
#
# That interval takes the prevalence as exact, and the gain depends on it a good deal. If the trial is a fair sample of
# the fields and you have no other source, pass `prevalence="sample"`. Each resample then has its own share of cases,
# and the interval allows for it.

# %% tags=["teaching"]
estimated = select_strategy(trial, threshold_probability=0.3, prevalence="sample", rng=0).incremental_net_benefit
print(f"Gain {1000 * estimated.value:.0f} ({1000 * estimated.low:.0f} to {1000 * estimated.high:.0f})")

# %% [markdown] tags=["teaching"]
# If the prevalence is a guess, choose the threshold at your best guess. Then *hold that threshold fixed*, and see what
# it gains at both ends of the guess, over the better of spraying all and spraying none.

# %% tags=["teaching"]
for prevalence in 0.25, 0.45:
    check = select_strategy(trial, 0.3, prevalence=prevalence, threshold=decision.threshold, rng=0)
    gain = check.incremental_net_benefit
    interval = f"{1000 * gain.low:.0f} to {1000 * gain.high:.0f}"
    print(f"At prevalence {prevalence}: gain {1000 * gain.value:.0f} ({interval}), {check.strategy}")

# %% [markdown] tags=["teaching"]
# The last line is a warning. Where cases are that common, spraying all is hard to beat, and this trial does not show
# that our rule does. A fixed threshold gets no correction for optimism, so these gains tend to be too high. The true
# ones are 70 and 0, and the gaps are partly optimism and partly this trial's luck. So use this check only to find where
# a rule may fail. Then narrow your guess, or limit your advice to the prevalences at which it passes.

# %% tags=["teaching", "remove-input"]
assert check.strategy == "inconclusive"
paper.check_prose(1000 * paper.FORECAST.table(decision.threshold, [0.25, 0.45]).incremental_net_benefit(0.3))

# %% [markdown]
# ## Does it work?

# %% [markdown] tags=["teaching"]
# One trial proves nothing, so we run many. We do it for our forecast, and for a useless one whose scores are pure
# noise. (The package tries only rules that beat chance in the trial, so even its best one can fall short of spraying
# all.)

# %% tags=["parameters"]
size = 200  # fields in a trial, of which 35% are cases
threshold_probability = 0.3
repetitions = 300  # trials of each forecast

# %% tags=["hide-input"]
rng, is_case, rows = np.random.default_rng(0), np.arange(size) < round(0.35 * size), []
for name, case_scores in {"our forecast": paper.CASES, "pure noise": paper.NONCASES}.items():
    truth = Predictor.from_distributions(case_scores, paper.NONCASES)
    for shares in rng.random((repetitions, size)):
        scores = np.where(is_case, case_scores.ppf(shares), paper.NONCASES.ppf(shares))
        sample = Predictor.from_scores(scores, is_case, lower_is_case=False)
        result = select_strategy(sample, threshold_probability, prevalence=0.35, n_resamples=200, rng=rng.spawn(1)[0])
        if result.candidate_threshold is not None:
            estimate = result.incremental_net_benefit
            achieved = truth.table(result.candidate_threshold, 0.35).incremental_net_benefit(threshold_probability)
            rows.append([name, result.strategy, estimate.apparent, estimate.value, achieved])
trials = pd.DataFrame(rows, columns=["forecast", "strategy", "apparent", "corrected", "true"])
tidy = trials.melt("forecast", ["apparent", "corrected", "true"], "kind", "gain")
tidy["gain"] *= 1000

figure, axes = paper.panels(1, 2, height=2.8, share=True)
for ax, (name, group) in zip(axes, tidy.groupby("forecast"), strict=True):
    sns.boxplot(group, x="kind", y="gain", whis=(5, 95), showfliers=False, width=0.5, fill=False, ax=ax)
    ax.axhline(0, color="grey", linestyle=":", linewidth=0.8)
    ax.set(xlabel="", ylabel="Gain, in cases for 1,000 fields")
    paper.title(ax, name.capitalize())
caption = f"""The gain of the chosen threshold in {repetitions:,} trials of {size:,} fields: as it appears, as
corrected, and as it truly is. Each box holds the middle half of the trials, and its whiskers the middle 90%."""
paper.show(figure, "more/practice-bootstrap-trials", caption=caption)

# %% tags=["remove-input"]
rows = [
    [
        name,
        (group.apparent > 1e-9).sum(),
        *((group.strategy == strategy).sum() for strategy in ("test", "inconclusive")),
    ]
    for name, group in trials.groupby("forecast")
]
paper.tabulate(["Forecast", "Trials with an apparent gain", "With the verdict “test”", "Inconclusive"], rows)
means = 1000 * trials.query("forecast == 'our forecast'")[["apparent", "corrected", "true"]].mean()
paper.say(
    f"Of its {repetitions:,} trials, pure noise shows an apparent gain in {rows[1][1]}, and gets the verdict “test” in",
    f"{rows[1][2] or 'none'}.",
    f"For our forecast the mean gain is {means.apparent:.0f} as it appears, {means.corrected:.0f} as corrected, and",
    f"{means.true:.0f} in truth.",
)

# %% [markdown] tags=["teaching"]
# So the correction removes much of the optimism, though not all of it, and the interval guards against the rest.
# Neither can tell you whether next year's fields will resemble the trial's. Only a second trial can do that, with the
# threshold fixed beforehand.
#
# ## What to remember
#
# A threshold tends to look better on the data that chose it than it really is, and even pure noise can show an apparent
# gain. It usually does when the threshold probability is near the prevalence, as here. Estimate that optimism by
# repeating the whole search in each resample. Report the corrected figure with its interval. A study has shown that the
# test pays only if the interval of its gain lies above zero, and then only at the prevalence that you gave it. If the
# interval holds zero, its upper end tells you whether a larger study is worth running.
#
# ## Exercises
#
# **1.** A colleague keeps the trial's chosen threshold fixed, and only recounts it in each resample. What optimism will
# she find?

# %% tags=["teaching", "remove-input"]
rng = np.random.default_rng(0)
fixed = [compute_gains(rng.choice(cases, 70), rng.choice(noncases, 130), [chosen]) for _ in range(2000)]
assert abs(np.mean(fixed) - apparent) < 1.5
paper.answer(
    f"She will find none. Her resamples gain {np.mean(fixed):.0f} on average, against {apparent:.0f} in the trial. The",
    "optimism comes from the search, so the search must be repeated in every resample.",
)

# %% [markdown] tags=["teaching"]
# **2.** A study reports a corrected gain of 25 cases in 1,000, with an interval from −10 to 55. Has it shown that the
# test is useless?

# %% tags=["teaching", "remove-input"]
paper.answer(
    "No. It is inconclusive: the test might do a little harm or a good deal of good. Keep to the better of treating",
    "all and treating none for now, and plan a larger study.",
)
paper.check_prose(25, 1000, -10, 55)
