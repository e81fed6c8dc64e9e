# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["case study"]
# # A real study, from file to verdict
#
# *Practice. The data are real, but the setting and the costs are made up, and this is not clinical advice.*

# %% [markdown] tags=["teaching"]
# You have a spreadsheet of 569 breast masses
# ([Wolberg and others 1993](../docs/bibliography.md#Wolberg-Mangasarian-Street-and-Street-1993), CC BY 4.0). For each,
# it gives the mean radius of the cell nuclei in a needle sample, and whether the mass proved malignant. Should a clinic
# use that radius to decide who gets a surgical biopsy, and at which threshold?
#
# This is the problem of our fields again, with a malignant mass for a case. We will take it in five steps.
#
# ## Look at the data
#
# Before any search, check that the file says what you think. Count the classes, and look at the range of each. A stray
# code such as 999, or a score that runs the other way, shows up here.

# %%
import numpy as np
import pandas as pd

import infocut
from infocut import paper

paper.use_theme()
data = pd.read_csv(paper.project_root() / "examples" / "breast_cancer.csv")
is_case = data.diagnosis.map({"malignant": True, "benign": False})

# %% tags=["teaching"]
print(data.groupby("diagnosis").mean_radius.agg(["count", "min", "median", "max"]).round(1))

# %% [markdown] tags=["teaching"]
# Malignant masses have the larger nuclei, the two classes overlap, and no value looks odd.
#
# ## State what the data cannot tell you
#
# Here, two numbers must come from outside the study. The first is the [prevalence](../docs/glossary.md#Prevalence)
# where the test will be used. In this file 37% of the masses are malignant, but suppose that in our clinic it is 10%.
# The second is the [threshold probability](../docs/glossary.md#Threshold-probability). Suppose that the surgeons would
# do twenty biopsies to find one cancer, which is 5%.
#
# Since 10% is above 5%, the clinic would send everyone for a biopsy if it had no test. That is the strategy to beat.
#
# ## Choose a threshold that people can use
#
# Nobody wants to remember a threshold with four digits, so we allow only multiples of 0.5. Do that *before* the search,
# by rounding each score up. (A score is above 13.5 exactly when its rounded value is, so no patient changes sides.) If
# you round the winner afterwards, the correction in the next step belongs to a different rule from the one that you
# report.

# %% tags=["teaching"]
rounded = np.ceil(data.mean_radius / 0.5) * 0.5
thresholds = np.unique(rounded)
tpp = np.array([np.mean(rounded[is_case] > threshold) for threshold in thresholds])
fpp = np.array([np.mean(rounded[~is_case] > threshold) for threshold in thresholds])
net_benefits = 0.1 * tpp - 0.9 * fpp * 0.05 / 0.95
treat_all = 0.1 - 0.9 * 0.05 / 0.95
gain = 1000 * (net_benefits.max() - treat_all)
print(f"By hand: threshold {thresholds[net_benefits.argmax()]} has an apparent gain of {gain:.0f} cases in 1,000")

# %% [markdown] tags=["teaching"]
# ## Get the verdict
#
# The package makes the same search, corrects it for [optimism](../docs/glossary.md#Optimism), and gives its interval.

# %% tags=["teaching"]
sample = infocut.Predictor.from_scores(rounded, is_case)
decision = infocut.select_strategy(sample, threshold_probability=0.05, prevalence=0.1, rng=0)
gain = decision.incremental_net_benefit
print(f"Verdict: {decision.strategy}, at threshold {decision.threshold}")
print(f"Apparent gain {1000 * gain.apparent:.0f}, corrected {1000 * gain.value:.0f}", end=" ")
print(f"(95% interval {1000 * gain.low:.0f} to {1000 * gain.high:.0f})")

# %% tags=["teaching", "hide-input"]
figure, (scores, curve) = paper.panels(1, 2, height=3.4)
infocut.plot_distributions(
    infocut.Predictor.from_scores(data.mean_radius, is_case), threshold=decision.threshold, ax=scores
)
scores.set_xlabel("Mean radius")
infocut.plot_decision_curve(sample, 0.1, threshold_probability=0.05, risks=np.linspace(0, 0.3, 121), ax=curve)
caption = f"""A: the two classes, and the chosen threshold, {decision.threshold:g}. B: the decision curve, which chooses
the threshold afresh at each threshold probability. At 5%, the vertical line, its 95% band lies well above the lines for
treating all and treating none. At the far left it does not: a clinic that must miss almost nothing should biopsy
everyone."""
paper.show(figure, "more/beyond-5-verdict", caption=caption)

# %% [markdown] tags=["teaching"]
# ## Say what it means in patients
#
# Start from the study's own counts at that threshold.

# %% tags=["teaching", "remove-input"]
_, tp, fp, fn, tn = sample.counts(decision.threshold)
paper.with_margins(np.array([[tp, fp], [fn, tn]]))

# %% [markdown] tags=["teaching"]
# The rule misses 21 of the 212 cancers and clears 276 of the 357 benign masses. Corrected for optimism, it misses 10.8%
# and clears 76.9%. Our clinic has 100 cancers and 900 benign masses in every 1,000 patients. So the rule would miss
# 10.8 cancers, and spare 692 needless biopsies.
#
# The gain does not mean that the test finds more cancers. It cannot, since the clinic would otherwise biopsy everyone.
# The surgeons count nineteen needless biopsies as one missed cancer, so sparing 692 is worth 36.4 cancers. Take away
# the 10.8 that are missed, and 25.6 are left. That is the gain.
#
# Put it to the surgeons in those terms. If ten or eleven missed cancers shock them, then their threshold probability is
# not really 5%, and you should run it again with a lower one.
#
# One command takes all these steps, and writes a report with figures and paragraphs for a manuscript:
#
# ```sh
# infocut report examples/breast_cancer.csv --score mean_radius \
#   --status diagnosis --case malignant --prevalence 0.1 \
#   --threshold-probability 0.05 --threshold-step 0.5
# ```

# %% tags=["teaching", "remove-input"]
cost = infocut.misclassification_cost(false_negative=19)
estimates = infocut.bootstrap(sample, cost, prevalence=0.1, rng=0).estimates
spared, missed = 900 * estimates["tnp"].value, 100 * (1 - estimates["tpp"].value)
assert abs(spared / 19 - missed - 1000 * gain.value) < 0.2
assert decision.strategy == "test" and infocut.select_strategy(sample, 0.003, prevalence=0.1, rng=0).strategy != "test"
paper.check_prose(
    [len(data), 4.0, 999],  # the second is the licence's version
    [is_case.mean(), 0.1, 1 / 20, 0.1, 0.05, 0.5, decision.threshold],
    [fn, tp + fn, tn, fp + tn, missed / 100, spared / 900, 100, 900, 1000, missed, spared],
    [spared, spared / 19, missed, spared / 19 - missed, 0.05],
)

# %% [markdown]
# ## The same study in screening

# %% [markdown] tags=["teaching"]
# Suppose that someone proposes to use these measurements for screening, where cancer is rare and nobody has stated the
# costs. We then choose by [information](../docs/glossary.md#Mutual-information). The default below is the file's best
# marker, `worst_concave_points`, which reflects the number of indentations in the outlines of the most indented nuclei.
# All three markers are in the [explorer](explorer.py#breast-cancer-worst-concave-points).

# %% tags=["parameters"]
marker = "worst_concave_points"  # or "mean_radius" or "mean_texture"
screening_prevalence = 0.01

# %% tags=["hide-input"]
screened = infocut.Predictor.from_scores(data[marker], is_case)
resampled = infocut.bootstrap(screened, prevalence=screening_prevalence, rng=0)
threshold = resampled.best.threshold
figure, (roc, leaf) = paper.panels(1, 2, height=3.5)
infocut.plot_roc(screened, threshold=threshold, ax=roc)
rates = {"sensitivity": resampled.estimates["tpp"].value, "specificity": resampled.estimates["tnp"].value}
expected = infocut.Table.from_rates(**rates, prevalence=screening_prevalence)
infocut.plot_leaf(expected, estimates=resampled.estimates, ax=leaf)
leaf.collections[0].remove()  # the fill between the margins, which would read as a third band
leaf.set_aspect("auto")
right_edge = min(10 * screening_prevalence, 1)
leaf.set(xlim=(0, right_edge), xticks=np.linspace(0, right_edge, 6), box_aspect=1)
for line in leaf.lines:
    if max(line.get_xdata(), default=0) > right_edge:
        line.set_clip_on(True)
caption = f"""The most informative threshold for {marker.replace("_", " ")} at prevalence {screening_prevalence:g}. A:
its place on the study's ROC curve. B: the risk after a positive result (orange) and after a negative one (blue), at
this prevalence and others nearby. Both are corrected for optimism, with 95% bands. The dotted line is the risk before
testing."""
paper.show(figure, "more/beyond-5-screening", caption=caption)

# %% tags=["remove-input"]
rows = [
    [name, f"{estimate.apparent:.1%}", f"{estimate.value:.1%}", f"{estimate.low:.1%} to {estimate.high:.1%}"]
    for name, key in {"Sensitivity": "tpp", "Specificity": "tnp", "PPV": "ppv"}.items()
    for estimate in [resampled.estimates[key]]
]
paper.tabulate([f"Positive above {threshold:g}", "Apparent", "Corrected", "95% interval"], rows)
paper.say(
    f"This threshold flags {screened.counts(threshold).fp or 'none'} of the study's {screened.n_noncases} non-cases.",
    f"In screening there are {(1 - screening_prevalence) / screening_prevalence:,.0f} non-cases for each case, so the",
    "PPV depends closely on that count.",
    f"The study can only place it between {rows[2][3].replace(' to ', ' and ')}.",
)

# %% [markdown] tags=["teaching"]
# Even those intervals assume that sensitivity and specificity travel with the test. Screening finds earlier and subtler
# disease than a clinic does, so they may not.
#
# ## What to remember
#
# Look at the data first. Bring the threshold probability from outside the study, and the prevalence too unless the
# study is a fair sample. Then decide which round values are allowed before you search. Take the verdict from the
# corrected interval, and explain it in patients found, missed and spared. When cases are rare, the PPV can hang on a
# few false alarms, so never quote one without its interval.
#
# ## Exercises
#
# **1.** Suppose that the clinic saw the same mix as the study. Would the verdict still be "test"? Guess, then change
# the prevalence from 0.1 to 0.37 in the command above, or in the call of `select_strategy`.

# %% tags=["teaching", "remove-input"]
common = infocut.select_strategy(sample, threshold_probability=0.05, prevalence=0.37, rng=0)
estimate = common.incremental_net_benefit
assert common.strategy == "inconclusive"
paper.answer(
    f"No, it is inconclusive. The gain falls to {paper.num(1000 * estimate.value, 1)} cases in 1,000, with an interval",
    f"from {paper.num(1000 * estimate.low, 1)} to {paper.num(1000 * estimate.high, 1)}. Where cancer is that common,",
    "few patients can be shown to have a risk under 5%.",
)
paper.check_prose(0.1, 0.37)

# %% [markdown] tags=["teaching"]
# **2.** In a study of CT images by [Hanley and McNeil (1982)](../docs/bibliography.md#Hanley-and-McNeil-1982), the
# highest rating was given to 33 of 51 abnormal images and to 2 of 58 normal ones. What is its PPV among 1,000 people,
# of whom 10 are cases? What if 1 or 4 of the normal images had been given it?

# %% tags=["teaching", "remove-input"]
ratings = pd.read_csv(paper.project_root() / "examples" / "ct_ratings.csv")
abnormal, normal = (
    ratings.pivot(index="status", columns="rating", values="patients").loc[["abnormal", "normal"]].to_numpy()
)
false_alarms = np.array([normal[-1], 1, 4])
tables = infocut.Table.from_counts(tp=33, fn=18, fp=false_alarms, tn=58 - false_alarms, prevalence=0.01)
paper.answer(
    f"It finds {10 * 33 / 51:.1f} cases and raises {990 * 2 / 58:.1f} false alarms, so its PPV is",
    f"{paper.pct(tables.ppv[0])}.",
    f"With one normal image it would be {paper.pct(tables.ppv[1])}, and with four {paper.pct(tables.ppv[2])}. Either",
    "count could easily have occurred.",
)
paper.check_prose(abnormal[-1], abnormal.sum(), normal[-1], normal.sum(), [1000, 10, 1, 4])
