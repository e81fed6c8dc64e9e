# What the papers say, typed from their text and never generated.
#   measure    the function in src/infocut/paper/claim_checks.py that computes our side
#   at         a published threshold to compute it at
#   published  by scenario: a number as printed, which sets the precision of the comparison, or a word
#   inferred, assumed  the scenarios whose agreement rests on a reading or a choice of ours

binormal:
  "2":
    - claim: Bayes' rule gives the same joint probabilities by rows as by columns (Table 1)
      measure: bayes_rule_holds
      published: {example-5: "yes"}
    - claim: The threshold rises along the ROC curve from top right to bottom left
      measure: roc_runs_down
      published: {example-5: "yes"}
    - claim: Predictive values vary with prevalence; TPP and TNP do not
      measure: only_predictive_values_vary
      published: {example-5: "yes"}
  "3.1":
    - claim: The ROC curve is Φ(a + b Φ⁻¹(FPP))
      measure: follows_binormal_formula
      published: {example-1: "yes", example-2: "yes", example-3: "yes", example-4: "yes", example-5: "yes"}
    - claim: Symmetry (Table 2)
      measure: symmetry
      published:
        {example-1: symmetric, example-2: symmetric, example-3: TNP-asymmetric, example-4: TPP-asymmetric, example-5: TPP-asymmetric}
    - claim: Proper or improper (Table 2)
      measure: properness
      published: {example-1: proper, example-2: proper, example-3: improper, example-4: improper, example-5: improper}
    - claim: Crosses the diagonal, as FPP increases (Table 2)
      measure: crossing_direction
      published: {example-1: never, example-2: never, example-3: from below, example-4: from above, example-5: from above}
    - claim: The crossing is at threshold −ρ and FPP = Φ(ρ), where ρ is the gap in means over the gap in standard deviations
      measure: crossing_follows_rho
      published: {example-3: "yes", example-4: "yes", example-5: "yes"}
  "3.2":
    - claim: Threshold s* of the crossing
      measure: crossing_threshold
      published: {example-3: "2", example-4: "-2"}
    - claim: Corner of the ROC plot that holds the crossing
      measure: crossing_corner
      published: {example-3: bottom left, example-4: top right}
    - claim: Thresholds above the diagonal
      measure: useful_side
      published: {example-3: below s*, example-4: above s*}
    - claim: Is the PROC curve monotone?
      measure: proc_is_monotone
      published: {example-1: "yes", example-2: "yes", example-3: "no", example-4: "no"}
      assumed: [example-3, example-4]
    - claim: The PROC curve crosses at s* too, where PPV = 1 − NPV = prevalence
      measure: proc_crosses_at_prevalence
      published: {example-3: "yes", example-4: "yes"}
      assumed: [example-3, example-4]
    - claim: TPP > FPP implies PPV > prevalence and NPV > 1 − prevalence
      measure: results_beat_the_prior
      published: {example-1: "yes", example-2: "yes", example-5: "yes"}
  "3.3":
    - claim: Threshold s_opt of least r
      measure: psep_threshold
      published: {example-5: "3.23"}
    - {claim: TPP at 3.23, measure: tpp, at: 3.23, published: {example-5: "0.109"}}
    - {claim: FPP at 3.23, measure: fpp, at: 3.23, published: {example-5: "0.001"}}
    - {claim: TNP at 3.23, measure: tnp, at: 3.23, published: {example-5: "0.999"}}
    - {claim: "Table 3: positive and case", measure: true_positives, at: 3.23, published: {example-5: "0.04"}}
    - {claim: "Table 3: positive and non-case", measure: false_positives, at: 3.23, published: {example-5: "0.00"}}
    - {claim: "Table 3: negative and case", measure: false_negatives, at: 3.23, published: {example-5: "0.31"}}
    - {claim: "Table 3: negative and non-case", measure: true_negatives, at: 3.23, published: {example-5: "0.65"}}
    - {claim: "Table 3: all positives", measure: positives, at: 3.23, published: {example-5: "0.04"}}
    - {claim: "Table 3: all negatives", measure: negatives, at: 3.23, published: {example-5: "0.96"}}
    - {claim: r = 1 − PSEP, measure: r_complements_psep, published: {example-5: "yes"}}
    - {claim: Both margins of the leaf rise with prevalence, measure: leaf_rises, at: 3.23, published: {example-5: "yes"}}
    - {claim: Figures 4 and 5 meet in Table 3, measure: leaf_meets_table, at: 3.23, published: {example-5: "yes"}}
  "3.4":
    - {claim: Information at 3.23, measure: information, at: 3.23, published: {example-5: "0.04"}}
    - {claim: Greatest information, measure: greatest_information, published: {example-5: "0.09"}}
    - {claim: Its threshold, measure: information_threshold, published: {example-5: 1 to 2}}
    - {claim: Expected relative entropy equals mutual information, measure: equations_agree, published: {example-5: "yes"}}

information:
  "2.2 ROC":
    - claim: Rank by nearness to the top-left corner (we rank by AUC)
      measure: auc_rank
      published: &ranks {scenario-1: 2 to 3, scenario-2: "4", scenario-3: 2 to 3, scenario-4: "1"}
      inferred: &reading [scenario-1]
    - claim: "No curve looks markedly asymmetrical (we ask for TPP within 0.2 of TNP where TPP − FPP is greatest)"
      measure: looks_symmetrical
      published: &all-scenarios {scenario-1: "yes", scenario-2: "yes", scenario-3: "yes", scenario-4: "yes"}
      assumed: [scenario-1, scenario-2, scenario-3, scenario-4]
    - claim: Proper or improper
      measure: properness
      published: {scenario-1: improper, scenario-2: proper}
      inferred: *reading
    - claim: Corner of the ROC plot that holds the crossing
      measure: crossing_corner
      published: {scenario-1: bottom left, scenario-2: none, scenario-3: none, scenario-4: bottom left}
      inferred: *reading
    - claim: On the diagonal, TPP = 1 − FPP
      measure: tpp_complements_fpp_at_crossing
      published: &crossers {scenario-1: "yes", scenario-4: "yes"}
    - {claim: "On the diagonal, both likelihood ratios are 1", measure: ratios_are_one_at_crossing, published: *crossers}
  "2.2 PROC":
    - claim: Do the PROC curves cross the diagonal, at (prevalence, prevalence)?
      measure: proc_crosses_at_prevalence
      published: {scenario-1: "yes", scenario-2: "no", scenario-3: "no", scenario-4: "yes"}
      inferred: *reading
    - claim: They start on the PPV axis, cross from above as the threshold rises, and end on the 1 − NPV axis
      measure: proc_runs_axis_to_axis
      published: *crossers
      inferred: *reading
  "2.3":
    - claim: J and PSEP are greatest at different thresholds (Figure 6, whose model is not given)
      measure: youden_and_psep_disagree
      published: {scenario-1: "yes"}
      assumed: [scenario-1]
    - {claim: "Equations 1, 2 and 3 agree, so ROC and PROC curves share one best threshold", measure: equations_agree, published: *all-scenarios}
    - {claim: Nats in one bit, measure: one_bit, published: {scenario-1: "0.693"}}
  "3":
    - {claim: Information is 0 where the curves cross the diagonal, measure: no_information_at_crossing, published: *crossers}
    - claim: Maxima of information over the thresholds 1 to 30
      measure: count_of_maxima
      published: {scenario-1: "1", scenario-2: "1", scenario-3: "1", scenario-4: "1"}
      inferred: &gaps [scenario-1, scenario-3]
    - claim: The same, counting only thresholds above the diagonal
      measure: count_of_useful_maxima
      published: {scenario-4: "1"}
      inferred: [scenario-4]
    - {claim: The best threshold falls as prevalence rises, measure: best_threshold_falls, published: *all-scenarios, inferred: *gaps}
    - claim: Threshold of the largest I_max
      measure: grid_threshold
      published: {scenario-1: "9", scenario-2: "7", scenario-3: "5", scenario-4: "13"}
      inferred: *gaps
    - claim: Largest I_max
      measure: grid_information
      published: {scenario-1: "0.154", scenario-2: "0.046", scenario-3: "0.158", scenario-4: "0.568"}
      inferred: *gaps
    - claim: Capacity C at that threshold
      measure: grid_capacity
      published: {scenario-1: "0.155", scenario-2: "0.046", scenario-3: "0.158", scenario-4: "0.569"}
      inferred: *gaps
    - {claim: The largest I_max ranks the scenarios as their ROC curves do, measure: information_rank, published: *ranks, inferred: *gaps}
    - {claim: The largest I_max approximates C (we ask for 1%), measure: information_nears_capacity, published: *all-scenarios, inferred: *gaps}
