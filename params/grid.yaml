# The runs, in reading order, which numbers the lessons. Each key names a source in notebooks/.
#   for_each    run once for each entry of that list in scenarios.yaml, passed as the parameter `scenario`
#   parameters  values for the notebook's parameters cell, in every run
#   only_for    further values for the run of one scenario, as in only_for: {scenario-2: {prevalence: 0.1}}
# The run of a source's own default scenario is the lesson. The others are its sheets of results.

overview: {}

binormal-1-introduction: {}
binormal-2-bayes: {}
binormal-3.1-roc: {}
binormal-3.2-proc: {}
binormal-3.3-separation: {for_each: examples}
binormal-3.4-information: {for_each: examples}
binormal-4-recommendations: {for_each: examples}

information-1-introduction: {}
information-2.1-background: {}
information-2.2-roc: {}
information-2.2-proc: {for_each: scenarios}
information-2.3-measures: {for_each: scenarios}
information-3-results: {for_each: scenarios}
information-4-discussion: {}

beyond-7-decisions: {}
practice-bootstrap: {}
practice-sample-size: {}
beyond-6-levels: {}
beyond-10-clusters: {}
beyond-5-case-study: {}
practice-summary: {}

information-3-gaps: {}
beyond-1-capacity: {}
beyond-2-optimum: {for_each: scenarios}
beyond-3-shapes: {}
beyond-8-flatness: {}
beyond-4-sample-size: {for_each: scenarios}
beyond-9-steadier: {}

claims: {}
