# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["appendix"]
# # An atlas of PROC curves
#
# *Appendix.*

# %% [markdown] tags=["teaching"]
# A colleague shows you a [PROC curve](../docs/glossary.md#PROC-curve) that swings across the whole square, and asks
# whether something is wrong with her forecast. Can you tell from the shape? The information paper says that these
# shapes have no vocabulary yet. But you can predict them by looking at the two tails of the scores.
#
# Of our 1,000 fields, 49 score above 3, and 48 of them are cases. Above 4 there are 16, all cases. So PPV is heading
# for 1, and the curve will end on the top edge. At the other end, 3 of the 4 fields below −3 are cases too. So the risk
# after a *negative* result is also heading for 1, and the curve starts on the right edge.
#
# What decides this is the **likelihood ratio of a score**, $L(x)$: how many times commoner the score $x$ is among cases
# than among non-cases. It is the ratio of the two classes' [densities](../docs/glossary.md#Density). If $L$ grows
# without limit in a tail, then far enough out nearly every field is a case, whatever the prevalence. If $L$ falls to 0,
# nearly none is. For our forecast it grows at both ends.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, curve_shape, paper, plot_proc

paper.use_theme()

# %% tags=["teaching"]
scores = np.array([-4, -3, -0.6, 3, 4])
print("L at", scores, "is", (paper.CASES.pdf(scores) / paper.NONCASES.pdf(scores)).round(1).tolist())
print("Its limits at the two ends:", curve_shape(paper.FORECAST).ratio_limits)

# %% tags=["teaching", "remove-input"]
above_3, above_4 = (paper.fields(paper.FORECAST.table(threshold, 0.35))[0] for threshold in (3, 4))
below, limits = paper.fields(paper.FORECAST.table(-3, 0.35))[1], paper.FORECAST.limits.at(0.35)
assert above_4[1] == 0
paper.check_prose(
    [1000, above_3.sum(), 3, above_3[0], 4, above_4.sum(), limits.ppv[1]],
    [below[0], below.sum(), -3, limits.one_minus_npv[0]],
    0,
)

# %% [markdown] tags=["teaching"]
# So each end of the curve lies on an edge of the square, as follows.
#
# | At the end where | $L$ falls to 0 | $L$ grows without limit |
# |---|---|---|
# | everyone is positive | left edge | right edge |
# | nobody is positive | bottom edge | top edge |
#
# If $L$ levels off instead, the curve ends inside the square. $L$ is also the slope of the
# [ROC curve](../docs/glossary.md#ROC-curve), which is therefore [proper](../docs/glossary.md#Proper) exactly when $L$
# never falls. For two normal classes, the wider one wins both tails, and that leaves three kinds of curve. Each row of
# the atlas has one spread, and each column one mean.

# %% [markdown]
# ## The atlas

# %% tags=["parameters"]
means = [0.5, 1, 2, 3]  # of the cases
spreads = [0.5, 0.8, 1, 1.25, 2]  # their standard deviations
prevalence = 0.5

# %% tags=["hide-input"]
figure, axes = paper.panels(
    len(spreads), len(means), height=0.6 + min(1.65, 6.8 / len(means)) * len(spreads) + (len(spreads) == 1), share=True
)
axes = np.atleast_1d(axes)
for ax, (sd, mean) in zip(axes, [(sd, mean) for sd in spreads for mean in means], strict=True):
    model = Predictor.from_distributions(stats.norm(mean, sd), stats.norm())
    plot_proc(model, prevalence, marks=[mean / 2], ax=ax)
    ends = model.limits.at(prevalence)
    for end, marker, label in (0, "o", "everyone positive"), (1, "v", "nobody positive"):
        ax.plot(ends.one_minus_npv[end], ends.ppv[end], marker, color="C1", ms=4, clip_on=False, zorder=4, label=label)
    ax.set(xlabel="1 − NPV", ylabel="PPV", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.set_title("", loc="right")
    ax.set_title(f"mean {mean:g}, sd {sd:g}", size=7.5, pad=6)
paper.outer_labels(axes)
paper.key(figure)
caption = f"""Binormal PROC curves at prevalence {prevalence:g}. Non-cases have mean 0 and standard deviation 1, and
each panel gives the cases'. The numbered dot is the threshold midway between the two means. The spread decides where a
curve ends, and a greater mean brings it nearer to the top-left corner."""
paper.show(figure, "more/beyond-3-atlas", caption=caption)

# %% [markdown] tags=["teaching"]
# - **Cases narrower than non-cases.** Non-cases win both tails. The curve runs from the left edge to the bottom edge,
#   and must cross the diagonal.
# - **Equal spreads.** $L$ climbs all the way. The curve runs from the left edge to the top edge, and never turns back.
# - **Cases wider**, as in our forecast. Cases win both tails. The curve runs from the right edge to the top edge, and
#   must cross the diagonal.
#
# Where is the crossing? Write $\mu$ and $\sigma$ for the cases' mean and standard deviation, with the non-cases' at 0
# and 1. A threshold $s$ flags the same share of both classes when it lies equally many standard deviations from both
# means, that is, when $(s - \mu) / \sigma = s$. So $s = \mu / (1 - \sigma)$. For our forecast that is 1.134 / (1 −
# 1.704), or −1.61. A larger mean, or spreads that are nearly equal, push the [hook](../docs/glossary.md#Hook) further
# out, and fewer subjects lie in it. Wherever a curve is pale, its odd look is a statement about the model and not about
# any data.
#
# So is something wrong with your colleague's forecast? The swing alone does not show that, since any two normal classes
# of unequal spread give one. The far ends of a curve usually stand for very few subjects. What matters in practice is
# how far left and how high the rest of it reaches, because that decides whom the forecast can serve. In our fields, the
# forecast never leaves a risk under about one in five, so it is of no use to a grower with a very cheap spray
# ([lesson](beyond-7-decisions.py#When-no-threshold-pays)).
#
# ## The paper's open question
#
# The information paper found no published verdict on whether Scenarios 3 and 4 are proper. Dividing one density by the
# other settles it.
#
# | Scenario | $L(x)$ is proportional to | So it is |
# |---|---|---|
# | 2 | $x^{3/2}$ | proper |
# | 3 | $x^{3}$ | proper |
# | 4 | $x^{7} e^{x/2 - (x/20)^{10}}$ | improper: it rises, then falls |
#
# Scenario 1 is binormal on the logarithmic scale with the cases narrower, so it is improper too.

# %% tags=["teaching", "remove-input"]
assert paper.reads(paper.FORECAST.curve(0.35)[1].one_minus_npv.min(), "0.2")
x = np.array([5.0, 10, 20])
for number, form in (2, x**1.5), (3, x**3), (4, x**7 * np.exp(x / 2 - (x / 20) ** 10)):
    ratio = np.exp(paper.load_scenario(f"scenario-{number}").model.log_ratio(x)) / form
    assert np.allclose(ratio / ratio[0], 1)
assert [curve_shape(paper.load_scenario(f"scenario-{n}").model).proper for n in range(1, 5)] == [
    False,
    True,
    True,
    False,
]
paper.check_prose(
    0, [0, 1, paper.CASES.mean(), 1, paper.CASES.std(), curve_shape(paper.FORECAST).crossings[0].threshold], [2, 3, 4]
)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# The ends of a PROC curve are set by which class wins each tail. They are the most striking part of the picture, and
# the part that concerns the fewest subjects.
#
# ## Exercises
#
# **1.** Two forecasts have cases with mean 1. Their standard deviations are 1 and 0.95. How do their PROC curves
# differ, and how many fields would you need to see it?

# %% tags=["teaching", "remove-input"]
(crossing,) = curve_shape(Predictor.from_distributions(stats.norm(1, 0.95), paper.NONCASES)).crossings
paper.answer(
    "The first ends on the top edge and the second on the bottom edge. But the second crosses the diagonal only at",
    f"threshold {crossing.threshold:.0f}, that many standard deviations out. No study will ever hold such a field.",
)
paper.check_prose(1, 1, 0.95)

# %% [markdown] tags=["teaching"]
# **2.** Non-cases' scores are exponential with mean 1, and cases' with mean 3, so $L(x) = e^{2x/3} / 3$ for $x > 0$.
# Where does the PROC curve start, at prevalence 0.5?

# %% tags=["teaching", "remove-input"]
start = Predictor.from_distributions(stats.expon(scale=3), stats.expon()).limits.at(0.5)
paper.answer(
    "Inside the square. L is 1/3 at the lowest score, so the risk after a negative result starts at "
    f"{start.one_minus_npv[0]:.2f},",
    f"with PPV at {start.ppv[0]:g}. No threshold can clear a field more surely than that.",
)
paper.check_prose(1, 3, start.prevalence)
