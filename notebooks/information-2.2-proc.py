# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["likelihood ratio", "odds"]
# # One ROC curve, nine PROC curves
#
# *Information paper, section 2.2.*

# %% [markdown] tags=["teaching"]
# A forecast is used in dry years and wet ones. Suppose that only the number of cases changes: cases score the same way
# in every year, and so do non-cases. Then its [ROC curve](../docs/glossary.md#ROC-curve) stays the same. How much does
# its [PROC curve](../docs/glossary.md#PROC-curve) change?
#
# Follow one rule, threshold 1, through three kinds of year. In each it flags 53% of the cases and 16% of the non-cases.
#
# | Cases in 1,000 fields | Risk if positive | Risk if negative |
# |---|---|---|
# | 100 | 53 of 196 (27%) | 47 of 804 (6%) |
# | 500 | 266 of 345 (77%) | 234 of 655 (36%) |
# | 900 | 478 of 494 (97%) | 422 of 506 (83%) |
#
# Both risks climb with the [prevalence](../docs/glossary.md#Prevalence). So a grower whose
# [threshold probability](../docs/glossary.md#Threshold-probability) is 50% finds this rule worth having only in the
# middle year. In the dry year even a positive field is not worth spraying, and in the wet year even a negative one is.
#
# A score that is built from the weather may not behave so simply, since a wet year can raise every field's score. If
# you have several years of data, compare them with `--by`, an option of the [command](../docs/your-own-data.md).
#
# ## A shortcut through the odds
#
# The pattern is much simpler in **odds**, which are the number of cases for each non-case. In the dry year the fields
# start at odds of 100 to 900, or 0.111. Among the positive fields the odds are 53 to 143, or 0.37. The result has
# multiplied the odds by 3.35, and that is just TPP / FPP. This factor is the **likelihood ratio** of a positive result:
#
# $$\text{odds after} = \text{odds before} \times \frac{\mathrm{TPP}}{\mathrm{FPP}}.$$
#
# A negative result has its own ratio, $(1 - \mathrm{TPP}) / (1 - \mathrm{FPP})$, which here is 0.557. Neither ratio
# depends on the prevalence, which only sets the odds that you start from. To turn odds back into a risk, divide them by
# one plus themselves.

# %%
import numpy as np

from infocut import best_threshold, curve_shape, paper, plot_proc

paper.use_theme()

# %% tags=["teaching"]
rule = paper.FORECAST.table(1, prevalence=0.5)
prevalences = np.array([0.1, 0.5, 0.9])
odds = prevalences / (1 - prevalences) * rule.tpp / rule.fpp
print("Risk if positive, by the odds:   ", (odds / (1 + odds)).round(2))
print("Risk if positive, by the package:", rule.at(prevalences).ppv.round(2))

# %% tags=["teaching", "remove-input"]
counts = np.array([paper.fields(rule.at(p)) for p in prevalences])
case_counts, totals = counts[:, :, 0], counts.sum(axis=2)
risks = np.dstack([case_counts, totals, case_counts / totals])
assert (rule.at(prevalences).incremental_net_benefit(0.5) > 0).tolist() == [False, True, False]
paper.check_prose(
    [1, rule.tpp, rule.fpp, 1000],
    np.c_[1000 * prevalences, risks[:, 0], risks[:, 1]],
    [0.5, 100, 900, 100 / 900, *counts[0, 0], odds[0], rule.lr_positive, rule.lr_negative],
)

# %% [markdown] tags=["teaching"]
# Every threshold's point moves in this way, up and to the right as cases become commoner. So the whole curve moves.

# %% tags=["teaching", "hide-input"]
years, axes = paper.panels(1, 3, height=2.8, share=True)
for ax, p in zip(axes, prevalences, strict=True):
    ax.fill_between([0, 0.5], 0.5, 1, color="C1", alpha=0.15, linewidth=0)
    plot_proc(paper.FORECAST, p, threshold=1, marks=[], ax=ax)
paper.outer_labels(axes)
paper.key(years, chosen="threshold 1")
caption = """Our forecast in the three years of the table. The shaded box holds the rules that are worth having at a
threshold probability of 50%. Threshold 1 is inside it only in the middle year. In the dry year (A) a higher threshold
would serve, and in the wet year (C) none would."""
assert paper.FORECAST.table(2, 0.1).incremental_net_benefit(0.5) > 0
assert (paper.FORECAST.curve(0.9)[1].one_minus_npv > 0.5).all()
paper.show(years, "more/information-2.2-three-years", caption=caption)

# %% [markdown]
# ## Nine prevalences

# %% [markdown] tags=["teaching"]
# The paper draws the whole curve at nine prevalences, for each of its four scenarios. Below is its first scenario,
# whose scores have a scale of their own. In the [explorer](explorer.py#scenario-1) you can watch the curve move.

# %% tags=["parameters"]
scenario = "scenario-1"
figure = ""  # a name for the figure's files

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model = source.model

# %% tags=["hide-input"]
paper.say(str(source))
crossings = curve_shape(model).crossings
marks = paper.round_marks(model, [0.1, 0.5, 0.9], roc=False, most=4)
best = best_threshold(model, prevalence=0.5).threshold
followed = min(marks, key=lambda mark: abs(mark - best), default=best)
grid_figure, axes = paper.panels(3, 3, height=7.3, share=True)
for ax, p in zip(axes, paper.PREVALENCES, strict=True):
    marked = model.table(marks, p)
    is_at_crossing = bool(crossings) & (np.hypot(marked.one_minus_npv - p, marked.ppv - p) < 0.08)
    plot_proc(model, p, marks=marks[(marks != followed) & ~is_at_crossing], ax=ax)
    if crossings:
        paper.mark(ax, "crossing", p, p)
    point = model.table(followed, p)
    paper.mark(ax, "chosen", point.one_minus_npv, point.ppv)
paper.outer_labels(axes)
grid_figure.suptitle(source.title, parse_math=False)
crossing_label = f"crosses the diagonal, at {source.label(crossings[0].threshold)}" if crossings else ""
paper.key(grid_figure, chosen=f"threshold {source.label(followed)}", crossing=crossing_label)
in_paper = {"scenario-1": 2, "scenario-2": 3, "scenario-3": 4, "scenario-4": 5}.get(scenario)
caption = f"The PROC curves of {paper.plain(source.title)}. The panels mark the same thresholds, where there is room. "
if crossings:
    caption += f"""Each curve crosses the diagonal at threshold {source.label(crossings[0].threshold)}, in the point
where both risks equal the prevalence. Any pale stretch stands for fewer than one subject in 1,000."""
else:
    caption += "No curve crosses the diagonal, because the ROC curve does not."
name = figure or (f"information-fig{in_paper}" if in_paper else f"more/information-2.2-proc--{scenario}")
paper.show(grid_figure, name, caption=caption, redraws=f"information paper, Figure {in_paper}" if in_paper else "")

# %% tags=["remove-input"]
low, high = model.table(followed, 0.1), model.table(followed, 0.9)
paper.say(
    f"Follow the diamond, threshold {source.label(followed)}.",
    f"In panel A a positive result there means a risk of {paper.pct(low.ppv)}, and",
    f"a negative one {paper.pct(low.one_minus_npv)}. "
    f"In panel I the same results mean {paper.pct(high.ppv)} and {paper.pct(high.one_minus_npv)}.",
)
if source.has_prevalence:
    stated = model.table(followed, source.prevalence)
    paper.say(
        f"At this scenario's own prevalence, {source.prevalence:g}, they mean {paper.pct(stated.ppv)} and "
        f"{paper.pct(stated.one_minus_npv)}."
    )

# %% [markdown] tags=["teaching"]
# ## Far into the tails
#
# The paper computes information at the thresholds 1 to 30. To *draw* these curves one must go further, as the paper
# evidently did, because they can still be moving fast when almost nobody is left beyond the threshold. Scenario 1
# crosses the diagonal only at 54.6. So we follow each curve as far as it goes, and close it with its limits.
# [Appendix](beyond-3-shapes.py) explains where the ends lie.

# %% tags=["teaching", "remove-input"]
first_scenario = paper.load_scenario("scenario-1")
paper.check_prose(first_scenario.grid[[0, -1]], curve_shape(first_scenario.model).crossings[0].threshold)

# %% [markdown]
# ## What the paper printed

# %% tags=["remove-input"]
paper.compare("information", "2.2 PROC", scenario)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# A result multiplies the odds by its likelihood ratio, whatever the prevalence. So if the test's two rates stay the
# same, a rise in prevalence raises both risks, and changes which growers the rule is worth having for. Nine such panels
# are a hard way to choose a threshold, and the next lesson finds an easier one.
#
# ## Exercises
#
# **1.** At threshold 1, how common must cases be before a positive field is more likely a case than not?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"The odds after must reach 1, so the odds before must reach 1 / {rule.lr_positive:.2f} = "
    f"{1 / rule.lr_positive:.2f}.",
    f"That is a prevalence of {paper.pct(1 / (1 + rule.lr_positive))}.",
)
paper.check_prose(1)

# %% [markdown] tags=["teaching"]
# **2.** Could a threshold lie above the diagonal at one prevalence and below it at another?

# %% tags=["teaching", "remove-input"]
separations = paper.FORECAST.table([-3, 1], paper.PREVALENCES[:, None]).psep
assert (separations[:, 0] < 0).all() and (separations[:, 1] > 0).all()
paper.answer(
    "No. It lies above when the positive ratio exceeds the negative one, and neither depends on prevalence.",
    f"For our forecast, threshold 1 is above at all {len(separations)} prevalences, and threshold −3 is below at all "
    "of them.",
)
