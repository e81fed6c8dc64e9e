# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["ROC curve", "AUC", "hook"]
# # The ROC curve and its shapes
#
# *Binormal paper, section 3.1.*

# %% [markdown] tags=["teaching"]
# A grower complains that threshold 1 misses nearly half of the cases, and asks you to lower it. How many more cases
# would that find, and how many more sprays would it waste? Try three thresholds on the 1,000 fields.
#
# | Threshold | Cases found, of 350 | False alarms, of 650 |
# |---|---|---|
# | 0 | 261 (75%) | 325 (50%) |
# | 1 | 186 (53%) | 103 (16%) |
# | 2 | 107 (31%) | 15 (2%) |
#
# A higher threshold raises fewer false alarms and finds fewer cases. Plot the share found
# ([TPP](../docs/glossary.md#Sensitivity)) against the share falsely flagged ([FPP](../docs/glossary.md#Specificity))
# for every threshold, and you have the **ROC curve**. The name, receiver operating characteristic, tells you nothing
# useful. A perfect test reaches the top-left corner. A coin toss flags both classes equally often, and so lies on the
# **diagonal**.
#
# The area under the curve, the **AUC**, is the chance that a case picked at random outscores a non-case picked at
# random. It is 0.5 for a coin and 1 for a perfect score. In the code, we try many thresholds and add up the area in
# thin strips.

# %%
import numpy as np
from scipy import stats

from infocut import Predictor, curve_shape, paper, plot_roc

paper.use_theme()

# %% tags=["teaching", "remove-input"]
example = paper.FORECAST.table([0, 1, 2], 0.35)
rows = np.c_[[0, 1, 2], 350 * example.tpp, example.tpp, 650 * example.fpp, example.fpp]
paper.check_prose([1, 1000], [350, 650], rows, [0.5, 1])

# %% tags=["teaching"]
thresholds = np.linspace(12, -12, 2000)
tpp, fpp = paper.CASES.sf(thresholds), paper.NONCASES.sf(thresholds)
print(f"Area by trapezoids {np.trapezoid(tpp, fpp):.3f}, and by the package {paper.FORECAST.auc:.3f}")

# %% tags=["teaching", "hide-input"]
figure, ax = paper.panels()
ax.fill_between(fpp, tpp, color="C0", alpha=0.1, linewidth=0)
plot_roc(paper.FORECAST, marks=[-1, 0, 1, 2, 3], ax=ax)
inset = ax.inset_axes([0.6, 0.12, 0.34, 0.34], xlim=(0.88, 1), ylim=(0.88, 1), xticks=[0.9, 1], yticks=[0.9, 1])
inset.plot([0, 1], [0, 1], ":", color="grey", linewidth=0.8)
inset.plot(fpp, tpp, linewidth=1)
inset.tick_params(labelsize=6)
caption = f"""The forecast's ROC curve. The dots are thresholds, and three of them are the rows of the table. The shaded
area is the AUC, {paper.FORECAST.auc:.2f}. The inset enlarges the top-right corner."""
paper.show(figure, "more/binormal-3.1-by-hand", caption=caption)

# %% [markdown] tags=["teaching"]
# ## When a low score is bad news
#
# Look at the inset. Just before the top-right corner, the curve dips under the diagonal. Our cases' scores are more
# spread out than the non-cases', so cases supply the very lowest scores as well as the very highest. Only 4 of the
# 1,000 fields score below −3, and 3 of those 4 are cases. At such a threshold the rule works backwards: a *negative*
# field is the more likely to be a case.
#
# The part of a curve that lies under the diagonal is called a **hook**. Ours begins at threshold −1.61. The 54 fields
# below that score hold 35% cases, just as all fields do, so there the rule tells you nothing. A curve that bends the
# same way all along is called **proper**. One with a hook, or any other bend the wrong way, is **improper**.

# %% tags=["teaching", "remove-input"]
crossing = curve_shape(paper.FORECAST).crossings[0].threshold
at_crossing = paper.FORECAST.table(crossing, 0.35)
fn, tn = paper.fields(paper.FORECAST.table(-3, 0.35))[1]
paper.check_prose(
    [fn + tn, 1000, -3, fn, fn + tn], [crossing, paper.fields(at_crossing)[1].sum(), at_crossing.one_minus_npv]
)

# %% [markdown]
# ## Three kinds of curve

# %% [markdown] tags=["teaching"]
# When the scores of both classes are normal, the curve is called **binormal**. The paper's first figure shows the three
# shapes that such a curve can have. In A the two classes are equally spread. In B the cases are less spread out than
# the non-cases, and in C more, as in our forecast. An unequal spread makes the curve *lean*, so that it hugs one edge
# more than the other. The [explorer](explorer.py#example-3) lets you move along each.

# %% tags=["parameters"]
marked = {"example-1": [-1, 0, 1], "example-3": [-0.5, 0, 0.5, 1], "example-4": [0, 1, 2, 3]}  # models, and their marks

# %% tags=["hide-input"]
sources = {name: paper.load_scenario(name) for name in marked}
shapes = {name: curve_shape(source.model) for name, source in sources.items()}

# %% tags=["hide-input"]
column_count = min(len(marked), 3)
row_count = int(np.ceil(len(marked) / column_count))
figure, axes = paper.panels(row_count, column_count, height=2.75 * row_count + (0.9 if column_count < 3 else 0))
readings = []
for ax, (name, marks) in zip(np.atleast_1d(axes), marked.items(), strict=False):
    model, crossings = sources[name].model, shapes[name].crossings
    plot_roc(model, marks=marks, ax=ax)
    paper.title(ax, sources[name].title)
    reading = (
        f"{paper.plain(sources[name].title)} {'crosses the diagonal' if crossings else 'stays above the diagonal'}"
    )
    for crossing in crossings[:1]:
        reading += f" at threshold {sources[name].label(crossing.threshold)}"
        paper.mark(ax, "crossing", crossing.fpp, crossing.fpp)
        corner = round(crossing.fpp)
        inset_width = 2 * abs(crossing.fpp - corner)
        if 1e-3 < inset_width < 0.2:  # a hook that is too small to see, but not too small to enlarge
            near = np.linspace(*sorted([corner, abs(corner - inset_width)]), 200)
            hook = model.table(model.orient(model.noncases.isf(near)), 0.5)
            inset = ax.inset_axes([0.62, 0.12, 0.33, 0.33], xlim=near[[0, -1]], ylim=near[[0, -1]], yticks=[])
            inset.plot(near, near, ":", color="grey", linewidth=0.8)
            inset.plot(hook.fpp, hook.tpp, linewidth=1)
            inset.set_xticks([crossing.fpp], [f"{crossing.fpp:.3f}"], size=6)
            paper.mark(inset, "crossing", crossing.fpp, crossing.fpp)
            reading += ", which its inset enlarges"
    readings.append(reading + ".")
for ax in np.atleast_1d(axes)[len(marked) :]:
    ax.remove()
paper.key(figure)
is_papers = list(marked) == ["example-1", "example-3", "example-4"]
caption = f"ROC curves, with thresholds marked along them. {' '.join(readings)}"
paper.show(figure, "binormal-fig1", caption=caption, redraws="binormal paper, Figure 1" if is_papers else "")

# %% tags=["remove-input"]
for name, source in sources.items():
    asymmetry_labels = {"TPP-asymmetric": "leans towards the left edge", "TNP-asymmetric": "leans towards the top edge"}
    asymmetry = asymmetry_labels.get(shapes[name].symmetry, "leans neither way")
    paper.say(str(source), f"The AUC is {paper.num(shapes[name].auc)}, and the curve {asymmetry}.")

# %% [markdown] tags=["teaching"]
# ## The paper's formulae
#
# You can skip this section, and the last exercise, at a first reading. Give the non-cases mean 0 and standard deviation
# 1, and the cases mean $\mu$ and standard deviation $\sigma$. Write $\Phi(z)$ for the share of a standard normal
# distribution that lies below $z$. Then threshold $s$ gives
#
# $$\mathrm{FPP} = \Phi(-s), \qquad \mathrm{TPP} = \Phi\left(\frac{\mu - s}{\sigma}\right).$$
#
# The paper joins these into one equation, $\mathrm{TPP} = \Phi(a + b\,\Phi^{-1}(\mathrm{FPP}))$, where
# $a = \mu / \sigma$, $b = 1 / \sigma$, and $\Phi^{-1}$ turns a share back into $z$. The curve meets the diagonal where
# the two rates are equal, so where $-s = (\mu - s) / \sigma$. Solving that gives the threshold at which the hook
# begins:
#
# $$s^* = \frac{\mu}{1 - \sigma}.$$

# %% tags=["teaching"]
print(f"By the formula: {1.134 / (1 - 1.704):.3f}")
print(f"By the package: {curve_shape(paper.FORECAST).crossings[0].threshold:.3f}")

# %% [markdown] tags=["teaching"]
# The paper also names the way that a curve leans. If the cases are the more spread out, it hugs the left edge, and is
# *TPP-asymmetric*. If they are the less spread out, it hugs the top edge, and is *TNP-asymmetric*. For other
# distributions, the paper settles the lean by comparing two measures of how unlike the classes are, the
# Kullback-Leibler divergences. For normal scores, comparing the spreads gives the same answer.
#
# Here is the paper's Table 2. Our forecast is its Example 5.

# %% tags=["teaching", "remove-input"]
rows = []
for number in range(1, 6):
    example = paper.load_scenario(f"example-{number}")
    shape, cases = curve_shape(example.model), example.cases.frozen
    crossing = [f"improper, crosses {point.direction} at {example.label(point.threshold)}" for point in shape.crossings]
    rows.append([number, f"{cases.mean():g}, {cases.std():g}", shape.symmetry, *(crossing or ["proper"])])
paper.tabulate(["Example", "Cases: mean, sd", "Lean", "Shape, as FPP rises"], rows)
paper.check_prose(example.noncases.frozen.mean(), example.noncases.frozen.std())

# %% [markdown] tags=["teaching"]
# Among binormal curves, only equal spreads give a proper, symmetric curve. Examples 1 and 2 are the same pair of
# distributions. They differ in prevalence, which an ROC curve cannot show.
#
# ## What the paper printed

# %% tags=["teaching", "remove-input"]
paper.compare("binormal", "3.1")

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# The ROC curve shows every trade between finding cases and raising false alarms, and it ignores prevalence. Two normal
# classes of unequal spread always give a hook, though it may be too small to see.
#
# ## Exercises
#
# **1.** Go from threshold 1 down to 0 in the first table. How many more cases does the grower find, and how many more
# sprays does she waste for each of them?

# %% tags=["teaching", "remove-input"]
(tp_at_0, fp_at_0), (tp_at_1, fp_at_1) = (
    paper.fields(paper.FORECAST.table(threshold, 0.35))[0] for threshold in (0, 1)
)
paper.answer(
    f"She finds {tp_at_0 - tp_at_1} more cases, for {fp_at_0 - fp_at_1} more false alarms: about",
    f"{(fp_at_0 - fp_at_1) / (tp_at_0 - tp_at_1):.0f} for each. The ROC curve shows such trades, but cannot say",
    "whether they are worth making.",
)
paper.check_prose(1, 0)

# %% [markdown] tags=["teaching"]
# **2.** The forecast's makers multiply every score by 10 and add 50. What happens to the ROC curve?

# %% tags=["teaching", "remove-input"]
rescaled = Predictor.from_distributions(
    stats.norm(50 + 10 * paper.CASES.mean(), 10 * paper.CASES.std()), stats.norm(50, 10)
)
paper.answer(
    f"Nothing, and the AUC is still {rescaled.auc:.3f}. No field has changed places with another.",
    f"Only the labels along the curve change: threshold 1 is now called {50 + 10 * 1}.",
)
paper.check_prose(10, 50)

# %% [markdown] tags=["teaching"]
# **3.** Another forecast has the same non-cases as ours, but its cases have mean 1.5 and standard deviation 0.75. Use
# the formula for $s^*$ to find where its curve crosses the diagonal. Would you ever notice?

# %% tags=["teaching", "remove-input"]
(crossing,) = curve_shape(Predictor.from_distributions(stats.norm(1.5, 0.75), paper.NONCASES)).crossings
paper.answer(
    f"At 1.5 / (1 − 0.75) = {crossing.threshold:.0f}.",
    "That is six standard deviations above the mean of either class. About one field in a billion scores so high, so",
    "you would not.",
)
assert paper.reads(1e9 * crossing.fpp, "1")
paper.check_prose(1.5, 0.75)
