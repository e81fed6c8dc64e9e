# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"]
# # From a trial to curves
#
# *Information paper, section 2.1.*

# %% [markdown] tags=["teaching"]
# So far we have known the two distributions exactly. Nobody does. Where do the curves come from in practice?
#
# From a trial of unsprayed crops, each observed twice. Early in the season it gets its
# [risk score](../docs/glossary.md#Risk-score). At the end, its disease or yield is measured: the **gold standard**,
# which is accurate but comes too late to act on. Crops whose loss mattered economically are the cases.
# [Johnson, Alldredge and Vakoch (1996)](../docs/bibliography.md#Johnson-Alldredge-and-Vakoch-1996) built a forecast of
# potato late blight from records of this kind: rainy days in spring, and whether blight broke out that year. A clinical
# study has the same form, with a marker and a final diagnosis.
#
# ## Ten crops by hand
#
# | State at harvest | Scores in spring |
# |---|---|
# | case | 0.4, 1.3, 1.9, 3.0 |
# | non-case | −1.2, −0.5, 0.1, 0.6, 0.9, 1.5 |
#
# At threshold 1, three of the four cases are positive and one of the six non-cases. Counting takes the place of areas,
# and each observed score is a threshold to try.

# %%
import numpy as np

from infocut import Predictor, paper, plot_distributions, plot_proc, plot_roc

paper.use_theme()

# %% tags=["teaching"]
scores = np.array([0.4, 1.3, 1.9, 3.0, -1.2, -0.5, 0.1, 0.6, 0.9, 1.5])
is_case = np.arange(10) < 4
tpp, fpp = np.mean(scores[is_case] > 1), np.mean(scores[~is_case] > 1)
print(f"By counting:    TPP {tpp:.3f}, FPP {fpp:.3f}")

small_table = Predictor.from_scores(scores, is_case).table(1, prevalence=0.35)
print(f"By the package: TPP {small_table.tpp:.3f}, FPP {small_table.fpp:.3f}")

# %% [markdown] tags=["teaching"]
# ## Take the prevalence from elsewhere
#
# In this trial three of the four positive crops are cases, so its PPV is 75%. Do not pass that on to a grower. A trial
# is often given more than its share of cases, so that there are enough to study, and its rows then mislead.
#
# Take only the columns from the trial. Take the [prevalence](../docs/glossary.md#Prevalence) from the fields where the
# forecast will be used, and put the two together with [Bayes' rule](../docs/glossary.md#Bayes'-rule). This assumes that
# cases there score like the trial's cases, and non-cases like its non-cases. A trial of only the worst outbreaks would
# break that assumption. Of our 1,000 fields, three quarters of the 350 cases would be positive, and a sixth of the 650
# non-cases.

# %% tags=["teaching"]
true_positives, false_positives = 350 * tpp, 650 * fpp
print(f"PPV by counting:    {true_positives / (true_positives + false_positives):.3f}")
print(f"PPV by the package: {small_table.ppv:.3f}")

# %% tags=["teaching", "remove-input"]
paper.check_prose(scores, 1, [is_case[scores > 1].mean(), 1000, 350, 650])

# %% [markdown]
# ## A larger trial

# %% [markdown] tags=["teaching"]
# Ten crops are too few to draw a curve. Let us make up a larger trial from a model, so that we can compare its curves
# with the truth. The default model is our forecast.

# %% tags=["parameters"]
scenario = "example-5"
crops = 200
prevalence = None  # None takes the scenario's own, or 0.3 if it states none
threshold = 1

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence, 0.3)

# %% tags=["hide-input"]
case_count = min(max(round(crops * p), 1), crops - 1)
trials = [
    Predictor.from_scores(
        np.r_[source.cases.frozen.ppf(shares[:case_count]), source.noncases.frozen.ppf(shares[case_count:])],
        np.arange(crops) < case_count,
        lower_is_case=source.lower_is_case,
    )
    for shares in np.random.default_rng(0).random((21, crops))
]
sample = sorted(trials, key=lambda trial: trial.auc)[len(trials) // 2]
paper.say(
    str(source),
    f"We draw {crops:,} crops from these distributions, {case_count:,} of them cases.",
    f"We run {len(trials)} such trials, and look closely at the one with the middle AUC.",
)
_, tp, fp, fn, tn = sample.counts(threshold)
paper.with_margins(np.array([[tp, fp], [fn, tn]]))
observed, true = sample.table(threshold, p), model.table(threshold, p)
paper.say(
    f"At threshold {source.label(threshold)} the trial shows a sensitivity of {paper.pct(observed.tpp)}",
    "and a specificity of",
    f"{paper.pct(observed.tnp)}. The true values are {paper.pct(true.tpp)} and {paper.pct(true.tnp)}.",
)

# %% tags=["hide-input"]
figure, (left, middle, right) = paper.panels(1, 3, height=2.8)
marks = paper.round_marks(model, [p], most=5)
marks = marks[model.table(marks, p).ppv > p + 0.05]  # clear of the crowd at the prevalence
reference_style = {"marks": [], "color": "black", "linewidth": 0.8, "alpha": 1}
other_style = {"marks": [], "color": "0.8", "linewidth": 0.4, "alpha": 1}
for index, other in enumerate(trial for trial in trials if trial is not sample):
    plot_roc(other, **other_style, label=None if index else "the other trials", ax=middle)
    plot_proc(other, p, **other_style, ax=right)
plot_distributions(sample, threshold=threshold, ax=left)
plot_roc(model, **reference_style, label="the truth", ax=middle)
plot_roc(sample, threshold=threshold, marks=marks, label="the trial", ax=middle)
plot_proc(model, p, **reference_style, ax=right)
plot_proc(sample, p, threshold=threshold, marks=marks, ax=right)
left.set_box_aspect(1)
figure.legend(loc="outside lower center", handles=middle.get_legend_handles_labels()[0], ncols=3)
caption = f"""The middle trial's scores (A), ROC curve (B) and PROC curve (C). The diamond is threshold
{source.label(threshold)}, and any numbered dots are other thresholds. Each step is one crop. The grey curves are the
other {len(trials) - 1} trials, any of which you might have had instead."""
paper.show(figure, "more/information-2.1-background", caption=caption)

# %% [markdown] tags=["teaching"]
# Near either end of the scale, one predictive value rests on a handful of crops, and a single crop can swing it. That
# is why the paper studies the *shapes* of curves on exact distributions, as the next lessons do.
# [Lesson](practice-bootstrap.py) returns to trials.
#
# ## What the paper printed
#
# This section gives definitions and no numbers. Its identities are Bayes' rule, and the sum that the rule divides by:
# all the positives are the true ones plus the false ones. We used both above.
#
# ## What to remember
#
# A trial gives the sensitivity and specificity, by counting. The prevalence must come from the place where the test
# will be used. A curve from a trial is one of many that the same forecast could have given, and the ends of a PROC
# curve are the least certain part.
#
# ## Exercises
#
# **1.** At threshold 1, one of the six negative crops is a case. What risk would a negative result leave in our 1,000
# fields?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"The rule would miss 350 × 1/4 = {350 / 4:g} cases and clear 650 × 5/6 = {650 * 5 / 6:.0f} non-cases.",
    f"So the risk is {paper.pct(small_table.one_minus_npv)}, a little under the trial's one in six, because our fields",
    "hold fewer cases than the trial did.",
)
assert small_table.one_minus_npv < is_case[scores <= 1].mean() == 1 / 6
paper.check_prose(1, 1000)

# %% [markdown] tags=["teaching"]
# **2.** At threshold 1.6 the ten crops give a PPV of 100%. Should you believe it?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"No: it rests on {np.sum(scores > 1.6)} crops. If they came from our forecast, the true PPV at that threshold",
    f"is {paper.pct(paper.FORECAST.table(1.6, 0.35).ppv)}.",
)
paper.check_prose(1.6, is_case[scores > 1.6].mean())
