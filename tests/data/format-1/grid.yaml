# The runs, in reading order. Each key names a source in notebooks/.
#   for_each    run once for each entry of that list in scenarios.yaml, passed as the parameter `scenario`
#   parameters  values for the notebook's parameters cell, in every run
#   only_for    further values for the run of one scenario

overview: {}

binormal-2-bayes: {}
binormal-3.1-roc: {}
binormal-3.2-proc: {}
binormal-3.3-separation:
  for_each: examples
  only_for:
    example-5:
      published_threshold: 3.23
      figures: [binormal-fig3, binormal-fig4, binormal-fig5]
binormal-3.4-information:
  for_each: examples
  only_for:
    example-5: {published_threshold: 3.23}
binormal-4-recommendations:
  for_each: examples

information-2.1-background: {}
information-2.2-roc: {}
information-2.2-proc:
  for_each: scenarios
  only_for:
    scenario-1: {figure: information-fig2}
    scenario-2: {figure: information-fig3}
    scenario-3: {figure: information-fig4}
    scenario-4: {figure: information-fig5}
information-2.3-measures:
  for_each: scenarios
  only_for:
    scenario-1: {figure: information-fig6, prevalence: 0.3}
information-3-results:
  for_each: scenarios
  only_for:
    scenario-1: {figure: information-fig7}
    scenario-2: {figure: information-fig8}
    scenario-3: {figure: information-fig9}
    scenario-4: {figure: information-fig10}
information-3-gaps: {}

beyond-1-capacity: {}
beyond-2-optimum:
  for_each: scenarios
beyond-3-shapes: {}
beyond-4-sample-size:
  for_each: scenarios
  parameters: {sizes: [50, 100, 200], repetitions: 1000, bootstrapped: 40, resamples: 200}
beyond-5-case-study: {}
