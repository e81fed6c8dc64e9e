# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"]
# # Where the information optimum lies
#
# *Appendix.*

# %% [markdown] tags=["teaching"]
# A grower's field scores exactly 1.65, the threshold of most [information](../docs/glossary.md#Mutual-information). It
# is a borderline field. In [lesson](beyond-7-decisions.py), the border lay where a field's
# [own risk](../docs/glossary.md#Posterior-probability) equalled the grower's threshold probability. Information knows
# no costs, so what decides its border?
#
# First find the borderline field's risk. Of the 1,000 fields, 14 score between 1.6 and 1.7, and about 8 of those are
# cases. For an exact figure, multiply the prevalence [odds](../docs/glossary.md#Odds) by the ratio of the two classes'
# [densities](../docs/glossary.md#Density) at that score.

# %%
from itertools import pairwise

import numpy as np

from infocut import Table, best_threshold, paper, plot_roc

paper.use_theme()

# %% tags=["teaching"]
best = best_threshold(paper.FORECAST, prevalence=0.35)
odds = 0.35 / 0.65 * paper.CASES.pdf(best.threshold) / paper.NONCASES.pdf(best.threshold)
print(f"A borderline field has odds of {odds:.4f}, or a risk of {odds / (1 + odds):.0%}")

# %% tags=["teaching", "remove-input"]
band = -1000 * np.diff(paper.FORECAST.table([1.6, 1.7], 0.35).joint[0]).ravel()
paper.check_prose(best.threshold, [1000, band.sum(), 1.6, 1.7, band[0]])

# %% [markdown] tags=["teaching"]
# ## Which group should it join?
#
# Think of the forecast as announcing a risk: 81% to every positive field, and 26% to every negative one. At harvest,
# fine it for each field by minus the logarithm of the probability that it gave to what happened. A positive field that
# turns out a case costs −ln 0.81 = 0.21, and one that does not costs −ln 0.19 = 1.66. This fine is called the **log
# loss**. Its average over the fields is the [entropy](../docs/glossary.md#Entropy) left after the test, so the
# threshold of most information is the one with the smallest fines.
#
# Our borderline field is a case with probability 0.54. Among the positives, its expected fine is 0.54 × 0.21 + 0.46 ×
# 1.66 = 0.88. Among the negatives it is 0.54 × 1.35 + 0.46 × 0.30, which is 0.87: the same, but for rounding. It fits
# both groups equally well, and that is no accident.
#
# Write $q_+$ and $q_-$ for the two announced risks, and $b$ for a borderline field's own risk. Its expected fine in a
# group that is told $q$ is
#
# $$-b \ln q - (1 - b) \ln (1 - q).$$
#
# If one group were cheaper, we should move the threshold. So at the optimum the two fines are equal. (The move also
# shifts $q_+$ and $q_-$ a little. But each is already the best announcement for its group, so a small shift costs
# nothing.) Setting the fines equal and solving gives
#
# $$\frac{b}{1 - b} = \frac{\ln \left((1 - q_-) / (1 - q_+)\right)}{\ln (q_+ / q_-)}.$$
#
# The search knows nothing of this, so it makes a good check.

# %% tags=["teaching"]
high, low = best.table.ppv, 1 - best.table.npv
print(f"The formula gives {np.log((1 - low) / (1 - high)) / np.log(high / low):.4f}")

# %% tags=["teaching", "remove-input"]
own_risk, announced = round(odds / (1 + odds), 2), np.round([high, low], 2)
fines = -np.log([announced, 1 - announced]).round(2)
expected_fines = [own_risk, 1 - own_risk] @ fines
paper.check_prose(
    [*announced, announced[0], fines[0, 0], 1 - announced[0], fines[1, 0], own_risk],
    [[own_risk, fines[0, group], 1 - own_risk, fines[1, group], expected_fines[group]] for group in (0, 1)],
)

# %% [markdown] tags=["teaching"]
# [Youden's index](../docs/glossary.md#Youden's-index) has a simpler border. It gains from each case and loses from each
# non-case above the threshold, as shares of their classes, so for smooth distributions its optimum lies where the two
# densities are equal. No prevalence enters into that.

# %% [markdown]
# ## Three optima as prevalence changes

# %% [markdown] tags=["teaching"]
# How do the three criteria of the papers respond when cases become commoner? The default here is the information
# paper's first scenario.

# %% tags=["parameters"]
scenario = "scenario-1"

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model = source.model

# %% tags=["hide-input"]
paper.say(str(source))
labels = {"information": "information", "youden": "Youden's J", "psep": "PSEP"}
prevalences = np.linspace(0.04, 0.96, 47)
optima = {name: [best_threshold(model, name, prevalence=p) for p in prevalences] for name in ("information", "psep")}
optima["youden"] = [best_threshold(model, "youden", prevalence=0.5)] * len(prevalences)


def trace_optimum(name, first, last, depth=0):
    """Return (prevalence, optimum) pairs after ``first``, closer where it moves fast, and None at a true jump."""
    if abs(first[1].table.tpp - last[1].table.tpp) < 0.08:
        return [last]
    if depth == 7:
        return [None, last]
    p = (first[0] + last[0]) / 2
    middle = p, best_threshold(model, name, prevalence=p)
    return trace_optimum(name, first, middle, depth + 1) + trace_optimum(name, middle, last, depth + 1)


figure, (left, right) = paper.panels(1, 2, height=3.2)
for (name, label), dashes, color in zip(labels.items(), ["-", "--", "-."], ["C0", "C2", "C3"], strict=True):
    pairs = list(zip(prevalences, optima[name], strict=True))
    path = [pairs[0], *(pair for ends in pairwise(pairs) for pair in trace_optimum(name, *ends))]
    x, thresholds, sensitivities = np.transpose(
        [(pair[0], pair[1].threshold, pair[1].table.tpp) if pair else [np.nan] * 3 for pair in path]
    )
    right.plot(x, sensitivities, dashes, color=color, label=label, gid=f"{name} optimum")
    left.plot(x, np.where(np.isinf(thresholds), np.nan, thresholds), dashes, color=color, gid=f"{name} optimum")
steady = np.array([result.threshold for result in optima["information"] + optima["youden"]])
margin = max(np.ptp(steady), np.ptp(model.span(0.2)) / 2)
limits = max(left.get_ylim()[0], steady.min() - margin), min(left.get_ylim()[1], steady.max() + margin)
lowest_score = min(family.frozen.support()[0] for family in (source.cases, source.noncases))
limits = max(limits[0], lowest_score), limits[1]
left.set(xlim=(0, 1), ylim=limits, xlabel="Prevalence", ylabel="Best threshold")
left.ticklabel_format(axis="y", useOffset=False)
right.set(xlim=(0, 1), ylim=(-0.03, 1.03), xlabel="Prevalence", ylabel="Share of cases found there")
paper.key(figure)
first, last = (source.label(optima["information"][end].threshold) for end in (0, -1))
infinite = sum(result.at_infinity for result in optima["psep"])
caption = f"""Each criterion's best threshold (A), and the sensitivity there (B). Youden's never moves. The information
optimum is {first} at prevalence 0.04 and {last} at 0.96. """
if any(not result.at_infinity and not limits[0] <= result.threshold <= limits[1] for result in optima["psep"]):
    caption += "PSEP's swings so widely that it leaves panel A. "
if infinite:
    caption += f"PSEP has no finite optimum at {infinite} of the {len(prevalences)} prevalences drawn."
paper.show(figure, f"more/beyond-2-optima--{scenario}", caption=caption)
if source.has_prevalence:
    stated = best_threshold(model, prevalence=source.prevalence)
    paper.say(
        f"At this scenario's own prevalence, {source.prevalence:g}, information is greatest {source.place(stated)}."
    )

# %% [markdown]
# ## Contours on the ROC plot

# %% [markdown] tags=["teaching"]
# Can you see the optimum on the ROC plot itself? At one prevalence, every point of the square has its own information,
# so we can draw that as contours, like heights on a map.

# %% tags=["hide-input"]
fpp, tpp = np.meshgrid(*[(1 - np.cos(np.linspace(0, np.pi, 121))) / 2] * 2)
figure, axes = paper.panels(1, 3, height=2.8)
for ax, p in zip(axes, [0.1, 0.5, 0.9], strict=True):
    top = best_threshold(model, prevalence=p)
    height = Table.from_rates(sensitivity=tpp, specificity=1 - fpp, prevalence=p).information * (tpp > fpp)
    ax.contour(fpp, tpp, height, levels=height.max() * np.linspace(0.1, 0.9, 9), colors="0.75", linewidths=0.5)
    ax.contour(
        fpp, tpp, height, levels=[min(top.value, 0.999 * height.max())], colors="C1", linewidths=1, linestyles="--"
    )
    plot_roc(model, signs={"information": top.threshold}, marks=paper.round_marks(model, most=3), ax=ax)
    paper.title(ax, f"Prevalence {p}")
paper.key(figure)
caption = """Information as a landscape over the ROC square. The grey contours are tenths of what a perfect test would
give. The star is the highest point that the ROC curve reaches, and the dashed line is the contour through it."""
paper.show(figure, f"more/beyond-2-contours--{scenario}", caption=caption)

# %% [markdown] tags=["teaching"]
# [Metz, Goodenough and Rossmann (1973)](../docs/bibliography.md#Metz-Goodenough-and-Rossmann-1973) drew such contours.
# Youden's would be straight lines, parallel to the diagonal. The information contours bend the same way as an ROC curve
# does, so the two can run close together for a long way. Where they do, the optimum is flat, and a sample will have
# trouble finding it.
#
# ## What to remember
#
# Where risk changes smoothly with the score, a borderline subject at the information optimum fits the positive and the
# negative group equally well. Its risk is set by the two predictive values, and not by anything that a mistake costs
# you. Where one class stops abruptly, the optimum may sit on that edge instead. Youden's threshold ignores the
# prevalence, and the information threshold does not.
#
# ## Exercises
#
# **1.** What is the risk of a field that scores exactly Youden's threshold?

# %% tags=["teaching", "remove-input"]
youden = best_threshold(paper.FORECAST, "youden", prevalence=0.35).threshold
youden_odds = 0.35 / 0.65 * paper.CASES.pdf(youden) / paper.NONCASES.pdf(youden)
paper.answer(
    f"The two densities are equal there (their ratio is {paper.CASES.pdf(youden) / paper.NONCASES.pdf(youden):.3f}), "
    "so the score",
    f"changes nothing, and the risk is the prevalence: {paper.pct(youden_odds / (1 + youden_odds))}.",
)

# %% [markdown] tags=["teaching"]
# **2.** An information optimum has $q_+ = 0.9$ and $q_- = 0.1$. What is the risk of a borderline subject? What if $q_-$
# is 0.01?

# %% tags=["teaching", "remove-input"]
ratios = [np.log((1 - low) / 0.1) / np.log(0.9 / low) for low in (0.1, 0.01)]
paper.answer(
    f"The odds are ln 9 / ln 9 = {ratios[0]:.0f}, so {paper.pct(ratios[0] / (1 + ratios[0]))}.",
    f"With 0.01 they are {ratios[1]:.2f}, so {paper.pct(ratios[1] / (1 + ratios[1]))}:",
    "a very clean negative group is worth protecting, so doubtful subjects are sent to the other.",
)
paper.check_prose(0.9, 0.1, 0.01)
