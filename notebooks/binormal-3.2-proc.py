# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["PROC curve", "predictive ROC curve"]
# # The predictive ROC curve
#
# *Binormal paper, section 3.2.*

# %% [markdown] tags=["teaching"]
# At threshold 1, a positive field has a risk of 64% and a negative one 23%. What would the two risks be at other
# thresholds, and which growers would each threshold serve?
#
# Take three thresholds, and count the cases among the positive fields and among the negative ones.
#
# | Threshold | Risk if positive (PPV) | Risk if negative (1 − NPV) |
# |---|---|---|
# | 0 | 261 of 586 (45%) | 89 of 414 (21%) |
# | 1 | 186 of 289 (64%) | 164 of 711 (23%) |
# | 2 | 107 of 122 (88%) | 243 of 878 (28%) |
#
# Plot the first risk upwards and the second across, and join the points. That is the **predictive ROC curve**, or
# **PROC curve**, of [Shiu and Gatsonis (2008)](../docs/bibliography.md#Shiu-and-Gatsonis-2008). It is the grower's
# counterpart of the [ROC curve](../docs/glossary.md#ROC-curve), which plots the share of cases found against the share
# of non-cases flagged. The top-left corner is perfect: every positive is a case, and no negative is. The diagonal is
# useless, because there both results leave the same risk.

# %%
import numpy as np

from infocut import Table, curve_shape, paper, plot_proc

paper.use_theme()

# %% tags=["teaching", "remove-input"]
counts = np.array([paper.fields(paper.FORECAST.table(threshold, 0.35)) for threshold in (0, 1, 2)])
case_counts, totals = counts[:, :, 0], counts.sum(axis=2)
risks = np.dstack([case_counts, totals, case_counts / totals])
paper.check_prose([1, *risks[1, :, 2]], np.c_[[0, 1, 2], risks[:, 0], risks[:, 1]])

# %% [markdown] tags=["teaching"]
# ## Draw one
#
# Pass every threshold's two rates through [Bayes' rule](../docs/glossary.md#Bayes'-rule). We draw the result as a broad
# grey line, and let `plot_proc` draw over it.

# %% tags=["teaching"]
thresholds = np.linspace(-5, 5, 400)
tpp, fpp = paper.CASES.sf(thresholds), paper.NONCASES.sf(thresholds)
if_positive = 0.35 * tpp / (0.35 * tpp + 0.65 * fpp)
if_negative = 0.35 * (1 - tpp) / (0.35 * (1 - tpp) + 0.65 * (1 - fpp))

figure, ax = paper.panels()
ax.plot(if_negative, if_positive, color="0.85", linewidth=6)
plot_proc(paper.FORECAST, 0.35, marks=[-3, -2, 0, 1, 2, 3], ax=ax)
caption = "The forecast's PROC curve, by hand (grey) and by the package (blue). The dots are thresholds."
paper.show(figure, "more/binormal-3.2-by-hand", caption=caption)

# %% [markdown] tags=["teaching"]
# Find the table's three points on the curve. Then look at the long arm on the right, under the diagonal, where the rule
# works backwards. This is called a [hook](../docs/glossary.md#Hook). It arises because our cases' scores are so spread
# out that they supply the very lowest scores too. Only 4 of the 1,000 fields score below −3, but 3 of those 4 are
# cases. A predictive value is a ratio, so it does not care how few fields it describes. Our plots turn pale wherever
# fewer than one subject in 1,000 lies on one side of the threshold.
#
# The curve meets the diagonal at threshold −1.61, as the ROC curve does. There the rule flags both classes equally
# often, so both risks equal the [prevalence](../docs/glossary.md#Prevalence). In all, 54 fields score below that.

# %% tags=["teaching", "remove-input"]
fn, tn = paper.fields(paper.FORECAST.table(-3, 0.35))[1]
crossing = curve_shape(paper.FORECAST).crossings[0].threshold
assert np.allclose([paper.FORECAST.table(crossing, 0.35).ppv, paper.FORECAST.table(crossing, 0.35).one_minus_npv], 0.35)
paper.check_prose(
    [fn + tn, 1000, -3, fn, fn + tn, 1000], crossing, paper.fields(paper.FORECAST.table(crossing, 0.35))[1].sum()
)
assert np.allclose(if_positive, paper.FORECAST.table(thresholds, 0.35).ppv)

# %% [markdown] tags=["teaching"]
# ## Each point is a range of growers
#
# In [lesson](binormal-2-bayes.py) we saw that a rule is worth having only if your
# [threshold probability](../docs/glossary.md#Threshold-probability), the risk at which a spray just pays, lies between
# the rule's two risks. Those two risks are the coordinates of its point on the PROC curve. So **each point above the
# diagonal is the range of threshold probabilities for which that rule is worth having**. This reading is ours and not
# the paper's, and it is the reason that the curve matters in practice. (Under the diagonal the two risks are the wrong
# way round, and the rule is worth having for nobody.)

# %% tags=["teaching", "hide-input"]
figure, (proc, ranges) = paper.panels(1, 2, height=3.4)
proc.fill_between([0, 0.3], 0.3, 1, color="C1", alpha=0.15, linewidth=0)
plot_proc(paper.FORECAST, 0.35, marks=[0, 1, 2, 3], ax=proc)
rules = paper.FORECAST.table([0, 1, 2, 3], 0.35)
ranges.barh([0, 1, 2, 3], rules.ppv - rules.one_minus_npv, left=rules.one_minus_npv, height=0.35)
ranges.axvline(0.3, color="C1", linestyle="--")
ranges.set(xlim=(0, 1), yticks=[0, 1, 2, 3], xlabel="Threshold probability", ylabel="Threshold", box_aspect=1)
assert ((rules.one_minus_npv < 0.3) & (rules.ppv > 0.3)).tolist() == [True, True, True, False]
caption = """Two views of the same four rules. In B, each bar runs from a rule's risk if negative to its risk if
positive. The dashed line is a grower whose threshold probability is 30%, and it passes through three of the bars. In A,
the rules that are worth having for her are those in the shaded box."""
paper.show(figure, "more/binormal-3.2-ranges", caption=caption)

# %% [markdown] tags=["teaching"]
# The curve tells this grower which rules are worth having, but not which of them is best. For that we must also count
# how many fields get each result, as [lesson](beyond-7-decisions.py) does. You can move the box and the point yourself
# in the [explorer](explorer.py#example-5).

# %% [markdown]
# ## Other shapes

# %% [markdown] tags=["teaching"]
# The paper has five example models, and our forecast is the fifth. Its second figure draws the other four, to show how
# varied these curves can be. In A both classes' scores are equally spread. In B the cases are less spread out than the
# non-cases, and in C more, as in our forecast.

# %% tags=["parameters"]
drawn = [["example-1", "example-2"], ["example-3"], ["example-4"]]  # the models in each panel
prevalence = None  # None takes each model's own
marked = {"example-1": [-1, 0, 1], "example-2": [-1, 0, 1], "example-3": [-0.5, 0, 0.5, 1], "example-4": [0, 1, 2, 3]}

# %% tags=["hide-input"]
sources = [{name: paper.load_scenario(name) for name in names} for names in drawn]

# %% tags=["hide-input"]
figure, axes = paper.panels(1, len(drawn), height=2.85 if len(drawn) > 2 else 4)
readings = []
for ax, panel_sources in zip(np.atleast_1d(axes), sources, strict=True):
    for name, source in panel_sources.items():
        p, crossings = source.resolve_prevalence(prevalence), curve_shape(source.model).crossings
        plot_proc(source.model, p, marks=marked.get(name), signs=source.crossing_sign, label=source.title, ax=ax)
        path = source.model.curve(p)[1]
        if crossings:
            shape = (
                f"crosses the diagonal at threshold {source.label(crossings[0].threshold)}, in the point ({p:g}, {p:g})"
            )
        elif (np.diff([path.ppv, path.one_minus_npv]) > -1e-9).all():
            shape = "never turns back: neither risk falls as fewer subjects test positive"
        else:
            shape = "turns back, but stays above the diagonal"
        readings.append(f"{paper.plain(source.title)}, at prevalence {p:g}, {shape}.")
    for text in ax.legend(loc="lower right", handlelength=0.8, fontsize=6.5, borderaxespad=0.1).get_texts():
        text.set_parse_math(False)
paper.key(figure)
is_papers = drawn == [["example-1", "example-2"], ["example-3"], ["example-4"]] and prevalence is None
caption = f"PROC curves, with thresholds marked along them. {' '.join(readings)}"
paper.show(figure, "binormal-fig2", caption=caption, redraws="binormal paper, Figure 2" if is_papers else "")

# %% tags=["remove-input"]
if is_papers:
    paper.say(
        "The two curves in A share one ROC curve, so the whole difference between them is prevalence.",
        "In B and C, everything under the diagonal is a hook, which is all but invisible on an ROC plot.",
    )

# %% [markdown] tags=["teaching"]
# ## Assumed prevalences
#
# Our copy of the paper lacks the figures and their captions, and its text gives no prevalence for Examples 3 and 4. So
# we assume 0.5. Another choice would move those curves, but they would cross the diagonal at the same thresholds.
#
# ## What the paper printed

# %% tags=["teaching", "remove-input"]
paper.compare("binormal", "3.2")
paper.check_prose(paper.load_scenario("example-3").prevalence)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# A PROC curve plots the risk after a positive result against the risk after a negative one, and there is one for each
# prevalence. Each point above the diagonal is the range of threshold probabilities for which that rule is worth having.
# A long stretch of the curve can stand for almost nobody.
#
# ## Exercises
#
# **1.** At threshold 0.5 the forecast flags 226 of the 350 cases and 201 of the 650 non-cases. Where is that on the
# first figure?

# %% tags=["teaching", "remove-input"]
(tp, fp), (fn, tn) = paper.fields(paper.FORECAST.table(0.5, 0.35))
point = Table.from_counts(tp=tp, fp=fp, fn=fn, tn=tn)
paper.check_prose(0.5, tp, 350, fp, 650)
paper.answer(
    f"Upwards, {tp} / {tp + fp} = {point.ppv:.2f}. Across, {fn} / {fn + tn} = {point.one_minus_npv:.2f}.",
    "It lies between the dots for 0 and 1.",
)

# %% [markdown] tags=["teaching"]
# **2.** A grower wants a positive result to mean a risk of at least 90%. Read the threshold from the first figure. What
# does the plot not tell her?

# %% tags=["teaching", "remove-input"]
all_tables = paper.FORECAST.table(thresholds, 0.35)
first = np.argmax(all_tables.ppv >= 0.9)
paper.answer(
    f"About {thresholds[first]:.1f}. The plot does not show that only",
    f"{paper.pct(all_tables.tpp[first])} of cases are then found.",
    "For that she needs the ROC curve.",
)
paper.check_prose(0.9)

# %% [markdown] tags=["teaching"]
# **3.** A grower's threshold probability is 20%. Imagine his shaded box on the forecast's PROC curve. Which rules are
# worth having for him?

# %% tags=["teaching", "remove-input"]
useful = all_tables.above_diagonal
assert (all_tables.one_minus_npv > 0.2).all()
paper.answer(
    "No rule is. His box ends at 0.2 across, and the curve never comes further left than",
    f"{all_tables.one_minus_npv[useful].min():.2f}. No negative result leaves a risk low enough for him, so he should",
    "spray every field.",
)
paper.check_prose(0.2)
