# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["PSEP", "leaf plot", "3.23"]
# # Separation and the leaf plot
#
# *Binormal paper, section 3.3.*

# %% [markdown] tags=["teaching"]
# Which point of a [PROC curve](../docs/glossary.md#PROC-curve) is best? A natural wish is that the two results should
# mean very different things. At threshold 1, a positive field has a risk of 64% and a negative one 23%. The gap between
# them, 0.41, is the **index of separation**, PSEP
# ([Altman and Royston 2000](../docs/bibliography.md#Altman-and-Royston-2000)):
#
# $$\mathrm{PSEP} = \mathrm{PPV} - (1 - \mathrm{NPV}).$$
#
# On the PROC plot it is the height of the curve above the diagonal. In the terms of the last lesson, it is the *width*
# of the range of [threshold probabilities](../docs/glossary.md#Threshold-probability) for which the rule is worth
# having.
#
# [Shiu and Gatsonis (2008)](../docs/bibliography.md#Shiu-and-Gatsonis-2008) add up what is missing instead: 36 points
# from 64% up to certainty, and 23 from 23% down to none. They call that distance $r$. It is just $1 - \mathrm{PSEP}$,
# so the two choose the same threshold. Let us try every threshold and keep the widest gap.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, Table, best_threshold, paper, plot_leaf, plot_predictive_values, plot_proc

paper.use_theme()

# %% tags=["teaching"]
thresholds = np.linspace(-1, 6, 7001)
all_tables = paper.FORECAST.table(thresholds, 0.35)
separations = all_tables.ppv - (1 - all_tables.npv)
print(f"By trying them all: {separations.max():.3f} at {thresholds[separations.argmax()]:.3f}")

widest = best_threshold(paper.FORECAST, "psep", prevalence=0.35)
print(f"By the package:     {widest.value:.3f} at {widest.threshold:.3f}")

# %% [markdown] tags=["teaching"]
# The risks there are 99% and 32%, which sounds splendid. Now count the fields. This rule sprays 40 of the 1,000 and
# misses 311 of the 350 cases. It is worth having for a wide range of growers, but it can find only the other 39 cases
# for any of them, and most could do much better with a lower threshold. PSEP never asks how many fields get each
# result, so it can be drawn towards a tail, where one result is very sure and very rare.

# %% tags=["teaching", "remove-input"]
example = paper.FORECAST.table(1, 0.35)
paper.check_prose(
    [1, example.ppv, example.one_minus_npv, example.psep],
    [100 * (1 - example.ppv), example.ppv, 100 * example.one_minus_npv, example.one_minus_npv],
    [widest.table.ppv, widest.table.one_minus_npv],
    [1000 * widest.table.joint[0].sum(), 1000, 350 * widest.table.fnp, 350, 350 * widest.table.tpp],
)
growers = np.linspace(widest.table.one_minus_npv, widest.table.ppv, 200)[:, None]
attainable = all_tables.incremental_net_benefit(growers).max(axis=1, keepdims=True)
assert np.mean(attainable > 1.5 * widest.table.incremental_net_benefit(growers)) > 0.5

# %% [markdown]
# ## The gap, threshold by threshold

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own
published_threshold = None  # the threshold to mark; None takes the paper's for its own example, or else the optimum
figures = []  # names for the three figures' files

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
best = best_threshold(model, "psep", prevalence=p)
is_papers = (scenario, p) == ("example-5", 0.35) and published_threshold in (None, 3.23)
if is_papers:
    threshold, meaning = 3.23, "the paper's threshold"
elif published_threshold is not None:
    threshold, meaning = published_threshold, "the threshold given"
elif best.at_infinity or best.table.joint.sum(axis=1).min() < 1e-4:
    threshold, meaning = best_threshold(model, "youden", prevalence=p).threshold, "the greatest TPP − FPP"
else:
    threshold, meaning = best.threshold, "the greatest PSEP"
table = model.table(threshold, p)
names = figures or [f"more/binormal-3.3-{kind}--{scenario}" for kind in ("proc", "values", "leaf")]
if is_papers and not figures:
    names = ["binormal-fig3", "binormal-fig4", "binormal-fig5"]
redraws = [f"binormal paper, Figure {number}" if is_papers else "" for number in (3, 4, 5)]
paper.say(str(source))
paper.say(
    f"At prevalence {p:g}, PSEP reaches {paper.num(best.value)} {source.place(best)}.",
    "That is no rule that anyone could use." if meaning == "the greatest TPP − FPP" else "",
    f"The figures mark {meaning}, at {source.label(threshold)}.",
)

# %% tags=["hide-input"]
figure, ax = paper.panels(height=4)
plot_proc(model, p, threshold=threshold, signs=source.crossing_sign, ax=ax)
ax.plot([table.one_minus_npv] * 2, [table.one_minus_npv, table.ppv], color="black", linewidth=0.8)
paper.key(figure, chosen=meaning)
height = (
    f" The diamond lies {paper.num(table.psep, 2)} above the diagonal, and that height is PSEP."
    if table.psep > 0
    else ""
)
caption = f"The PROC curve of {paper.plain(source.title)}.{height}"
paper.show(figure, names[0], caption=caption, redraws=redraws[0])


# %% tags=["hide-input"]
def label_separation(ax, x):
    """Name the bar between the two risks, and the two parts of r outside it."""
    ax.plot([x, x, np.nan, x, x], [0, table.one_minus_npv, np.nan, table.ppv, 1], ":", color="black", linewidth=0.8)
    share = ax.transLimits.transform(ax.transScale.transform((x, 0.5)))[0]
    side, offset = ("left", 4) if share < 0.7 else ("right", -4)
    ax.plot([x, x], [table.one_minus_npv, table.ppv], color="black", linewidth=1.2, label=f"PSEP, {table.psep:.2f}")
    for low, high in (0, table.one_minus_npv), (table.ppv, 1):
        if high - low > 0.14:
            middle = (x, low + (high - low) * (0.7 if low else 0.25))
            ax.annotate("part of r", middle, (offset, 0), textcoords="offset points", ha=side, va="center", size=7)


figure, ax = paper.panels(height=3.4)
plot_predictive_values(model, p, threshold=threshold, ax=ax)
ax.get_legend().remove()
ax.autoscale_view()
if table.psep > 0:
    label_separation(ax, threshold)
paper.key(figure, chosen=f"threshold {source.label(threshold)}")
caption = f"""The two risks against the threshold, wherever the test beats chance. The level dotted line is the risk
before testing, {paper.pct(p)}. A positive result lifts it to the upper trace, and a negative one drops it to the
lower."""
if table.psep > 0:
    caption += " The solid bar is PSEP, and the dotted stretches above and below it add up to r."
paper.show(figure, names[1], caption=caption, redraws=redraws[1])

# %% tags=["remove-input"]
paper.with_margins(table.joint.round(2) if is_papers else table.joint.round(3), "{:.2f}" if is_papers else "{:.3f}")
paper.say(
    "These are the shares of all subjects at threshold "
    f"{source.label(threshold)}{', as in Table 3 of the paper' if is_papers else ''}.",
    paper.outcome(table),
    f"The rule misses {paper.pct(table.fnp)} of the cases.",
)

# %% [markdown]
# ## One threshold, every prevalence

# %% [markdown] tags=["teaching"]
# Once you have chosen a threshold, others will use it where cases are rarer or commoner. What will its results mean
# there? Keep the rule's two rates, and run [Bayes' rule](../docs/glossary.md#Bayes'-rule) again for each prevalence.
# Here is our first rule, threshold 1.

# %% tags=["teaching"]
tpp, fpp = paper.CASES.sf(1), paper.NONCASES.sf(1)
for share in 0.01, 0.35, 0.9:
    if_positive = share * tpp / (share * tpp + (1 - share) * fpp)
    if_negative = share * (1 - tpp) / (share * (1 - tpp) + (1 - share) * (1 - fpp))
    print(f"Prevalence {share:.0%}: the risk is {if_positive:.1%} if positive, and {if_negative:.1%} if negative")

# %% [markdown] tags=["teaching"]
# Plot the two risks against the prevalence, and they trace the outline of a leaf: the **leaf plot** of
# [Coulthard and Coulthard (2019)](../docs/bibliography.md#Coulthard-and-Coulthard-2019). To use it, find your own
# prevalence along the bottom. Go up to the upper margin for a positive result, or the lower one for a negative result.
# A margin that hugs the diagonal is a result that changes little. The [explorer](explorer.py#example-5) draws the leaf
# of any threshold.

# %% tags=["teaching", "hide-input"]
figure, ax = paper.panels(height=3.5)
first_rule = paper.FORECAST.table(1, 0.35)
plot_leaf(first_rule, ax=ax)
caption = f"""The leaf plot of our forecast at threshold 1. The bar joins the two risks in our 1,000 fields,
{paper.pct(first_rule.ppv)} and {paper.pct(first_rule.one_minus_npv)}, so its length is PSEP. The leaf closes at both
ends, where no result can change your mind."""
paper.show(figure, "more/binormal-3.3-first-leaf", caption=caption)

# %% [markdown] tags=["teaching"]
# The paper draws the leaf at its own optimum. For our forecast that threshold is very strict, and its leaf is lopsided:
# a positive result raises the risk a long way, and a negative one hardly lowers it.

# %% tags=["hide-input"]
figure, ax = paper.panels(height=3.8)
plot_leaf(table, ax=ax)
if table.psep > 0:
    label_separation(ax, p)
paper.key(figure, chosen=f"threshold {source.label(threshold)}")
caption = f"The leaf plot at threshold {source.label(threshold)}."
if table.psep > 0:
    caption += f""" The bar at prevalence {p:g} is the one in the plot of the two risks against the threshold. There a
positive result moves the risk up by {100 * (table.ppv - p):.1f} points, and a negative one moves it down by
{100 * (p - table.one_minus_npv):.1f}."""
paper.show(figure, names[2], caption=caption, redraws=redraws[2])

# %% [markdown]
# ## What the paper printed

# %% tags=["remove-input"]
paper.compare("binormal", "3.3", scenario)

# %% [markdown] tags=["teaching"]
# ## Why the optimum differs
#
# For Example 5 the paper puts the optimum at 3.23, and we find 3.206. The peak is so flat that $r$ is 0.334664 at our
# threshold and 0.334675 at theirs. On so flat a peak, a small change of prevalence moves the optimum a good way: at
# 0.345 it is 3.227. A prevalence that was later rounded to 0.35 would explain the gap, but we cannot tell. The paper's
# own advice is the useful point: look at the neighbours of an optimum before you adopt it.
#
# ## An optimum at infinity
#
# The paper does not say that PSEP may have no best threshold at all. In Examples 1 and 2 it keeps rising, towards 0.7,
# as the threshold runs off the end of the scale. The "best" rule then gives practically every field the same result.

# %% tags=["teaching", "remove-input"]
example_1 = Predictor.from_distributions(stats.norm(0.8), paper.NONCASES)
limits = [best_threshold(example_1, "psep", prevalence=share) for share in (0.7, 0.3)]
assert all(limit.at_infinity and np.isclose(limit.value, limits[0].value) for limit in limits)
paper.check_prose(
    [1, 3.23, widest.threshold, 1 - widest.value, 1 - paper.FORECAST.table(3.23, 0.35).psep],
    [0.345, best_threshold(paper.FORECAST, "psep", prevalence=0.345).threshold, 0.35],
    limits[0].value,
)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# PSEP is the gap between the risks after the two results, and so the width of the range of growers that a rule serves.
# It ignores how often each result occurs, so never adopt its optimum without counting who tests positive. A leaf plot
# carries one chosen threshold to every prevalence, as long as its sensitivity and specificity stay the same.
#
# ## Exercises
#
# **1.** At threshold 2 the risks are 88% and 28%. Find PSEP and $r$. How many of the 350 cases would you expect this
# rule to find, compared with PSEP's own choice?

# %% tags=["teaching", "remove-input"]
table_at_2 = paper.FORECAST.table(2, 0.35)
paper.answer(
    f"PSEP is {table_at_2.psep:.2f} and r is {1 - table_at_2.psep:.2f}, only a little worse than the optimum's",
    f"{widest.value:.2f} and",
    f"{1 - widest.value:.2f}. Yet it finds {350 * table_at_2.tpp:.0f} cases in place of {350 * widest.table.tpp:.0f}.",
)
paper.check_prose(2, table_at_2.ppv, table_at_2.one_minus_npv, 350)

# %% [markdown] tags=["teaching"]
# **2.** A rule flags a single field, and that field is a case. What is its PSEP among our 1,000 fields?

# %% tags=["teaching", "remove-input"]
fn, tn = 350 - 1, 650
single = Table.from_counts(tp=1, fp=0, fn=fn, tn=tn)
paper.answer(f"1 − {fn} / {fn + tn} = {single.psep:.2f}: nearly the best possible, for a rule that helps one grower.")
paper.check_prose(1000)
