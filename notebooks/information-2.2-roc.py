# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"]
# # Scores that are not normal
#
# *Information paper, section 2.2: four ROC curves.*

# %% [markdown] tags=["teaching"]
# Spore counts and hours of leaf wetness cannot be negative, and a few fields have very high ones. Does anything change
# when scores are skewed like that?
#
# Suppose that our forecast reported $e^{\text{score}}$ in place of the score. Threshold 1 would be called 2.72, and the
# same 186 cases and 103 non-cases would lie above it. The distributions would look quite different, and the
# [ROC curve](../docs/glossary.md#ROC-curve) would be the same. All that a curve needs is the share of each class above
# each threshold, whatever the distributions are.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, Table, curve_shape, paper, plot_distributions, plot_roc, select_strategy

paper.use_theme()

# %% tags=["teaching"]
skewed_cases, skewed_noncases = stats.lognorm(1.704, scale=np.exp(1.134)), stats.lognorm(1)
print(f"Above 2.72: {350 * skewed_cases.sf(np.e):.0f} cases and {650 * skewed_noncases.sf(np.e):.0f} non-cases")

skewed = Predictor.from_distributions(skewed_cases, skewed_noncases)
print(f"AUC {skewed.auc:.3f} when skewed, and {paper.FORECAST.auc:.3f} as before")

# %% [markdown] tags=["teaching"]
# So skew by itself changes nothing. Only the *order* of the fields matters: how the cases and the non-cases are
# interleaved when you rank them by score.
#
# ## Four rival forecasts
#
# The paper takes four pairs of skewed distributions from
# [Reibnegger and Schrabmair (2014)](../docs/bibliography.md#Reibnegger-and-Schrabmair-2014), and calls them
# *scenarios*. Think of them as four forecasts that you could buy for the 1,000 fields. Their scores are in different
# units, so you cannot compare their thresholds. But you can set each to raise the same 65 false alarms, a tenth of the
# 650 non-cases, and count how many of the 350 cases it then finds. In code, `isf` gives the score that a given share of
# a class lies above.

# %% tags=["teaching"]
for number in 1, 2, 3, 4:
    forecast = paper.load_scenario(f"scenario-{number}")
    threshold = forecast.noncases.frozen.isf(0.1)
    found_count = 350 * forecast.cases.frozen.sf(threshold)
    print(f"Scenario {number}: threshold {threshold:4.1f} finds {found_count:.0f} cases")

# %% tags=["teaching", "remove-input"]
models = [paper.load_scenario(f"scenario-{number}").model for number in range(1, 5)]
sensitivities = [model.table(model.noncases.isf(0.1), 0.35).tpp for model in models]
assert (np.argmax(sensitivities), np.argmin(sensitivities)) == (3, 1)
paper.check_prose([1, np.e, 350 * skewed_cases.sf(np.e), 650 * skewed_noncases.sf(np.e)], [1000, 65, 650, 350])

# %% [markdown] tags=["teaching"]
# At this setting Scenario 4 is far ahead, Scenario 3 beats Scenario 1, and Scenario 2 is last. But the order can depend
# on the setting. Allow 325 false alarms, and Scenario 1 finds 333 cases to Scenario 3's 323. So a grower with a very
# cheap spray, who can afford many false alarms, should prefer Scenario 1, and one with a dear spray should prefer
# Scenario 3.
#
# An ROC curve makes this comparison at every number of false alarms at once. Where two curves cross, as these two do,
# neither forecast is the better one for everybody, whatever their areas say.

# %% tags=["teaching", "hide-input"]
figure, ax = paper.panels(height=3.8)
for number in 1, 3:
    plot_roc(paper.load_scenario(f"scenario-{number}").model, marks=[], label=f"Scenario {number}", ax=ax)
for share in 0.1, 0.5:
    ax.axvline(share, color="grey", linestyle="--", linewidth=0.6)
ax.legend(loc="lower right")
caption = """Two ROC curves that cross. The dashed lines are our two settings, at which a tenth and a half of the
non-cases are flagged. The higher curve finds more cases."""
paper.show(figure, "more/information-2.2-crossing", caption=caption)

# %% tags=["teaching", "remove-input"]
best_gains = [
    [select_strategy(models[index], t, prevalence=0.35).incremental_net_benefit.value for index in (0, 2)]
    for t in (0.1, 0.5)
]
assert sensitivities[2] > sensitivities[0] and np.argmax(best_gains, axis=1).tolist() == [0, 1]
found_counts = [350 * model.table(model.noncases.isf(0.5), 0.35).tpp for model in models]
paper.check_prose(650 * 0.5, found_counts[0], found_counts[2])

# %% [markdown]
# ## The scenarios

# %% [markdown] tags=["teaching"]
# The next figure shows each scenario's scores, and the [introduction](information-1-introduction.py) lists their
# distributions, which is the paper's Table 1. The paper's text leaves two details unclear, and
# [Appendix](information-3-gaps.py) says how we settled them. All four are in the [explorer](explorer.py#scenario-1).

# %% tags=["parameters"]
drawn = ["scenario-1", "scenario-2", "scenario-3", "scenario-4"]

# %% tags=["hide-input"]
sources = [paper.load_scenario(name) for name in drawn]
shapes = [curve_shape(source.model) for source in sources]

# %% tags=["hide-input"]
is_papers = drawn == ["scenario-1", "scenario-2", "scenario-3", "scenario-4"]
if not is_papers:
    paper.say(*map(str, sources))

# %% tags=["hide-input"]
columns = min(len(drawn), 2)
rows = -(-len(drawn) // columns)
figure, axes = paper.panels(rows, columns, height=2.2 * rows)
for ax, source in zip(np.atleast_1d(axes), sources, strict=False):
    plot_distributions(source.model, ax=ax)
    paper.title(ax, source.title)
for ax in np.atleast_1d(axes)[len(drawn) :]:
    ax.remove()
caption = "The scores of the two classes. The less they overlap, the greater the area under the ROC curve tends to be."
if any(ax.get_xscale() == "log" for ax in figure.axes):
    caption += """ A very skewed score is drawn on a logarithmic axis, where it looks far less skewed than it is.
Compare heights only within a panel."""
paper.show(figure, "more/information-2.2-densities", caption=caption)

# %% tags=["hide-input"]
figure, axes = paper.panels(rows, columns, height=3.3 * rows)
for ax, source in zip(np.atleast_1d(axes), sources, strict=False):
    plot_roc(source.model, ax=ax)
    ax.axvline(0.1, color="grey", linestyle="--", linewidth=0.6)
    paper.title(ax, source.title)
for ax in np.atleast_1d(axes)[len(drawn) :]:
    ax.remove()
ranked = sorted(sources, key=lambda source: -source.model.auc)
areas = paper.listed(f"{paper.num(source.model.auc)} for {paper.plain(source.title)}" for source in ranked)
caption = f"""The ROC curves, with thresholds marked along them. On the dashed line, a tenth of the non-cases are
flagged. The area under the curve is {areas}."""
paper.show(
    figure,
    "information-fig1",
    caption=caption,
    redraws="information paper, Figure 1" if is_papers else "",
)

# %% tags=["remove-input"]
paper.say("Does any of these forecasts have a hook: thresholds at which it works backwards?")
rows = []
for source, shape in zip(sources, shapes, strict=True):
    crossings = [
        f"at {source.label(crossing.threshold)}, with one non-case in "
        f"{paper.num(1 / min(crossing.fpp, 1 - crossing.fpp), 0)} beyond it"
        for crossing in shape.crossings
    ]
    rows.append([paper.plain(source.title), "proper" if shape.proper else "improper", "; ".join(crossings) or "never"])
paper.tabulate(["Model", "Shape", "Crosses the diagonal"], rows)
improper_titles = [paper.plain(source.title) for source, shape in zip(sources, shapes, strict=True) if shape.crossings]
paper.say(
    "The eye is a poor judge near the corners, so we searched each curve to its ends.",
    f"We find a hook in {paper.listed(improper_titles)}." if improper_titles else "We find no hook.",
    "The last column shows how few subjects a hook concerns." if improper_titles else "",
)

# %% [markdown] tags=["teaching"]
# ## A slip about the diagonal
#
# The paper writes that TPP = 1 − FPP where a curve crosses the diagonal. It is TPP = FPP, as the first paper has it.
# What the paper concludes is right: such a rule flags cases and non-cases equally often, so neither result changes
# anyone's risk.
#
# ## What the paper printed

# %% tags=["teaching", "remove-input"]
paper.compare("information", "2.2 ROC")

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# An ROC curve depends only on how the two classes are ranked, not on the scale of the score. If two forecasts' curves
# cross, your costs and prevalence decide between them. A curve that looks well behaved can still cross the diagonal,
# far out in a tail.
#
# ## Exercises
#
# **1.** A test has TPP 0.8 and FPP 0.2, so TPP = 1 − FPP. Is it on the diagonal? What would its two results mean in our
# 1,000 fields?

# %% tags=["teaching", "remove-input"]
test = Table.from_rates(sensitivity=0.8, specificity=0.8, prevalence=0.35)
paper.answer(
    f"No. A positive result would mean a risk of {paper.pct(test.ppv)} and a negative one",
    f"{paper.pct(test.one_minus_npv)}, so it is a useful test.",
    "TPP = 1 − FPP is the *other* diagonal, on which sensitivity equals specificity.",
)
paper.check_prose(test.tpp, test.fpp, 1000)

# %% [markdown] tags=["teaching"]
# **2.** In Scenario 1 the logarithms of the scores are normal: mean 2.5 and standard deviation 0.3 for cases, 2.0 and
# 0.4 for non-cases. So its curve is [binormal](../docs/glossary.md#Binormal) after all. Use the optional formula in
# [lesson](binormal-3.1-roc.py) to find where it crosses the diagonal. (First rescale the logarithms, so that the
# non-cases' mean is zero and their standard deviation is one.)

# %% tags=["teaching", "remove-input"]
mean, spread = (2.5 - 2.0) / 0.4, 0.3 / 0.4
crossing = mean / (1 - spread)
paper.answer(
    f"In units of the non-cases' spread, cases have mean {mean:g} and standard deviation {spread:g}. "
    "The crossing is at",
    f"{mean:g} / (1 − {spread:g}) = {crossing:g} such units. "
    f"That is a logarithm of 2 + 0.4 × {crossing:g} = {2 + 0.4 * crossing:g},",
    f"or a score of {np.exp(2 + 0.4 * crossing):.1f}.",
)
lognormal = paper.load_scenario("scenario-1")
paper.check_prose([[family.meanlog, family.sdlog] for family in (lognormal.cases, lognormal.noncases)])
