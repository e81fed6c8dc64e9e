# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What reproduces, and what does not
#
# We typed each checkable claim of the two papers into `params/claims.yaml`, and computed it afresh. We had the papers'
# text and tables only, without the figures or their captions. Our figures are redrawn from the text's descriptions, and
# have not been compared with the originals.

# %% tags=["remove-input", "parameters"]
papers = ["binormal", "information"]

# %% tags=["remove-input"]
from infocut import paper

claims = {paper_name: paper.verdicts(paper_name) for paper_name in papers}
all_rows = [row for rows in claims.values() for row in rows]
meanings = {
    "differs": "does not agree",
    "inferred": "agrees, once a gap is filled in the way that the paper's own results point to",
    "assumed": "agrees, under a choice of ours that the paper leaves open",
    "reproduced": "agrees, from what the paper states",
}
paper.tabulate(
    ["Verdict", "Checks", "Meaning"],
    [[name, sum(row.verdict == name for row in all_rows), meaning] for name, meaning in meanings.items()],
)
differing = [row for row in all_rows if row.verdict == "differs"]
paper.say(
    "A check is one claim about one model, and a number agrees if ours rounds to it.",
    "An inferred check is not independent, since we chose our reading so that the paper's results would come out.",
    "A row below may stand for the same check on several models, which it then names.",
)

# %% [markdown]
# ## What differs

# %% tags=["remove-input"]
paper.tabulate_verdicts(differing)

# %% [markdown]
# None of these changes a conclusion of either paper.
#
# 1. The binormal paper's optimum of 3.23 is [not quite the optimum](binormal-3.3-separation.py#Why-the-optimum-differs)
#    at its stated prevalence. The two are almost equally good.
# 2. The information paper has TPP = 1 − FPP on the diagonal, [a slip](information-2.2-roc.py#A-slip-about-the-diagonal)
#    for TPP = FPP.
# 3. Its single maximum, if that means a single peak, holds
#    [only above the diagonal](information-3-results.py#A-second-maximum).
#
# It also [swaps two references](information-3-gaps.py#Two-swapped-references), which no computation checks.
#
# ## What the papers' text leaves out
#
# A caption that we have not seen may supply some of these.
#
# - Scenario 1's mean and standard deviation are [those of the logarithm](information-3-gaps.py#The-mean-of-what).
# - Scenario 3 has [no stated scale](information-3-gaps.py#The-missing-scale). We infer 20.
# - Examples 3 and 4 have [no stated prevalence](binormal-3.2-proc.py#Assumed-prevalences), and the information paper's
#   Figure 6 has [no stated model](information-2.3-measures.py#An-assumed-model). We assume them.
#
# ## Cautions that are no fault of the papers
#
# - PSEP may have [no finite optimum](binormal-3.3-separation.py#An-optimum-at-infinity).
# - The thresholds 1 to 30 serve to compute information, but
#   [a PROC curve runs far beyond them](information-2.2-proc.py#Far-into-the-tails).
# - The published maxima belong to [whole-number thresholds](information-3-results.py#Between-the-whole-numbers), and a
#   capacity is a ceiling only for its own threshold.
#
# ## Every claim

# %% tags=["remove-input"]
published = next(float(row.published) for row in all_rows if row.claim == "Threshold s_opt of least r")
inferred = paper.load_scenario("scenario-3")
paper.check_prose(published, inferred.cases.frozen.kwds["scale"], inferred.grid[[0, -1]])

for paper_name, rows in claims.items():
    for section in dict.fromkeys(row.section for row in rows):
        paper.say(f"**{paper_name.capitalize()} paper, section {section}**")
        paper.tabulate_verdicts([row for row in rows if row.section == section])
