# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"]
# # Showing a test to other people
#
# *Binormal paper, section 4: five recommendations.*

# %% [markdown] tags=["teaching"]
# You have chosen threshold 1.65 for the 1,000 fields, and a colleague in a drier region wants to use it. You tell her
# that four in five positive fields are cases. She checks that promise on unsprayed fields, and finds that fewer than
# one in three was: only 5% of *her* fields were cases to begin with. What should you have sent her?
#
# The paper ends with five pieces of advice, and each heads off a misreading that we have already met.
#
# 1. **Put the ROC curve beside the PROC curve.** Either alone hides something. In [lesson](binormal-3.3-separation.py),
#    a PPV of 99% did not reveal that 311 of 350 cases were missed.
# 2. **Draw the diagonal and the whole square.** Then a [hook](../docs/glossary.md#Hook) is plain to see, and any two
#    plots can be compared.
# 3. **Mark thresholds along the curve.** They are very unevenly spaced, and a long arm may hold a handful of fields.
# 4. **State the prevalence.** The PROC curve is a different one at any other.
# 5. **Add the [leaf plot](../docs/glossary.md#Leaf-plot) of the chosen threshold.** It lets your colleague look up her
#    own prevalence.
#
# The last is no more than her own run of [Bayes' rule](../docs/glossary.md#Bayes'-rule), which needs only your
# sensitivity and specificity. It assumes that those two rates are the same in her region as in yours. She can then see
# whether her [threshold probability](../docs/glossary.md#Threshold-probability) lies between *her* two risks.

# %%
import numpy as np

from infocut import Table, best_threshold, paper, plot_leaf, plot_proc, plot_roc, select_strategy

paper.use_theme()

# %% tags=["teaching"]
local = paper.FORECAST.table(1.65, 0.35)
transferred_ppv = 0.05 * local.tpp / (0.05 * local.tpp + 0.95 * local.fpp)
print(f"Your PPV is {local.ppv:.2f}. Hers is {transferred_ppv:.2f}, or by the package {local.at(0.05).ppv:.2f}")

# %% tags=["teaching", "remove-input"]
assert paper.reads(local.ppv, "0.8") and transferred_ppv < 1 / 3
widest = best_threshold(paper.FORECAST, "psep", prevalence=0.35).table
paper.check_prose([1.65, 1000, 0.05], [widest.ppv, 350 * widest.fnp, 350])

# %% [markdown] tags=["teaching"]
# If a spray pays at a risk of 30%, your rule is no use to her: even a positive field falls just short of that, so she
# does better to spray none. The forecast itself can still help. At the stricter threshold 2.41, a positive field of
# hers has a risk of 60%, which is well worth a spray. [Lesson](beyond-7-decisions.py) shows how to find such a
# threshold.

# %% tags=["teaching", "remove-input"]
stricter = select_strategy(paper.FORECAST, 0.3, prevalence=0.05).threshold
assert 0.28 < transferred_ppv < 0.3
paper.check_prose(0.3, stricter, paper.FORECAST.table(stricter, 0.05).ppv)

# %% [markdown]
# ## All five in one figure

# %% [markdown] tags=["teaching"]
# This is the figure to send. The [explorer](explorer.py#example-5) shows the same three plots, and lets your colleague
# type in her own prevalence.

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
paper.say(str(source))
best = best_threshold(model, prevalence=p)
signs = {"information": best.threshold}


def select_clear_marks(candidates, taken):
    """Return the candidates that are well apart, on the PROC plot, from every threshold in ``taken``."""
    new, old = model.table(np.reshape(candidates, (-1, 1)), p), model.table(taken, p)
    return candidates[(np.hypot(new.ppv - old.ppv, new.npv - old.npv) > 0.12).all(axis=1)]


marks = select_clear_marks(paper.round_marks(model, [p], most=5), [best.threshold])
tail_marks = select_clear_marks(paper.round_marks(model, [p], roc=False), [best.threshold, *marks])[::2]
figure, (roc, proc, leaf) = paper.panels(1, 3, height=2.8)
plot_roc(model, signs=signs, marks=marks, ax=roc)
plot_proc(model, p, signs=signs, marks=[*marks, *tail_marks], ax=proc)
plot_leaf(best.table, sign="information", ax=leaf)
paper.key(figure)
caption = f"""One test, three questions. The star is threshold {source.label(best.threshold)} in every panel. A, the ROC
curve: it finds {paper.pct(best.table.tpp)} of cases and flags {paper.pct(best.table.fpp)} of non-cases. B, the PROC
curve: at prevalence {p:g}, the risk is {paper.pct(best.table.ppv)} after a positive result and
{paper.pct(best.table.one_minus_npv)} after a negative one. C, the leaf plot: the same two risks are the ends of the
bar, and the margins carry them elsewhere. B repeats the thresholds of A, and adds others if it has room."""
paper.show(figure, f"more/binormal-4--{scenario}", caption=caption)

# %% [markdown] tags=["teaching"]
# ## What the paper printed
#
# This section gives advice and no numbers. The package's plots follow the second, third and fourth points unless you
# ask otherwise, and `infocut report --figures` writes all three plots.

# %% tags=["teaching", "remove-input"]
ax = plot_proc(paper.FORECAST, 0.35, ax=paper.panels()[1])
assert {"diagonal", "marks"} <= {line.get_gid() for line in ax.lines}
assert ax.get_xlim() == ax.get_ylim() == (0, 1) and ax.get_title("right") == "prevalence 0.35"

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Never send a predictive value on its own. Send the sensitivity and specificity, the prevalence that you assumed, and a
# way to redo the sum for another.
#
# ## Exercises
#
# **1.** At threshold 1.65 the forecast finds 38% of cases and flags 5% of non-cases. In a wet region 70% of fields are
# cases. Is a negative result a reason not to spray there, if a spray pays at a risk of 30%?

# %% tags=["teaching", "remove-input"]
wet = Table.from_rates(sensitivity=0.38, specificity=0.95, prevalence=0.7)
paper.answer(
    f"No. Of 1,000 fields, {1000 * wet.joint[1, 0]:.0f} cases and {1000 * wet.joint[1, 1]:.0f} non-cases are negative,",
    f"so the risk is still {paper.pct(wet.one_minus_npv)}.",
)
paper.check_prose(1.65, local.tpp, local.fpp, wet.prevalence, 0.3)

# %% [markdown] tags=["teaching"]
# **2.** A leaflet claims "NPV 95%" for a forecast in your colleague's dry region, and says nothing else. How good must
# that forecast be?

# %% tags=["teaching", "remove-input"]
coin = Table.from_rates(sensitivity=0.5, specificity=0.5, prevalence=0.05)
paper.answer(f"It could be a coin. Where 5% of fields are cases, tossing one has an NPV of {paper.pct(coin.npv)}.")
paper.check_prose(coin.npv)
