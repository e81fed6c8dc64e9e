# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] keywords=["what to do", "summary", "checklist"]
# # What to do
#
# *The whole book, as steps to follow with your own data.*
#
# ## Before you search
#
# 1. **State the prevalence** where the test will be used. It is seldom the share of cases in your study
#    ([lesson](information-2.1-background.py)). The intervals take a stated prevalence as exact, so give your best
#    guess, and check it afterwards as described below. The analysis also assumes that the rule's sensitivity and
#    specificity carry over from your study. If your study is a fair sample of where the test will be used, give
#    `--prevalence sample`, and the intervals will allow for its uncertainty.
# 2. **Ask for the threshold probability**: the risk at which treatment is just worth it. A good way to ask is "How many
#    would you treat, at most, to reach one case?" ([lesson](binormal-2-bayes.py)).

# %% tags=["parameters", "remove-input"]
treated_counts = [2, 5, 10, 20, 100]  # the answers to list

# %% tags=["remove-input"]
from infocut import paper

rows = [[f"{count:,}", paper.pct(1 / count), f"{count - 1:,}"] for count in treated_counts]
paper.tabulate(
    ["Would treat this many to reach one case", "Threshold probability", "False alarms as bad as one miss"], rows
)

# %% [markdown]
# ## Prepare the file
#
# You need a row for each subject, with its score and its outcome. The outcome must be what happens without the
# treatment, so use unsprayed crops. In a clinic, every subject needs the final diagnosis, whatever the score. Look at
# the data, and find out whether rows share a field, a season or a patient ([lesson](beyond-10-clusters.py)). If the
# outcome is a severity or a yield loss, `--case-above` says where a case begins. If low scores point to a case, add
# `--lower-is-case`.
#
# ## Choose by your situation
#
# Start from this command, with your own file, columns and prevalence. It writes a page called `report.html`.
#
# ```sh
# infocut report examples/breast_cancer.csv --score mean_radius \
#   --status diagnosis --case malignant --prevalence 0.1
# ```
#
# - **You know the threshold probability, even roughly.** Add `--threshold-probability 0.2`. This chooses the greatest
#   net benefit ([lesson](beyond-7-decisions.py)), which is the same as the least cost.
# - **One rule must serve people whose costs you do not know.** Add nothing. This chooses by information
#   ([lesson](binormal-3.4-information.py)). In a small study, Youden's threshold, which has the greatest sum of
#   sensitivity and specificity, may serve better or worse ([Appendix](beyond-4-sample-size.py)). The report gives both.
# - **The sensitivity must reach a set minimum.** Add `--min-sensitivity 0.9` to either of those, and the search keeps
#   to rules that meet it ([lesson](beyond-6-levels.py)). The minimum then holds in your sample only. If it must hold in
#   use, raise it until the lower end of the sensitivity's interval meets your requirement.
# - **You want a middle result.** For readers whose costs you do not know, add `--zones`, which gives the most
#   informative three levels. They take no account of costs. If you know yours, and want to retest the doubtful
#   subjects, put two cuts around your own threshold, as `--zone-thresholds '>14,>16'` does for this example
#   ([lesson](beyond-6-levels.py)).
# - **You are checking a published rule.** Keep it fixed, as in `--threshold '>=15'`.
#
# For a round threshold, add `--threshold-step` with a step that is small beside the spread of your scores. Add
# `--cluster` with a column's name if rows belong together, and `--by` with a column's name to compare subgroups.
# [Your own data](../docs/your-own-data.md) has the details, and how to install the command.
#
# If you have no data yet, plan the study first. If you know the costs, simulate its chance of reaching a verdict, as
# [lesson](practice-sample-size.py) does. If not, use this command. Here `--auc` is your guess at the area under the ROC
# curve, and `--min-efficiency` is the share of the attainable information that the study's threshold should keep.
#
# ```sh
# infocut sample-size --auc 0.85 --prevalence 0.1 --min-efficiency 0.9
# ```
#
# ## Act on the verdict
#
# If you gave a threshold probability, the report opens with one of these ([lesson](practice-bootstrap.py)).
#
# | The report says | What to do |
# |---|---|
# | Use the test | Adopt the rule, provided that its gain is worth what the testing costs. If you can, check it on new subjects with the threshold fixed. |
# | Treat all, or treat none | This rule does worse than using no test. If you fixed the threshold, or set a minimum or a step, run again without that, since another threshold may pay. Otherwise do as the report says. |
# | Inconclusive | Follow the strategy that the report names. If you fixed the threshold, or set a minimum or a step, try without that too. Then plan a larger study, but only if the upper end of the gain's interval would be worth having. |
#
# If you gave none, the report gives the range of threshold probabilities for which the rule is worth having. It also
# gives a narrower range that allows for the intervals. Pass that one on, so that each user can decide. If no part of
# the range is firm, or no threshold is recommended, you need more data or a better score.
#
# ## Check your guesses
#
# If the prevalence or the threshold probability was a guess, hold your rule fixed and try the extremes. Do not search
# again, for that would judge a different rule each time. Try the highest prevalence with the lowest threshold
# probability, as here, and then the lowest with the highest.
#
# ```sh
# infocut threshold examples/breast_cancer.csv --score mean_radius \
#   --status diagnosis --case malignant --threshold 13.5 \
#   --prevalence 0.2 --threshold-probability 0.025
# ```
#
# If either run does not say "Use the test", the study has not shown that your rule pays there. Narrow the guess, or
# limit your advice to where it passes. These runs take the rule as fixed beforehand, which yours was not, so their
# gains tend to be too high. Take what you publish from the first report.
#
# ## What to report
#
# - The rule, with its sign and units. Say whether you chose it on these data, and by which criterion.
# - The two-by-two table of counts.
# - Sensitivity and specificity, with their intervals, and corrected for optimism if you chose the threshold.
# - The two predictive values, and the prevalence that they assume.
# - The threshold probability, and the gain over the better of treating all and treating none, with its interval.
#
# The report's Methods and Results paragraphs give these. For a clinical study, the STARD checklist
# ([Bossuyt and others 2015](../docs/bibliography.md#Bossuyt-Reitsma-Bruns-and-others-2015)) says what else to describe.
