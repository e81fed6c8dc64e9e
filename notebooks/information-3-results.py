# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["I_max", "Imax", "0.568", "0.569", "capacity", "channel capacity"]
# # The best threshold, and capacity
#
# *Information paper, section 3.*

# %% [markdown] tags=["teaching"]
# [Mutual information](../docs/glossary.md#Mutual-information) depends on two things: the threshold, which you choose,
# and the [prevalence](../docs/glossary.md#Prevalence), which you do not. Should the threshold change with the season?
# And how much could the forecast tell in the season that suits it best?
#
# Here is the information of our forecast, in nats, at four thresholds in three kinds of year. As before, we suppose
# that the years differ only in their number of cases.

# %%
import numpy as np

from infocut import best_threshold, curve_shape, paper, plot_information

paper.use_theme()

# %% tags=["teaching", "remove-input"]
grid = paper.FORECAST.table([1, 1.5, 2, 2.5], np.array([[0.05], [0.35], [0.7]])).information
rows = [
    [cases, *(f"**{value:.3f}**" if value == row.max() else f"{value:.3f}" for value in row)]
    for cases, row in zip([50, 350, 700], grid, strict=True)
]
paper.tabulate(["Cases in 1,000", "at 1", "at 1.5", "at 2", "at 2.5"], rows)
assert grid.argmax(axis=1).tolist() == [2, 1, 1] and (grid.argmax(axis=0) == 1).all()

# %% [markdown] tags=["teaching"]
# **Along a row** the prevalence is fixed. The paper calls the row's greatest value $I_{\max}$, which is in bold. Where
# cases are rare, it lies at a higher threshold.
# [Metz, Goodenough and Rossmann (1973)](../docs/bibliography.md#Metz-Goodenough-and-Rossmann-1973) used $I_{\max}$ as a
# measure of *system quality*: one number by which to compare whole forecasts at one prevalence, as people use the AUC.
#
# **Down a column** the threshold is fixed, so the test is too. It tells little in a dry year, when there is little
# doubt to remove, and most when cases and non-cases are more evenly matched. The most that a fixed test can tell, at
# any prevalence, is its **channel capacity**, $C$. The name comes from telephone lines
# ([Shannon 1948](../docs/bibliography.md#Shannon-1948)): the state is the message sent, and the result is the message
# received.
#
# The simplest way to find $C$ is to try every prevalence.

# %% tags=["teaching"]
rule = paper.FORECAST.table(1, 0.35)
prevalences = np.linspace(0, 1, 1001)
information = rule.at(prevalences).information
print(f"By trying:      {information.max():.4f} nats at prevalence {prevalences[information.argmax()]:.2f}")
print(f"By the package: {rule.capacity:.4f} nats at prevalence {rule.capacity_prevalence:.2f}")

# %% [markdown] tags=["teaching"]
# The paper uses a formula that gives the same answer without a search.
# [Appendix](beyond-1-capacity.py#A-formula-for-capacity) derives it.

# %% [markdown]
# ## Nine prevalences

# %% [markdown] tags=["teaching"]
# The paper plots information against the threshold at nine prevalences, for each of its scenarios. Below is Scenario 4,
# a much sharper forecast than ours. You can also try it in the [explorer](explorer.py#scenario-4).

# %% tags=["parameters"]
scenario = "scenario-4"
figure = ""  # a name for the figure's files

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model = source.model

# %% tags=["hide-input"]
paper.say(str(source))
optima = [best_threshold(model, prevalence=p, thresholds=source.grid) for p in paper.PREVALENCES]
is_even = np.allclose(np.diff(source.grid), source.grid[1] - source.grid[0])
fine = np.linspace(*source.grid[[0, -1]], 291) if is_even else None
grid_figure, axes = paper.panels(3, 3, height=6.2, share=True)
for ax, p, best in zip(axes, paper.PREVALENCES, optima, strict=True):
    label = f"{paper.num(best.value)} at {source.label(best.threshold)}"
    signs = {"information": best.threshold}
    plot_information(
        model, p, thresholds=fine, signs=signs, name=lambda _, text=label: text, near=None, linewidth=1, ax=ax
    )
    limits = ax.get_xlim()
    ax.plot(source.grid, model.table(source.grid, p).information, ".", color="C0", markersize=3, gid="grid")
    ax.set_xlim(limits)
paper.outer_labels(axes)
grid_figure.suptitle(source.title, parse_math=False)
paper.key(grid_figure, information="the best of the thresholds tried (dots)")
in_paper = {"scenario-1": 7, "scenario-2": 8, "scenario-3": 9, "scenario-4": 10}.get(scenario)
caption = f"""Information against the threshold for {paper.plain(source.title)}. Each star gives I<sub>max</sub> and its
threshold. One such panel serves for the ROC curve and for the PROC curve at that prevalence."""
name = figure or (f"information-fig{in_paper}" if in_paper else f"more/information-3--{scenario}")
paper.show(grid_figure, name, caption=caption, redraws=f"information paper, Figure {in_paper}" if in_paper else "")

# %% tags=["remove-input"]
largest = max(optima, key=lambda best: best.value)
table, first, last = largest.table, source.label(optima[0].threshold), source.label(optima[-1].threshold)
paper.say(
    f"Of the thresholds tried, the best is {first} at prevalence 0.1, and {'still ' if first == last else ''}{last} at",
    "0.9.",
    f"The tallest peak is at threshold {source.label(largest.threshold)} and prevalence {table.prevalence:g}:",
    f"**I<sub>max</sub> = {paper.num(largest.value)} nats**. "
    f"The capacity of that test is **C = {paper.num(table.capacity)} nats**,",
    f"reached at prevalence {table.capacity_prevalence:.2f}. "
    f"So the tallest peak is {largest.value / table.capacity:.2%} of C.",
)
if source.has_prevalence:
    stated = best_threshold(model, prevalence=source.prevalence, thresholds=source.grid)
    paper.say(
        f"At this scenario's own prevalence, {source.prevalence:g}, the best of the thresholds tried is",
        f"{source.label(stated.threshold)}, and gives {paper.num(stated.value)} nats.",
    )

# %% [markdown] tags=["teaching"]
# Here are the paper's four headline results, as we compute them. Each agrees with the printed one. For Scenarios 1 and
# 3 that is weaker evidence, because we used these very numbers to fill two gaps in the paper
# ([Appendix](information-3-gaps.py)).

# %% tags=["teaching", "remove-input"]
rows = []
for number in range(1, 5):
    checks = {row.claim: row for row in paper.verdicts("information", "3", f"scenario-{number}")}
    claims = ["Threshold of the largest I_max", "Largest I_max", "Capacity C at that threshold"]
    assert all(checks[claim].verdict != "differs" for claim in claims)
    threshold, *values = (checks[claim].computed for claim in claims)
    rows.append([number, threshold, *(f"{float(value):.3f}" for value in values)])
paper.tabulate(["Scenario", "Best threshold", "Largest I<sub>max</sub> (nats)", "Capacity C there (nats)"], rows)

# %% [markdown] tags=["teaching"]
# The largest $I_{\max}$ is close to $C$ every time, so the paper offers it as an estimate of capacity.
# [Appendix](beyond-1-capacity.py) shows that the same holds for any test.
#
# ## Between the whole numbers
#
# The paper tries whole-number thresholds only, and says so. A threshold between them may do better.

# %% tags=["remove-input"]
unconstrained = best_threshold(model, prevalence=table.prevalence)
paper.say(
    f"With any threshold allowed, information at prevalence {table.prevalence:g} is greatest",
    f"{source.place(unconstrained)}.",
    f"It is {paper.num(unconstrained.value, 5)} nats there, against {paper.num(largest.value, 5)} on the grid.",
    f"The capacity of the grid's best test is {paper.num(table.capacity, 5)} nats.",
    "A capacity is a ceiling only for its own threshold.",
    "Here the threshold off the grid exceeds it." if unconstrained.value > table.capacity + 1e-5 else "",
)

# %% [markdown] tags=["teaching"]
# ## A second maximum
#
# The paper says that every panel has a single maximum value. If that means one highest point, it is right. We tested
# the stricter reading, a single peak. That is true above the diagonal, which is the only part that anyone would use.
# But information is 0 where a curve crosses the diagonal, and rises again beyond it, where the test works backwards.
# Scenario 4 crosses at 24.6, and at prevalence 0.5 has a second peak at 26. It is 0.00007 nats high, far too small to
# see.

# %% tags=["teaching", "remove-input"]
scenario_4 = paper.load_scenario("scenario-4").model
crossing, beyond = curve_shape(scenario_4).crossings[0].threshold, np.arange(25, 31)
tail_information = scenario_4.table(beyond, 0.5).information
paper.check_prose(
    [scenario_4.table(crossing, 0.5).information, crossing],
    [0.5, beyond[tail_information.argmax()], tail_information.max()],
)

# %% [markdown]
# ## What the paper printed

# %% tags=["remove-input"]
paper.compare("information", "3", scenario)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# $I_{\max}$ is the best over thresholds at one prevalence. $C$ is the best over prevalences at one threshold. In the
# paper's scenarios the most informative threshold falls only slowly as cases become commoner. That says nothing about
# money: the threshold that saves most money can move a long way with the prevalence, as the next lesson shows.
#
# ## Exercises
#
# **1.** An adviser uses threshold 1.5 in every kind of year. By the first table, how much information does she give up
# in the dry year? Is her rule therefore a good one, if a spray pays at a risk of 30%?

# %% tags=["teaching", "remove-input"]
dry, wet = paper.FORECAST.table(1.5, 0.05), paper.FORECAST.table(1.5, 0.7)
paper.answer(
    f"She gives up only about a tenth: she has {grid[0, 1]:.3f} nats, where threshold 2 would give {grid[0, 2]:.3f}.",
    f"But the rule does not pay. In the dry year a positive field has a risk of only {paper.pct(dry.ppv)}, so it is",
    "better to spray none.",
    f"In the wet year even a negative field has a risk of {paper.pct(wet.one_minus_npv)}, so it is better to spray",
    "all. For a decision, the advice must change with the season.",
)
assert 0.07 < 1 - grid[0, 1] / grid[0, 2] < 0.14 and dry.ppv < 0.3 < wet.one_minus_npv
paper.check_prose(1.5, 0.3)

# %% [markdown] tags=["teaching"]
# **2.** The capacity at threshold 1 is 0.080 nats, yet the table holds a greater value. Is something wrong?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"No. The {grid.max():.3f} nats are at threshold 1.5, which is a different test with a capacity of its own,",
    f"{paper.FORECAST.table(1.5, 0.35).capacity:.3f}. Nothing in the column for threshold 1 exceeds",
    f"{rule.capacity:.3f}.",
)
assert grid[:, 0].max() < rule.capacity < grid[:, 1].max() == grid.max()
paper.check_prose(1, rule.capacity)
