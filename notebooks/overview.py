# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Where should the threshold go?
#
# A risk score becomes a test when you pick a threshold: spray this field or not, treat this patient or not. This book
# teaches that choice from the ground up, and recomputes two papers on it.
#
# **The answer in brief.** Decide at what risk treatment is just worth it. Find the threshold that saves most, and check
# that it beats both treating everyone and treating nobody, allowing for the luck in your data. If it does, it lies
# where a subject's own risk rises through that level. If one rule must serve people whose costs you do not know, a
# reasonable default is the threshold that removes the most doubt, which is measured as *mutual information*. Then
# publish the risks after its two results, so that each of them can see whether it pays.
#
# **Start with [lesson](binormal-2-bayes.py)**, which needs one course in statistics. Or go straight to
# [what to do](practice-summary.py), or to [your own data](../docs/your-own-data.md).

# %% tags=["parameters", "remove-input"]
papers = ["binormal", "information"]  # whose claims are counted

# %% tags=["remove-input"]
from infocut import paper, plot_distributions, plot_posterior_probability, select_strategy

paper.use_theme()
threshold = select_strategy(paper.FORECAST, 0.3, prevalence=0.35).threshold
figure, (scores, risk) = paper.panels(2, 1, height=3.9)
plot_distributions(paper.FORECAST, threshold=threshold, ax=scores)
plot_posterior_probability(paper.FORECAST, 0.35, threshold_probability=0.3, name="{:.2f}".format, ax=risk)
risk.set(xlim=scores.get_xlim(), ylim=(0, 1.35))
caption = f"""The book's forecast. A: the scores of fields that will need spraying (cases) and of the rest. The shaded
fields lie above the threshold, and are sprayed. B: a field's risk at each score. If a spray pays at a risk of 30%,
which is called the threshold probability, the best threshold is {threshold:.2f}, where the risk rises through that
level. (A few cases have very low scores, so the risk is high on the far left too.)"""
paper.show(figure, "more/overview", caption=caption, alt="Two distributions of scores, and the risk at each score")

# %% [markdown]
# ## The short path
#
# These five lessons stand by themselves. They work with the same 1,000 fields: you count them, write the idea in a few
# lines of Python, and check it against our package, infocut.
#
# | Read | To learn |
# |---|---|
# | [Lesson](binormal-2-bayes.py) | what a positive result means, and when it is worth acting on |
# | [Lesson](binormal-3.2-proc.py) | for whom each threshold is worth having |
# | [Lesson](binormal-3.4-information.py) | how to measure what a test tells you |
# | [Lesson](beyond-7-decisions.py) | which threshold saves most money |
# | [Lesson](practice-bootstrap.py) | how sure a study can be |
#
# Then follow [what to do](practice-summary.py). The [glossary](../docs/glossary.md) defines the terms, and the
# [explorer](explorer.py#example-5) lets you move the curves.
#
# ## Run the code
#
# You can follow the book without running anything. To try the code, you need Python and a copy of this project. In its
# directory, `make lab` installs the package and opens the lessons in JupyterLab. The project's README says which
# Python, and what to type if you have no `make`.
#
# ## The whole book
#
# | Part | After it you can |
# |---|---|
# | [The binormal paper](binormal-1-introduction.py) | read a two-by-two table both ways, draw ROC, predictive ROC and leaf plots, and compute information by hand |
# | [The information paper](information-1-introduction.py) | find the most informative threshold at any prevalence, and the most that a test can ever tell |
# | [Practice](beyond-7-decisions.py) | choose by costs, judge and plan a study, allow for grey zones and clusters, and take real data to a verdict |
# | [Appendices](information-3-gaps.py) | check our reproduction, and follow some side questions |
#
# ## The two papers
#
# - The **binormal paper**: Hughes (2020), *Entropy* 22(6), 593,
#   [doi:10.3390/e22060593](https://doi.org/10.3390/e22060593).
# - The **information paper**: Hughes, Kopetzky and McRoberts (2020), *Entropy* 22(9), 938,
#   [doi:10.3390/e22090938](https://doi.org/10.3390/e22090938).
#
# The first two parts teach their ideas. The words, the link to costs and any mistakes are ours.
#
# Their results reproduce, except for one number, one slip in a formula, and one statement that, read strictly, holds
# only for thresholds that beat chance. [What reproduces](claims.py) has every check.
#
# Here is one of the results that agree. The sharpest of the information paper's four models gives I<sub>max</sub> =
# 0.568 nats at its best whole-number threshold, when half of the subjects are cases. A *nat* is a unit of doubt, and a
# coin toss holds 0.693 of them. That test's *capacity*, the most that it could give at any prevalence, is C = 0.569.

# %% tags=["remove-input"]
from collections import Counter
from math import log

from infocut import best_threshold

counts = Counter(row.verdict for paper_name in papers for row in paper.verdicts(paper_name))
paper.say(
    f"Of the {counts.total()} checks, {counts['reproduced']} agree from what the papers state, and {counts['differs']}",
    "do not agree (a statement counts once for each model that it is checked on).",
    f"The other {counts['inferred'] + counts['assumed']} agree once we fill a gap in the papers' text, so they are",
    "weaker evidence.",
)
sharpest = paper.load_scenario("scenario-4")
best = best_threshold(sharpest.model, prevalence=0.5, thresholds=sharpest.grid)
citations = [2020, 22, 6, 593], [2020, 22, 9, 938]
paper.check_prose(1000, *citations, [best.value, log(2), best.table.capacity])
