# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["cutoff", "cut-off", "cutpoint", "PPV", "NPV", "sensitivity", "specificity"]
# # What does a positive result mean?
#
# *[Binormal paper](binormal-1-introduction.py), section 2: the table and Bayes' rule.*

# %% [markdown] tags=["teaching"]
# You advise the growers of 1,000 fields. By harvest, 350 of those fields will have so much disease that spraying would
# have paid. We call them **cases**, and the other 650 **non-cases**. So a field's **state** is either case or non-case,
# and the two groups are the two **classes**. The share of cases, 35%, is the **prevalence**.
#
# The spray must go on in spring, before anyone knows which is which. So a forecast gives each field a **risk score**,
# and you pick a **threshold**, or cutoff: a field that scores above it is **positive**, and is sprayed. The score and
# the threshold together make a **rule**, or test. Most lessons come back to these 1,000 fields. If you work in a
# clinic, read *patient* for field and *treat* for spray. We say *subject* when it could be either.
#
# A grower rings: her field is positive. How likely is it to be a case? We call that probability her **risk**. And
# should she spray?
#
# ## Count the fields
#
# The scores of non-cases follow a normal (bell-shaped) distribution with mean 0 and standard deviation 1. Those of
# cases are higher on average and more spread out: mean 1.134, standard deviation 1.704. At threshold 1 the fields fall
# like this.
#
# | | case | non-case | total |
# |---|---|---|---|
# | positive | 186 | 103 | 289 |
# | negative | 164 | 547 | 711 |
# | total | 350 | 650 | 1,000 |
#
# **Down the columns** you judge the forecast. It finds 186 of the 350 cases, or 53%. That is its **sensitivity**, which
# the papers call the true positive proportion, **TPP**. It also flags 103 of the 650 non-cases, or 16%: the false
# positive proportion, **FPP**. The other 84% is its **specificity**, the true negative proportion, **TNP**.
#
# **Along the rows** you answer the grower. Of the 289 positive fields, 186 are cases, so her risk is 64%. That is the
# **positive predictive value**, PPV. Of the 711 negative fields, 547 are non-cases, so the **negative predictive
# value**, NPV, is 77%. It is often handier to quote the risk that is left after a negative result: 1 − NPV, or 23%.

# %%
from scipy import stats

from infocut import Predictor, Table, paper, plot_distributions, plot_roc

paper.use_theme()

# %% tags=["teaching", "remove-input"]
example = paper.FORECAST.table(1, 0.35)
(tp, fp), (fn, tn) = paper.fields(example)
paper.check_prose(
    [1000, tp + fn, fp + tn, example.prevalence, 1000],
    [paper.NONCASES.mean(), paper.NONCASES.std(), paper.CASES.mean(), paper.CASES.std(), 1],
    [[tp, fp, tp + fp], [fn, tn, fn + tn], [tp + fn, fp + tn, 1000]],
    [tp, tp + fn, example.tpp, fp, fp + tn, example.fpp, example.tnp],  # down the columns
    [tp + fp, tp, example.ppv, fn + tn, tn, example.npv, example.one_minus_npv],  # along the rows
)

# %% [markdown] tags=["teaching"]
# ## From columns to rows
#
# A study of a forecast reports the columns, and a grower needs the rows. **Bayes' rule** is the step between them, and
# you have just taken it by counting. With $p$ for the prevalence, the true positives are a share $p\,\mathrm{TPP}$ of
# all fields and the false ones a share $(1 - p)\,\mathrm{FPP}$. So
#
# $$\mathrm{PPV} = \frac{p\,\mathrm{TPP}}{p\,\mathrm{TPP} + (1 - p)\,\mathrm{FPP}}.$$
#
# The negative row works in the same way, with $1 - \mathrm{TPP}$ and $1 - \mathrm{FPP}$. In code, `sf` gives the share
# of a distribution that lies above a threshold.

# %% tags=["teaching"]
cases, noncases = stats.norm(1.134, 1.704), stats.norm(0, 1)
tpp, fpp = cases.sf(1), noncases.sf(1)

true_positives, false_negatives = 0.35 * tpp, 0.35 * (1 - tpp)
false_positives, true_negatives = 0.65 * fpp, 0.65 * (1 - fpp)
print(
    f"PPV {true_positives / (true_positives + false_positives):.3f}, NPV "
    f"{true_negatives / (true_negatives + false_negatives):.3f}"
)

# %% [markdown] tags=["teaching"]
# Our package, infocut, does the same in one call. (You can follow the book without running any code. If you want to,
# here is [how to install it and open the lessons](overview.py#Run-the-code).) Later lessons know these two
# distributions as `CASES` and `NONCASES`, and the pair as `FORECAST`.

# %% tags=["teaching"]
table = Predictor.from_distributions(cases, noncases).table(1, prevalence=0.35)
print(f"PPV {table.ppv:.3f}, NPV {table.npv:.3f}")

# %% [markdown] tags=["teaching"]
# ## Should she spray?
#
# That depends on her costs. Say that a spray costs 30, in any currency, and that on a case it saves 100. At a risk of
# 64% she expects to save 64, so the spray pays. At a risk of 23% it does not. She breaks even at 30%. The risk at which
# treatment is just worth it is called her **threshold probability**
# ([Pauker and Kassirer 1975](../docs/bibliography.md#Pauker-and-Kassirer-1975)). Take care not to confuse the two: the
# threshold is a score, and the threshold probability is a risk.
#
# When costs are hard to put in money, ask instead: how many would you treat, at most, to reach one case? Someone who
# would treat five is willing to act on a risk of one in five, so their threshold probability is 20%.
#
# So this grower sprays after a positive result and not after a negative one. Now think of two neighbours. One has a
# cheap spray, and a threshold probability of 20%. Both risks are above that, so he sprays whatever the result. The
# other has a dear spray, and a threshold probability of 70%. Both risks are below it, so she never sprays. The rule
# changes nothing for either of them.
#
# **A rule is worth having only if your threshold probability lies between its two risks.** For this rule, that is
# between 23% and 64%. (We take the score itself to be free, here and throughout the book. If it is not, the rule must
# also save enough to pay for it.) The rest of the book grows from this one idea.

# %% tags=["teaching", "remove-input"]
paper.check_prose(
    [30, 100, example.ppv, 100 * example.ppv, example.one_minus_npv, 30 / 100],
    [1 / 5, 0.2, 0.7, example.one_minus_npv, example.ppv],
)
assert (example.incremental_net_benefit([0.2, 0.3, 0.7]) > 0).tolist() == [False, True, False]

# %% [markdown]
# ## One threshold, pictured

# %% [markdown] tags=["teaching"]
# From here to "What to remember", the page follows the parameters below. Every lesson has such a part: in JupyterLab,
# change a value and run all cells. The default, `example-5`, is our forecast. You can also move its threshold in the
# [explorer](explorer.py#example-5).

# %% tags=["parameters"]
scenario = "example-5"  # any name in params/scenarios.yaml
threshold = 1.0
prevalence = None  # None takes the scenario's own

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
table = model.table(threshold, p)
paper.say(str(source))

# %% tags=["hide-input"]
figure, (scores, roc) = paper.panels(1, 2, height=3.2)
plot_distributions(model, threshold=threshold, ax=scores)
plot_roc(model, threshold=threshold, ax=roc)
caption = f"""A: the scores of the two classes. A curve's height is its *density*, and areas under it are shares. The
shaded part of each, on the positive side of threshold {source.label(threshold)}, is TPP for the cases
({paper.pct(table.tpp)}) and FPP for the non-cases ({paper.pct(table.fpp)}). B: that pair is the diamond. The other
thresholds trace a line called the ROC curve, which is the next lesson's subject."""
paper.show(figure, "more/binormal-2-bayes", caption=caption)

# %% tags=["remove-input"]
paper.with_margins(table.joint.round(3), "{:.3f}")
paper.say(
    f"This is the paper's Table 1, the *prediction-realization table*: shares of all subjects, at prevalence {p:g}.",
    paper.outcome(table),
)

# %% [markdown]
# ## The same test somewhere else
#
# Suppose that the test keeps its sensitivity and specificity in a place with another prevalence.

# %% tags=["remove-input"]
if table.joint.sum(axis=1).min() > 1e-6:
    other_tables = [table.at(other) for other in (0.01, 0.1, 0.5, 0.9)]
    rows = [
        [paper.pct(moved_table.prevalence), paper.pct(moved_table.ppv), paper.pct(moved_table.one_minus_npv)]
        for moved_table in other_tables
    ]
    paper.tabulate(["Prevalence", "Risk if positive", "Risk if negative"], rows)
    paper.say(
        f"In every row the sensitivity is {paper.pct(table.tpp)} and the specificity {paper.pct(table.tnp)}.",
        f"A positive result means a risk of {rows[0][1]} in the first row, and {rows[-1][1]} in the last.",
    )
else:
    paper.say(
        "With everyone on one side of the threshold, a result changes no risk at any prevalence. Try another threshold."
    )

# %% [markdown]
# ## What the paper printed

# %% tags=["remove-input"]
paper.compare("binormal", "2", scenario)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Sensitivity and specificity describe the test: they read the table down its columns. Predictive values describe a
# result: they read it along its rows, and they mean nothing without a prevalence. A rule is worth having when your
# threshold probability lies above the risk after a negative result, and below the risk after a positive one.
#
# ## Exercises
#
# **1.** In a dry year only 50 of the 1,000 fields will be cases. The forecast still finds 53% of cases and flags 16% of
# non-cases. Fill in the positive row. What is the grower's risk now?

# %% tags=["teaching", "remove-input"]
dry = Table.from_rates(sensitivity=0.53, specificity=0.84, prevalence=0.05)
paper.answer(
    f"It finds 50 × {dry.tpp:.2f} = {1000 * dry.joint[0, 0]:.1f} cases and flags 950 × {dry.fpp:.2f} = "
    f"{1000 * dry.joint[0, 1]:.0f} non-cases.",
    f"Her risk is {paper.pct(dry.ppv)}: most alarms are now false, though the forecast has not changed.",
)
paper.check_prose(1000 * dry.prevalence, 1000, example.tpp, example.fpp)

# %% [markdown] tags=["teaching"]
# **2.** Go back to 350 cases, and raise the threshold from 1 to 2. Which of sensitivity, specificity and PPV rise?
# Guess first. Then check in the [explorer](explorer.py#example-5), or change the 1 in the code above.

# %% tags=["teaching", "remove-input"]
before, after = paper.FORECAST.table(1, 0.35), paper.FORECAST.table(2, 0.35)
paper.answer(
    f"Specificity rises from {paper.pct(before.tnp)} to {paper.pct(after.tnp)}, and PPV from {paper.pct(before.ppv)} "
    f"to {paper.pct(after.ppv)}.",
    f"Sensitivity pays for both, and falls from {paper.pct(before.tpp)} to {paper.pct(after.tpp)}.",
)
paper.check_prose(1000 * after.prevalence, 1, 2, 1)

# %% [markdown] tags=["teaching"]
# **3.** At threshold 2 the two risks are 88% and 28%. Which of the three growers, with threshold probabilities of 20%,
# 30% and 70%, would find that rule worth having?

# %% tags=["teaching", "remove-input"]
paper.answer("Those at 30% and 70%, which lie between the two risks. The grower at 20% would still spray every field.")
assert (after.incremental_net_benefit([0.2, 0.3, 0.7]) > 0).tolist() == [False, True, True]
paper.check_prose(2, after.ppv, after.one_minus_npv, [0.2, 0.3, 0.7])
