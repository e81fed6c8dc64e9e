# The models that the notebooks analyse. Add one of your own to either list and run `make`:
# see docs/your-own-scenario.md.

# Information paper, Table 1.
scenarios:
  scenario-1:
    title: Scenario 1
    cases: {family: lognormal, meanlog: 2.5, sdlog: 0.3}
    noncases: {family: lognormal, meanlog: 2.0, sdlog: 0.4}
    thresholds: &one-to-thirty {first: 1, last: 30, step: 1}
    note: The paper's "mean" and "s.d." are those of the logarithm of the score (inferred).
  scenario-2:
    title: Scenario 2
    cases: {family: chi2, df: 10}
    noncases: {family: chi2, df: 7}
    thresholds: *one-to-thirty
  scenario-3:
    title: Scenario 3
    cases: {family: invgamma, a: 3, scale: 20}
    noncases: {family: invgamma, a: 6, scale: 20}
    thresholds: *one-to-thirty
    note: The paper gives no scale. A common scale of 20 yields its three numbers (inferred).
  scenario-4:
    title: Scenario 4
    cases: {family: weibull_min, c: 10, scale: 20}
    noncases: {family: chi2, df: 6}
    thresholds: *one-to-thirty

# Binormal paper, Table 2.
examples:
  example-1:
    title: Example 1
    cases: {family: normal, mean: 0.8, sd: 1}
    noncases: &standard {family: normal, mean: 0, sd: 1}
    prevalence: 0.7
  example-2:
    title: Example 2
    cases: {family: normal, mean: 0.8, sd: 1}
    noncases: *standard
    prevalence: 0.3
  example-3:
    title: Example 3
    cases: {family: normal, mean: 1, sd: 0.5}
    noncases: *standard
    prevalence: 0.5
    note: The paper gives no prevalence for this example, so any that we use is our choice.
  example-4:
    title: Example 4
    cases: {family: normal, mean: 2, sd: 2}
    noncases: *standard
    prevalence: 0.5
    note: The paper gives no prevalence for this example, so any that we use is our choice.
  example-5:
    title: Example 5
    cases: {family: normal, mean: 1.134, sd: 1.704}
    noncases: *standard
    prevalence: 0.35
