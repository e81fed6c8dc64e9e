# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["subgroups"]
# # Guidance, not prescription
#
# *Information paper, section 4: the discussion.*

# %% [markdown] tags=["teaching"]
# Our 1,000 fields are not all alike. Say that 500 lie on dry hills, where 50 will be cases, and 500 in wet valleys,
# where 300 will. That still makes 350. Should each group have its own threshold?
#
# The paper raises this with a clinical example, a cancer that is commoner in one sex. If cases score the same way in
# both places, and so do non-cases, the two groups share one [ROC curve](../docs/glossary.md#ROC-curve). They have
# different [PROC curves](../docs/glossary.md#PROC-curve), and different curves of
# [information](../docs/glossary.md#Mutual-information). So find each group's most informative threshold, and see what
# it would lose by using the one for all the fields together, 1.65.

# %%
from itertools import product

import numpy as np
from scipy import stats

from infocut import Predictor, best_threshold, paper, plot_information, plot_proc, select_strategy

paper.use_theme()

# %% tags=["teaching"]
thresholds = np.linspace(0, 4, 401)
for group, share in {"hills": 0.1, "valleys": 0.6}.items():
    information = paper.FORECAST.table(thresholds, share).information
    common = paper.FORECAST.table(1.65, share)
    print(
        f"{group:8} best at {thresholds[information.argmax()]:.2f}"
        f" (the package: {best_threshold(paper.FORECAST, prevalence=share).threshold:.2f});"
        f" 1.65 keeps {common.information / information.max():.0%}, with PPV {common.ppv:.0%}"
    )

# %% [markdown] tags=["teaching"]
# Measured in nats, one threshold serves both groups well. But the same positive result means a risk of 46% on the hills
# and 92% in the valleys, and that matters once money is at stake.
#
# Take growers whose [threshold probability](../docs/glossary.md#Threshold-probability) is 50%. On the hills, a positive
# field's risk is below that, so spraying on this rule loses money: it sprays 19 cases and 22 non-cases, and at that
# threshold probability each false alarm cancels a case. The threshold that saves them most is 2.46 on the hills and
# 0.60 in the valleys. (The next lesson shows how to find it.) At our usual 30%, the hills should use 2.01, and the
# valleys should spray every field. So groups can share a threshold for information, and still need quite different ones
# for a decision.

# %% tags=["teaching", "remove-input"]
shares = np.array([0.1, 0.6])
assert select_strategy(paper.FORECAST, 0.3, prevalence=0.6).strategy == "treat_all"
assert paper.FORECAST.table(1.65, 0.1).net_benefit(0.5) < 0
paper.check_prose(
    [1000, 500, 500 * shares[0], 500, 500 * shares[1], 500 * shares.sum()],
    best_threshold(paper.FORECAST, prevalence=0.35).threshold,
    paper.FORECAST.table(1.65, shares).ppv,
    [0.5, *500 * paper.FORECAST.table(1.65, 0.1).joint[0]],
    [*(select_strategy(paper.FORECAST, 0.5, prevalence=share).threshold for share in shares)],
    [0.3, select_strategy(paper.FORECAST, 0.3, prevalence=0.1).threshold],
)

# %% [markdown]
# ## Subgroups side by side

# %% [markdown] tags=["teaching"]
# The paper suggests drawing each subgroup's curves, to preview how much they differ. The defaults are our hills, with
# the lower prevalence, and our valleys. In the [explorer](explorer.py#example-5), you can move from one to the other.

# %% tags=["parameters"]
scenario = "example-5"
prevalences = [0.1, 0.6]  # of the subgroups

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model = source.model

# %% tags=["hide-input"]
paper.say(str(source))
optima = [best_threshold(model, prevalence=p) for p in prevalences]
marks = paper.round_marks(model, prevalences, most=3)
figure, (proc, information) = paper.panels(1, 2, height=3.7)
for p, best in zip(prevalences, optima, strict=True):
    plot_proc(model, p, signs={"information": best.threshold}, marks=marks, ax=proc)
    plot_information(model, p, signs={"information": best.threshold}, label=f"prevalence {p:g}", ax=information)
handles, labels = information.get_legend_handles_labels()
entries = {label: handle for label, handle in zip(labels, handles, strict=True) if label.startswith("prevalence")}
for ax in proc, information:
    if ax.get_legend():
        ax.get_legend().remove()
figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=min(len(entries), 4))
ranges = [best.near(0.95) for best in optima]
shared_ranges = [
    (max(low for low, _ in combination), min(high for _, high in combination)) for combination in product(*ranges)
]
spans = [f"from {source.label(low)} to {source.label(high)}" for low, high in shared_ranges if low < high]
overlap = "No one threshold keeps 95% in all the groups."
if spans:
    overlap = f"Any threshold {' or '.join(spans)} does that in every group."
caption = f"""Each subgroup's PROC curve (A) and information (B). Stars mark the optima. Shading marks the thresholds
that keep 95% of a group's greatest information. {overlap}"""
paper.show(figure, "more/information-4-subgroups", caption=caption)

# %% [markdown] tags=["teaching"]
# ## Look at the neighbours
#
# The paper is firm that $I_{\max}$ is guidance and no more. It tells you where to look. What you adopt should depend on
# the sensitivity, specificity and predictive values nearby, and the first paper says the same of PSEP. Here are the
# neighbours of our forecast's optimum.

# %% tags=["teaching", "remove-input"]
max_information = best_threshold(paper.FORECAST, prevalence=0.35).value
rows = []
for threshold in 1.3, 1.65, 2.0:
    rule = paper.FORECAST.table(threshold, 0.35)
    rows.append([f"{threshold:g}", paper.pct(rule.information / max_information), *paper.fields(rule)[0]])
paper.tabulate(["Threshold", "Information kept", "Cases found", "False alarms"], rows)

# %% [markdown] tags=["teaching"]
# Information can hardly tell these rules apart, but a grower can. Going from 2 down to 1.3 saves 54 more crops, for 48
# more wasted sprays. Whether that is a good trade is a question of costs, which [lesson](beyond-7-decisions.py) takes
# up.
#
# ## What the paper printed
#
# The discussion prints no numbers. It opens with the verdict of
# [Vermont and others (1991)](../docs/bibliography.md#Vermont-and-others-1991), who found that an ROC curve alone is not
# enough to choose a threshold, but that PROC curves are erratic and hard to read. The paper's answer is the plot of
# information against the threshold, as in panel B above. It takes the predictive values into account, and it is easy to
# read.
#
# The paper adds that the method works for curves from real data too. It prefers this plot to contours drawn on the ROC
# plot, and you can compare the two in [Appendix](beyond-2-optimum.py).
#
# ## What to remember
#
# Subgroups that differ only in prevalence share a sensitivity and a specificity, but not their predictive values. Their
# most informative thresholds may be close, while the thresholds that save them most money are far apart. If one rule
# must serve people whose costs you do not know, choose among the information optimum and its neighbours, and give each
# group its two risks, for the rule will not pay for everyone. If you know the costs, choose by them, as the next lesson
# does: that threshold may lie far from the information optimum.
#
# ## Exercises
#
# **1.** A valley field tests negative at threshold 1.65, and a hill field tests positive. Which is more likely to be a
# case? The sensitivity there is 38%, and the specificity 95%.

# %% tags=["teaching", "remove-input"]
hill_ppv, valley_risk = paper.FORECAST.table(1.65, 0.1).ppv, paper.FORECAST.table(1.65, 0.6).one_minus_npv
paper.answer(
    f"The valley field, just: its risk is {paper.pct(valley_risk)}, against {paper.pct(hill_ppv)}. "
    "Where a field lies can matter more than its result."
)
extra_positives = paper.fields(paper.FORECAST.table(1.3, 0.35))[0] - paper.fields(paper.FORECAST.table(2, 0.35))[0]
rates = paper.FORECAST.table(1.65, 0.35)
paper.check_prose([2, 1.3, *extra_positives], [1.65, rates.tpp, rates.tnp])

# %% [markdown] tags=["teaching"]
# **2.** Suppose that valley air also adds 1 to every field's score, case or not. Can the groups still share threshold
# 1.65?

# %% tags=["teaching", "remove-input"]
valleys = Predictor.from_distributions(stats.norm(2.134, 1.704), stats.norm(1, 1))
valley_optimum, shared = best_threshold(valleys, prevalence=0.6), valleys.table(1.65, 0.6)
paper.answer(
    f"Not well. The valleys' optimum moves up by 1, to {valley_optimum.threshold:.2f}, and 1.65 keeps only "
    f"{paper.pct(shared.information / valley_optimum.value)} of",
    f"their information, with a specificity of {paper.pct(shared.tnp)}. "
    "With data, `infocut threshold --by` shows such a difference.",
)
paper.check_prose(1, 1.65)
