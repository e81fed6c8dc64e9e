# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"]
# # Two gaps in the information paper
#
# *Information paper, Table 1 and section 3.*

# %% [markdown] tags=["teaching"]
# Suppose that a forecast's manual says "spray above 9", and does not give the units. You could try each likely unit
# until the manual's own worked example came out right. Two of the information paper's scenarios need that kind of
# detective work. This appendix is for readers who want to check our reproduction. Our copy of the paper lacks the
# figures and their captions, which may say more. You do not need this appendix in order to choose a threshold.
#
# For each scenario the paper prints three numbers: the threshold that gives most information at any of nine
# prevalences, that information $I_{\max}$, and the [capacity](../docs/glossary.md#Channel-capacity) $C$ there
# ([lesson](information-3-results.py)). We can compute the same three under any reading of its Table 1.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, paper

paper.use_theme()


# %% tags=["teaching"]
def compute_reported_values(cases, noncases):
    thresholds = np.arange(1, 31)
    table = Predictor.from_distributions(cases, noncases).table(thresholds, paper.PREVALENCES[:, None])
    peaks = (table.information * table.above_diagonal).max(axis=0)
    return thresholds[peaks.argmax()], peaks.max(), table.capacity[peaks.argmax()]


print(
    "Scenario 2: threshold {}, I_max {:.3f}, C {:.3f}".format(*compute_reported_values(stats.chi2(10), stats.chi2(7)))
)


# %% tags=["hide-input"]
def get_published_values(name):
    """The threshold, I_max and C that the paper prints for a scenario."""
    printed = {row.claim: row.published for row in paper.verdicts("information", "3", name)}
    claims = ["Threshold of the largest I_max", "Largest I_max", "Capacity C at that threshold"]
    return [float(printed[claim]) for claim in claims]


# %% tags=["teaching", "remove-input"]
assert np.round(compute_reported_values(stats.chi2(10), stats.chi2(7)), 3).tolist() == get_published_values(
    "scenario-2"
)

# %% [markdown] tags=["teaching"]
# Scenario 2 is fully specified, and those are the paper's numbers. So the method can be trusted on the other two.
#
# ## The mean of what
#
# Scenario 1's scores are *lognormal*: their logarithms are normal. Table 1 gives each class a "mean" and an "s.d.",
# which could describe the score or its logarithm. We try both.


# %% tags=["teaching"]
def create_from_moments(mean, sd):
    """Return the lognormal distribution whose scores have this mean and standard deviation."""
    log_variance = np.log(1 + (sd / mean) ** 2)
    return stats.lognorm(np.sqrt(log_variance), scale=mean * np.exp(-log_variance / 2))


of_score = compute_reported_values(create_from_moments(2.5, 0.3), create_from_moments(2.0, 0.4))
of_logarithm = compute_reported_values(stats.lognorm(0.3, scale=np.exp(2.5)), stats.lognorm(0.4, scale=np.exp(2.0)))

# %% tags=["teaching", "remove-input"]
readings = {
    "The paper prints": get_published_values("scenario-1"),
    "Of the score": of_score,
    "Of its logarithm": of_logarithm,
}
paper.tabulate(
    ["Reading", "Threshold", "I<sub>max</sub>", "C"],
    [[name, int(values[0]), *values[1:]] for name, values in readings.items()],
)
assert np.round(readings["Of its logarithm"], 3).tolist() == get_published_values("scenario-1")

# %% [markdown] tags=["teaching"]
# Only the second reading gives the paper's numbers, and it gives all three.
#
# ## The missing scale
#
# Scenario 3's distributions have a shape but no *scale*: no unit for the score. A scale shared by both classes cannot
# change the [ROC curve](../docs/glossary.md#ROC-curve). It does decide which points of that curve the whole-number
# thresholds land on, so we try a range of scales.

# %% tags=["parameters"]
smallest_scale = 1
largest_scale = 30

# %% tags=["teaching", "hide-input"]
scales = np.arange(10 * smallest_scale, 10 * largest_scale + 1) / 10
results = np.array(
    [compute_reported_values(stats.invgamma(3, scale=scale), stats.invgamma(6, scale=scale)) for scale in scales]
)
matches = (results.round(3) == get_published_values("scenario-3")).all(axis=1)
figure, ax = paper.panels(height=3)
ax.plot(scales, results[:, 1], linewidth=1, gid="I_max")
if matches.any():
    ax.plot(scales[matches], results[matches, 1], "o", color="C1", markersize=3, gid="matches", label="all three agree")
    ax.legend(loc="lower right")
ax.set(xlabel="Scale of both distributions", ylabel="Greatest information (nats)", ylim=(0.145, 0.161))
matching_runs = [
    run for run in np.split(scales[matches], np.flatnonzero(np.diff(scales[matches]) > 0.15) + 1) if len(run)
]
caption = """The greatest information of Scenario 3 at each scale. It is highest when a whole number happens to fall on
the true optimum, and dips when that lies between two whole numbers. The deepest dips run off the plot. """
if matching_runs:
    scale_ranges = paper.listed(f"{run[0]:g} to {run[-1]:g}" for run in matching_runs)
    caption += f"All three numbers agree with the paper at scales {scale_ranges}."
else:
    caption += f"No scale from {smallest_scale} to {largest_scale} gives all three of the paper's numbers."
paper.show(figure, "more/information-3-gaps", caption=caption)

# %% [markdown] tags=["teaching"]
# The usual default, a scale of 1, does not fit. A scale of 20 does, and so do a few others. It is a round number, and
# it is also Scenario 4's scale, so the book uses it. But we chose it *because* it gives the paper's numbers, so their
# agreement is no independent check. We mark such results **inferred**, not reproduced.
#
# ## Two swapped references
#
# One more slip changes no number. Section 2.2 cites its reference 9 for Scenario 2 and 10 for Scenario 1, and the
# footnotes of Table 1 have them the other way round.

# %% tags=["teaching", "remove-input"]
for scale, fits in (1, False), (20, True):
    values = compute_reported_values(stats.invgamma(3, scale=scale), stats.invgamma(6, scale=scale))
    assert (np.round(values, 3).tolist() == get_published_values("scenario-3")) == fits
paper.check_prose(9, [1, 20], 10)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# A paper's own results can often fill the gaps in its methods. A number that you used to fill a gap can no longer serve
# to check the paper.
#
# ## Exercises
#
# **1.** With a scale of 1, nearly all of Scenario 3's scores lie below 1. What does that do to a search over the
# thresholds 1 to 30?

# %% tags=["teaching", "remove-input"]
threshold, peak, _ = compute_reported_values(stats.invgamma(3), stats.invgamma(6))
paper.answer(
    f"Every threshold tried is too high. The best of them is the lowest, {threshold}, and gives only {peak:.3f} nats.",
    "An optimum at the edge of a grid is a warning that the grid is in the wrong place.",
)
paper.check_prose(1, 1, [1, 30])

# %% [markdown] tags=["teaching"]
# **2.** Would Scenario 3's AUC have helped to find the scale, had the paper printed it?

# %% tags=["teaching", "remove-input"]
areas = [
    Predictor.from_distributions(stats.invgamma(3, scale=scale), stats.invgamma(6, scale=scale)).auc
    for scale in (1, 20)
]
paper.answer(
    f"No. It is {areas[0]:.3f} at scale 1 and {areas[1]:.3f} at scale 20, because a change of unit changes no ranks."
)
