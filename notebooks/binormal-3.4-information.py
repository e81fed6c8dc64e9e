# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["lesson"] keywords=["mutual information", "entropy", "nats"]
# # How much does a test tell you?
#
# *Binormal paper, section 3.4: mutual information.*

# %% [markdown] tags=["teaching"]
# With a very high threshold, a few growers become almost certain, and all the others stay as unsure as before. With a
# lower one, many growers learn a little. Can we choose the threshold that removes the most doubt on average?
#
# ## Measure the doubt
#
# Pick one of the 1,000 fields. Before the forecast, its risk is 35%. We measure the doubt in a risk $p$ by its
# **entropy** ([Shannon 1948](../docs/bibliography.md#Shannon-1948)):
#
# $$H(p) = -p \ln p - (1 - p) \ln (1 - p).$$
#
# Here $\ln$ is the natural logarithm. Entropy is 0 when you are certain either way, and greatest, 0.693, for a coin
# toss. Its unit is the **nat**, and 0.693 nats make one **bit**. You start with $H(0.35) = 0.647$.
#
# Now forecast with a high threshold, and see what doubt is left. We take the paper's 3.23, where the two risks are
# about as far apart as they get.
#
# | Result | Fields | Risk | Doubt |
# |---|---|---|---|
# | positive | 39 | 98.96% | 0.058 |
# | negative | 961 | 32.4% | 0.630 |
#
# A positive result all but ends the doubt, and a negative one hardly dents it. Averaged over the fields, 0.039 ×
# 0.058 + 0.961 × 0.630 = 0.608 is left. The drop from 0.647, about 0.04 nats, is the **mutual information** of result
# and state. This threshold removes 6% of your doubt.

# %%
import numpy as np
from scipy import stats
from scipy.special import rel_entr

from infocut import Table, best_threshold, paper, plot_information, plot_proc

paper.use_theme()


# %% tags=["teaching"]
def compute_entropy(risk):
    return -risk * np.log(risk) - (1 - risk) * np.log(1 - risk)


table = paper.FORECAST.table(3.23, 0.35)
positive = 0.35 * table.tpp + 0.65 * table.fpp
conditional_entropy = positive * compute_entropy(table.ppv) + (1 - positive) * compute_entropy(1 - table.npv)
print(f"By hand {compute_entropy(0.35) - conditional_entropy:.4f} nats, and by the package {table.information:.4f}")

# %% tags=["teaching", "remove-input"]
positive_entropy, negative_entropy = compute_entropy(table.ppv), compute_entropy(table.npv)
paper.check_prose(
    [1000, 0.35, 0, compute_entropy(0.5), np.log(2), 0.35, compute_entropy(0.35), 3.23],
    [1000 * positive, table.ppv, positive_entropy, 1000 * (1 - positive), 1 - table.npv, negative_entropy],
    [positive, positive_entropy, 1 - positive, negative_entropy, conditional_entropy],
    [compute_entropy(0.35), table.information, table.information / compute_entropy(0.35)],
)

# %% tags=["teaching", "hide-input"]
figure, ax = paper.panels(height=3)
risks = np.linspace(1e-6, 1 - 1e-6, 500)
ax.plot(risks, compute_entropy(risks))
points = {"before": (0.35, (10, -10)), "if negative": (1 - table.npv, (-50, 5)), "if positive": (table.ppv, (-52, -2))}
for label, (risk, offset) in points.items():
    ax.plot(risk, compute_entropy(risk), "o", color="C1", markersize=4)
    ax.annotate(label, (risk, compute_entropy(risk)), offset, textcoords="offset points")
ax.set(xlim=(0, 1), ylim=(0, 0.75), xlabel="Risk", ylabel="Entropy (nats)")
caption = """Entropy is an arch over the risk. At threshold 3.23, a few fields slide down to its right foot, and all the
others hardly move."""
paper.show(figure, "more/binormal-3.4-entropy", caption=caption)

# %% [markdown] tags=["teaching"]
# A perfect test would remove all the doubt that there was, so information can never exceed the entropy of the
# [prevalence](../docs/glossary.md#Prevalence). A test whose result is unrelated to the state gives 0.
#
# ## A second route
#
# We can also ask how far one result moves you, from the risk $p$ before to the risk $q$ after. That distance is the
# **relative entropy**:
#
# $$D = q \ln \frac{q}{p} + (1 - q) \ln \frac{1 - q}{1 - p}.$$
#
# Its average over the fields is the same mutual information. In SciPy, `rel_entr(q, p)` is $q \ln (q / p)$.

# %% tags=["teaching"]
posteriors = np.array([table.ppv, 1 - table.npv])
divergences = rel_entr(posteriors, 0.35) + rel_entr(1 - posteriors, 0.65)
print(f"A positive result moves you {divergences[0]:.4f} nats, and a negative one {divergences[1]:.4f}")
print(f"On average {positive * divergences[0] + (1 - positive) * divergences[1]:.4f}")

# %% [markdown] tags=["teaching"]
# The paper compares this with [PSEP](../docs/glossary.md#PSEP), which is simply the gap between the two risks. Both
# look at how far the results move the risk. Only information weighs each move by how many fields make it.
#
# Why should a grower care about nats? A rule saves money for each grower whose
# [threshold probability](../docs/glossary.md#Threshold-probability) lies between its two risks.
# [Lesson](beyond-7-decisions.py) shows that information is a weighted sum of those savings, over all such growers. That
# makes it a reasonable default for a rule that must serve many people whose costs you do not know.

# %% [markdown]
# ## Information at every threshold

# %% [markdown] tags=["teaching"]
# Now we try every threshold. (For our forecast there is also a tiny second peak among the lowest scores, where the rule
# works backwards. A result that is reliably wrong still tells you something, but we never choose such a rule.) You can
# do the same with the slider in the [explorer](explorer.py#example-5).

# %% tags=["parameters"]
scenario = "example-5"
prevalence = None  # None takes the scenario's own
published_threshold = None  # a further threshold to compare; None takes the paper's for its own example

# %% tags=["hide-input"]
source = paper.load_scenario(scenario)
model, p = source.model, source.resolve_prevalence(prevalence)

# %% tags=["hide-input"]
best, widest = (best_threshold(model, criterion, prevalence=p) for criterion in ("information", "psep"))
signs = {"psep": widest.threshold, "information": best.threshold}
paper.say(str(source))
figure, (proc, information) = paper.panels(1, 2, height=3.6)
plot_proc(model, p, signs=signs, ax=proc)
plot_information(model, p, signs=signs, ax=information)
paper.key(figure)
prior_entropy = stats.bernoulli(p).entropy()
caption = f"""However the PROC curve winds (A), information dies away at both ends of the scale, where everyone gets the
same result (B). It is greatest {source.place(best)}, where it is {paper.num(best.value)} nats, or
{paper.pct(best.value / prior_entropy)} of the doubt that there was."""
paper.show(figure, f"more/binormal-3.4--{scenario}", caption=caption)

# %% tags=["remove-input"]
compared = {"Most information": best.threshold, "Greatest PSEP": widest.threshold}
if (scenario, p) == ("example-5", 0.35) and published_threshold in (None, 3.23):
    compared["The paper's"] = 3.23
elif published_threshold is not None:
    compared["The one given"] = published_threshold
rows = []
for name, threshold in compared.items():
    rule = model.table_or_limit(threshold, p)
    rows.append(
        [
            f"{name}: {source.label(threshold)}",
            paper.pct(rule.joint[0].sum()),
            paper.num(rule.psep, 2),
            paper.num(rule.information),
        ]
    )
paper.tabulate(["Threshold", "Positive", "PSEP", "Information (nats)"], rows)
paper.say(
    f"PSEP is greatest {source.place(widest)}.",
    f"That rule keeps {paper.pct(widest.table.information / best.value)} of the information that the best one gives.",
)

# %% [markdown]
# ## What the paper printed

# %% [markdown] tags=["teaching"]
# The paper also warns that "separation" has two senses. The gap between the *risks* that a test leaves depends on the
# prevalence, and so does information. The gap between the two classes' *scores*, which the area under the
# [ROC curve](../docs/glossary.md#ROC-curve) measures, does not. So a score that separates the classes well may still
# tell little where cases are rare.

# %% tags=["remove-input"]
paper.compare("binormal", "3.4", scenario)

# %% [markdown] tags=["teaching"]
# ## What to remember
#
# Mutual information is the doubt before a test less the average doubt after it. It falls to nothing at both ends of the
# scale, where everyone gets the same result, so its best threshold always lies between them. It knows nothing of any
# one grower's costs. (A small study can miss that threshold by a long way, as [lesson](practice-sample-size.py) shows.)
#
# ## Exercises
#
# **1.** At threshold 1.65, 165 fields are positive, with a risk of 81%. The other 835 have a risk of 26%. Work out the
# information with a calculator.

# %% tags=["teaching", "remove-input"]
left = 0.165 * compute_entropy(0.81) + 0.835 * compute_entropy(0.26)
paper.answer(
    f"The doubts are {compute_entropy(0.81):.3f} and {compute_entropy(0.26):.3f}, which average {left:.3f}.",
    f"Taken from {compute_entropy(0.35):.3f}, that leaves {compute_entropy(0.35) - round(left, 3):.3f} nats: over "
    "twice what threshold 3.23 gives.",
)
exercise, unrelated = (
    paper.FORECAST.table(1.65, 0.35),
    Table.from_rates(sensitivity=0.5, specificity=0.5, prevalence=0.35),
)
positive_count, negative_count = paper.fields(exercise).sum(axis=1)
assert paper.reads(exercise.information, f"{compute_entropy(0.35) - round(left, 3):.3f}")
assert exercise.information > 2 * paper.FORECAST.table(3.23, 0.35).information
paper.check_prose(unrelated.information, [1.65, positive_count, exercise.ppv, negative_count, exercise.one_minus_npv])

# %% [markdown] tags=["teaching"]
# **2.** A laboratory test is perfect, but only 1% of fields are cases. Does it give more information than our forecast
# at threshold 1.65?

# %% tags=["teaching", "remove-input"]
paper.answer(
    f"No. It removes all the doubt, but there was only H(0.01) = {compute_entropy(0.01):.3f} nats to remove.",
    "Compare the information of two tests only at the same prevalence.",
)
paper.check_prose(0.01, 1.65)
