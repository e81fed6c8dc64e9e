# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["Youden's index", "Youden's J"]
# # One measure for both curves
#
# *Information paper, section 2.3.*

# %% [markdown] tags=["teaching"]
# The forecast's maker looks at the [ROC curve](../docs/glossary.md#ROC-curve) and the grower at the
# [PROC curve](../docs/glossary.md#PROC-curve). Each picks the point that stands highest above the diagonal. Do they
# agree?
#
# On the ROC plot that height is **Youden's index** ([Youden 1950](../docs/bibliography.md#Youden-1950)):
#
# $$J = \mathrm{TPP} - \mathrm{FPP}.$$
#
# On the PROC plot it is [PSEP](../docs/glossary.md#PSEP). For our 1,000 fields, $J$ is greatest at threshold 1.03,
# which sprays 281 of them. PSEP is greatest at 3.21, which sprays 40. Each is right by its own plot, and neither plot
# says which to follow.

# %%
import numpy as np
from scipy.special import rel_entr

from infocut import Table, best_threshold, paper, plot_proc, plot_roc

paper.use_theme()

# %% tags=["teaching", "remove-input"]
by_j, by_psep = (best_threshold(paper.FORECAST, criterion, prevalence=0.35) for criterion in ("youden", "psep"))
paper.check_prose(1000, [[best.threshold, 1000 * best.table.joint[0].sum()] for best in (by_j, by_psep)])

# %% [markdown]
# ## Two plots, two optima

# %% [markdown] tags=["teaching"]
# The paper's Figure 6 shows the same disagreement. We redraw it with its first scenario, whose scores have a scale of
# their own. That scenario is in the [explorer](explorer.py#scenario-1) too.

# %% tags=["parameters"]
scenario = "scenario-1"
prevalence = None  # None takes the scenario's own, or 0.3 if it states none
figure = ""  # a name for the figure's files

# %% tags=["hide-input"]
ASSUMED_PREVALENCE = 0.3
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence, ASSUMED_PREVALENCE)

# %% tags=["hide-input"]
paper.say(str(source))
youden, psep, best = (best_threshold(model, criterion, prevalence=p) for criterion in ("youden", "psep", "information"))
optima, marks = {"youden": youden, "psep": psep}, paper.round_marks(model, [p], most=5)
for optimum in optima.values():  # keep the marks clear of the two signs
    marked = model.table(marks, p)
    marks = marks[np.hypot(marked.fpp - optimum.table.fpp, marked.tpp - optimum.table.tpp) > 0.08]
    marked = model.table(marks, p)
    marks = marks[np.hypot(marked.npv - optimum.table.npv, marked.ppv - optimum.table.ppv) > 0.04]
pair, (roc, proc) = paper.panels(1, 2, height=3.8)
plot_roc(model, marks=marks, ax=roc)
plot_proc(model, p, marks=marks, ax=proc)
for kind, optimum in optima.items():
    paper.mark(roc, kind, optimum.table.fpp, optimum.table.tpp)
    paper.mark(proc, kind, optimum.table.one_minus_npv, optimum.table.ppv)
for ax, x, optimum, name in (roc, youden.table.fpp, youden, "J"), (proc, psep.table.one_minus_npv, psep, "PSEP"):
    ax.plot([x, x], [x, x + optimum.value], color="C1", gid=f"{name} bar", label=f"{name} = {paper.num(optimum.value)}")
    ax.legend(loc="lower right")
paper.key(
    pair,
    youden=f"greatest J, at {source.label(youden.threshold)}",
    psep=f"greatest PSEP, at {source.label(psep.threshold)}",
)
is_papers = scenario == "scenario-1"
caption = f"""Each orange bar stands where its own curve is highest above the diagonal. J is greatest
{source.place(youden)} (A), and PSEP {source.place(psep)} (B). Both optima are marked on both curves."""
name = figure or ("information-fig6" if is_papers else f"more/information-2.3--{scenario}")
paper.show(pair, name, caption=caption, redraws="information paper, Figure 6" if is_papers else "")

# %% [markdown] tags=["teaching"]
# ## An assumed model
#
# Our copy of the paper lacks the figures and their captions, and its text does not say which model or prevalence Figure
# 6 shows. We assume Scenario 1 at 0.3.
#
# ## Three ways to write information
#
# $J$ reads the table by columns and PSEP by rows. The paper's idea is to use a measure of the *cells*, which belong to
# both. Its Table 2 is the table of [lesson](binormal-2-bayes.py) again. At threshold 1 our forecast gives these shares
# of all fields.

# %% tags=["teaching", "remove-input"]
paper.with_margins(paper.fields(paper.FORECAST.table(1, 0.35)) / 1000, "{:.3f}")

# %% [markdown] tags=["teaching"]
# If the result had nothing to do with the state, the top-left cell would be its row total times its column total: 0.289
# × 0.350 = 0.101. It is 0.186, which is 1.84 times as much.
# [Mutual information](../docs/glossary.md#Mutual-information) is the average logarithm of that ratio over the four
# cells, each weighted by its share of the fields. With $i$ for a result and $j$ for a state, the paper's Equation 1 is
#
# $$I = \sum_{i,\,j} p(i, j) \ln \frac{p(i, j)}{p(i)\,p(j)}.$$
#
# Here $p(i, j)$ is a cell, and $p(i)$ and $p(j)$ are its row total and its column total.
#
# The same sum can be arranged by columns. Write $p(i \mid j)$ for a cell's share of its column, such as TPP. Dividing
# the top and the bottom of the ratio by $p(j)$ gives Equation 2, which needs only a point on the ROC curve and the
# prevalence:
#
# $$I = \sum_{j} p(j) \sum_{i} p(i \mid j) \ln \frac{p(i \mid j)}{p(i)}.$$
#
# Try it on the top-left cell. Of the cases, 0.531 are positive, against 0.289 of all fields. That is 1.84 times as
# many: the same ratio.
#
# Or it can be arranged by rows. Write $p(j \mid i)$ for a cell's share of its row, such as PPV. That gives Equation 3,
# which needs only a point on the PROC curve and the prevalence. It was our "second route" in
# [lesson](binormal-3.4-information.py):
#
# $$I = \sum_{i} p(i) \sum_{j} p(j \mid i) \ln \frac{p(j \mid i)}{p(j)}.$$
#
# For the same cell, 0.643 of the positive fields are cases, against 0.350 of all fields. That is 1.84 again. The three
# equations are three ways to reach the same four ratios, so they must agree.

# %% tags=["teaching"]
table = paper.FORECAST.table(1, 0.35)
cells = table.joint
results, states = cells.sum(axis=1), cells.sum(axis=0)

by_cells = rel_entr(cells, np.outer(results, states)).sum()  # rel_entr(x, y) is x ln(x / y)
by_columns = states @ rel_entr(cells / states, results[:, None]).sum(axis=0)
by_rows = results @ rel_entr(cells / results[:, None], states).sum(axis=1)
print(f"{by_cells:.6f}, {by_columns:.6f} and {by_rows:.6f}. The package: {table.information:.6f}")

# %% tags=["teaching", "remove-input"]
independent = results[0] * states[0]
paper.check_prose(
    [ASSUMED_PREVALENCE, 1],
    [results[0], states[0], independent, cells[0, 0], cells[0, 0] / independent],
    [cells[0, 0] / states[0], results[0], table.tpp / results[0]],
    [table.ppv, states[0], table.ppv / states[0]],
)

# %% [markdown] tags=["teaching"]
# This is the paper's main result: a threshold has the same information on both plots, so the two have the same best
# threshold.
#
# We would add a caution. Given the prevalence, a point on either curve fixes the whole table, unless it lies on the
# diagonal. So *any* one measure of the table can be computed from either curve, and gives both the same best threshold.
# The maker and the grower disagreed only because they used two different measures. Information does have the same
# formula by rows as by columns, which $J$ does not. But so does the plain share of right answers, and that symmetry is
# no reason to spray. The practical case for information is that it is a weighted sum of the savings of growers with
# different costs, as [lesson](beyond-7-decisions.py) shows.

# %% [markdown]
# ## The three optima compared

# %% [markdown] tags=["teaching"]
# Here is what each measure would do in our 1,000 fields. Information's threshold happens to lie between the other two,
# but on another model it need not.

# %% tags=["teaching", "remove-input"]
by_information = best_threshold(paper.FORECAST, prevalence=0.35)
assert by_j.threshold < by_information.threshold < by_psep.threshold
rows = [
    [name, f"{optimum.threshold:.2f}", *paper.fields(optimum.table)[0], paper.num(optimum.table.information)]
    for name, optimum in {"Youden's J": by_j, "Information": by_information, "PSEP": by_psep}.items()
]
paper.tabulate(["Chosen by", "Threshold", "Cases found", "False alarms", "Nats"], rows)
paper.check_prose(1000)

# %% tags=["remove-input"]
paper.say(f"These are the three optima of {paper.plain(source.title)}, the model in the figure above.")
named = {"Youden's J": youden, "PSEP": psep, "Information": best}
rows = [
    [name, source.label(optimum.threshold), paper.pct(optimum.table.tpp), paper.num(optimum.table.information)]
    for name, optimum in named.items()
]
paper.tabulate(["Chosen by", "Threshold", "Cases found", "Information (nats)"], rows)
paper.say(
    f"At prevalence {p:g}, Youden's threshold, {source.label(youden.threshold)}, keeps "
    f"{paper.pct(youden.table.information / best.value)} of the most information",
    f"that any threshold gives, and PSEP's keeps {paper.pct(psep.table.information / best.value)}.",
)
kept_information = np.array(
    [
        [best_threshold(model, name, prevalence=other).table.information for name in ("youden", "psep", "information")]
        for other in paper.PREVALENCES
    ]
)
lowest, highest = (function(kept_information / kept_information[:, 2:], axis=0) for function in (np.min, np.max))
psep_range = f"from {paper.pct(lowest[1])} to {paper.pct(highest[1])}" if highest[1] > 0 else "is always 0%"
paper.say(
    "Those shares hold at that prevalence only. Over the prevalences 0.1, 0.2 and so on to 0.9, Youden's runs from",
    f"{paper.pct(lowest[0])} to {paper.pct(highest[0])}, and PSEP's {psep_range}.",
)

# %% [markdown]
# ## What the paper printed

# %% tags=["remove-input"]
paper.compare("information", "2.3", scenario)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# $J$ belongs to the ROC curve and PSEP to the PROC curve, and their optima can be far apart. Mutual information is one
# measure of the whole table, with the same formula on both curves. Using one measure ends the disagreement. It does not
# make that measure's threshold the best for any particular grower.
#
# ## Exercises
#
# **1.** Use Equation 1 on the table of our forecast's shares. Which cells add to the information, and which take away?

# %% tags=["teaching", "remove-input"]
shares = paper.fields(table) / 1000
terms = rel_entr(shares, np.outer(shares.sum(axis=1), shares.sum(axis=0)))
paper.answer(
    f"Row by row, the terms are {paper.listed(paper.num(term) for term in terms.ravel())}. "
    f"They add up to {terms.sum():.3f} nats.",
    "The two cells of right answers add, because they are fuller than chance would make them. "
    "The two of errors take away.",
)

# %% [markdown] tags=["teaching"]
# **2.** Suppose that you spray the *negative* fields by mistake. What happens to $J$, and to the information?

# %% tags=["teaching", "remove-input"]
swapped = Table.from_rates(sensitivity=table.fnp, specificity=table.fpp, prevalence=0.35)
paper.answer(
    f"J turns from {paper.num(table.youden, 2)} to {paper.num(swapped.youden, 2)}. "
    f"Information stays at {swapped.information:.3f} nats,",
    "for a result that is reliably wrong is still informative. That is why we seek optima only above the diagonal.",
)
