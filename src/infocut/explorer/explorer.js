// Bayes' rule, mutual information and net benefit again, for the browser. The tests compare them with the package.
const computeRisk = (ratio, p) => (ratio === null ? null : (ratio * p) / (ratio * p + 1 - p));
const computeEntropy = (p) => (p > 0 && p < 1 ? -p * Math.log(p) - (1 - p) * Math.log(1 - p) : 0);
const computeInformation = (tpp, fpp, p) =>
  Math.max(computeEntropy(p * tpp + (1 - p) * fpp) - p * computeEntropy(tpp) - (1 - p) * computeEntropy(fpp), 0);
const computeNetBenefit = (tpp, fpp, p, t) => p * tpp - ((1 - p) * fpp * t) / (1 - t);

const DEFAULT_THRESHOLD_PROBABILITY = 0.3;
const MAX_LINE_POINTS = 400;
const MIN_GAIN = 1e-9; // below which the seven digits of the rates cannot show a gain
const SHARES = Array.from({ length: 81 }, (_, index) => (1 - Math.cos((Math.PI * (index + 0.01)) / 80.02)) / 2);
const DIAGONAL = { xs: [0, 1], ys: [0, 1], color: GREY, dashes: "2 3" };

const getElement = (id) => document.getElementById(id);
const findMaximumIndex = (values) => values.reduce((best, value, index) => (value > values[best] ? index : best), 0);
const formatFixed = (value) => (value === null ? "undefined" : value.toFixed(3));
const formatPercentage = (share) => `${Number((100 * share).toPrecision(share > 0.99 ? 4 : 3))}%`;
const formatSlug = (name) => name.toLowerCase().replace(/\W+/g, "-");

// Accept 0.35, 0,35 and 35%. Return NaN for anything else.
function parseNumber(text) {
  const numeral = text.trim().replace(",", ".").replace("−", "-");
  const value = numeral.replace(/\s*%$/, "") === "" ? NaN : Number(numeral.replace(/\s*%$/, ""));
  return numeral.endsWith("%") ? Number((value / 100).toPrecision(12)) : value;
}

// A typed threshold goes to the sample's score that splits as it does, or to the model's nearest round number.
function findThresholdIndex(entry, typed) {
  return findMaximumIndex(entry.thresholds.map((threshold) => {
    const excess = entry.sign * (typed - threshold);
    return entry.stepSide && excess < 0 ? excess - Number.MAX_SAFE_INTEGER : -Math.abs(excess);
  }));
}

// Return the measures of every threshold at prevalence p and threshold probability t, and the best indices.
function measureThresholds({ tpp, fpp, fnp, tnp }, p, t) {
  const information = tpp.map((rate, index) => computeInformation(rate, fpp[index], p));
  const gains = tpp.map((rate, index) =>
    Math.min(computeNetBenefit(rate, fpp[index], p, t), ((1 - p) * tnp[index] * t) / (1 - t) - p * fnp[index]));
  const mostInformative = findMaximumIndex(information.map((value, index) => (tpp[index] > fpp[index] ? value : -1)));
  return { information, gains, mostInformative, mostUseful: findMaximumIndex(gains) };
}

function describeVerdict({ entry, index, p, t }, { gains }, ppv, missed) {
  const [defaultName, gain] = [p > t ? "treating all" : "treating none", gains[index]];
  const size = `${Number(Math.abs(1000 * gain).toPrecision(2))} net cases per 1,000`;
  const outcome = gain > MIN_GAIN ? `Worth having: it gains ${size} over ${defaultName}.`
    : gain < -MIN_GAIN ? `Not worth having: it loses ${size} against ${defaultName}.`
      : `Not worth having: it does no better than ${defaultName}.`;
  const range = ppv !== null && missed !== null && ppv > missed
    ? ` It pays between threshold probabilities of ${formatPercentage(missed)} and ${formatPercentage(ppv)}.` : "";
  return `${outcome}${range}${entry.stepSide ? " That is in this sample, with no allowance for chance." : ""}`;
}

function writeReadout(state, measures, { tpp, fpp, ppv, missed }) {
  const { entry, index, p, unit } = state;
  const [cases, unitSize] = [Math.round(1000 * p), unit === "bits" ? Math.LN2 : 1];
  const [tp, fp] = [Math.round(cases * tpp), Math.round((1000 - cases) * fpp)];
  const hasUsefulRule = measures.gains[measures.mostUseful] > MIN_GAIN;
  const texts = {
    description: entry.description,
    rule: `Positive if score ${entry.sign > 0 ? ">" : "<"} ${entry.labels[index]}, at prevalence ${p}`,
    tp, fp, fn: cases - tp, tn: 1000 - cases - fp,
    tpp: formatFixed(tpp), tnp: formatFixed(1 - fpp),
    ppv: formatFixed(ppv), npv: formatFixed(missed === null ? null : 1 - missed),
    value: `${formatFixed(measures.information[index] / unitSize)} ${unit}`,
    capacity: `${formatFixed(entry.rates.capacity[index] / unitSize)} ${unit}`,
    verdict: describeVerdict(state, measures, ppv, missed),
    "most-informative": entry.labels[measures.mostInformative],
    "most-useful": hasUsefulRule ? entry.labels[measures.mostUseful] : "no threshold pays",
  };
  for (const [id, text] of Object.entries(texts)) getElement(id).textContent = text;
  getElement("most-useful").disabled = !hasUsefulRule;
}

function describePanels({ entry, index, p, t, unit }, measures, { tpp, fpp, positive, negative, ppv, missed }) {
  const { curve, outlines, positions, ticks, stepSide } = entry;
  const createUnitAxis = (title) => createAxis(title, 0, 1);
  const createSeries = (axis, values) => values.map(axis.toShare);
  const stride = stepSide ? 1 : Math.ceil(positions.length / MAX_LINE_POINTS);
  const thin = (values) => values.filter((_, position) => position % stride === 0);
  const information = measures.information.map((value) => value / (unit === "bits" ? Math.LN2 : 1));
  const informationAxis = createAxis(`Information (${unit})`, 0, 1.1 * Math.max(...information) || 1);
  const heightAxis = createAxis(outlines.label, 0, 1.1 * Math.max(...outlines.cases, ...outlines["non-cases"]) || 1);
  const benefitAxis = createAxis("Net benefit", -0.25 * p, 1.1 * p);
  const listBenefits = (...rates) => createSeries(benefitAxis, SHARES.map((x) => computeNetBenefit(...rates, p, x)));
  const createRule = (x) => ({ xs: [x, x], ys: [0, 1], color: "black" });
  return {
    scores: {
      title: "Scores", key: [["non-cases", BLUE], ["cases", ORANGE]], xAxis: { title: "Score", ticks }, yAxis: heightAxis,
      lines: [
        { xs: outlines.positions, ys: createSeries(heightAxis, outlines["non-cases"]), dashes: "4 2" },
        { xs: outlines.positions, ys: createSeries(heightAxis, outlines.cases), color: ORANGE },
        createRule(positions[index]),
      ],
    },
    information: {
      title: "Information", xAxis: { title: "Threshold", ticks }, yAxis: informationAxis,
      lines: [{ xs: thin(positions), ys: createSeries(informationAxis, thin(information)), stepSide }],
      diamonds: [[positions[index], informationAxis.toShare(information[index])]],
    },
    decision: {
      title: "Decision curve", key: [["this rule", BLUE], ["treat all", ORANGE], ["none", GREY]],
      xAxis: createUnitAxis("Threshold probability"), yAxis: benefitAxis,
      lines: [
        { xs: [0, 1], ys: createSeries(benefitAxis, [0, 0]), color: GREY, dashes: "2 3" },
        { xs: SHARES, ys: listBenefits(1, 1), color: ORANGE, dashes: "4 2" },
        { xs: SHARES, ys: listBenefits(tpp, fpp) },
        createRule(t),
      ],
      diamonds: [[t, benefitAxis.toShare(computeNetBenefit(tpp, fpp, p, t))]],
    },
    roc: {
      title: "ROC curve", xAxis: createUnitAxis("FPP (1 − specificity)"), yAxis: createUnitAxis("TPP (sensitivity)"),
      lines: [DIAGONAL, { xs: curve.fpp, ys: curve.tpp }], diamonds: [[fpp, tpp]],
    },
    proc: {
      title: "PROC curve", key: [["worth having inside the box", ORANGE]],
      xAxis: createUnitAxis("1 − NPV (risk if negative)"), yAxis: createUnitAxis("PPV (risk if positive)"),
      lines: [
        DIAGONAL,
        { xs: [0, t, t, 0, 0], ys: [t, t, 1, 1, t], color: ORANGE, dashes: "4 2" },
        { xs: curve.lr_negative.map((ratio) => computeRisk(ratio, p)), ys: curve.lr_positive.map((ratio) => computeRisk(ratio, p)) },
      ],
      diamonds: [[missed, ppv]],
    },
    leaf: {
      title: "Leaf plot", key: [["if negative", BLUE], ["if positive", ORANGE]],
      xAxis: createUnitAxis("Prevalence"), yAxis: createUnitAxis("Risk of being a case"),
      lines: [
        DIAGONAL,
        { xs: SHARES, ys: SHARES.map((share) => computeRisk(negative, share)) },
        { xs: SHARES, ys: SHARES.map((share) => computeRisk(positive, share)), color: ORANGE },
      ],
      diamonds: [[p, ppv], [p, missed]],
    },
  };
}

function startExplorer(entries) {
  const state = { t: DEFAULT_THRESHOLD_PROBABILITY, unit: "nats", isPrevalenceSet: false };
  let measures;

  // `typedId` names the box that is being typed in, which must keep its text.
  function update(changes, typedId) {
    Object.assign(state, changes);
    const { entry, p, t } = state;
    measures = measureThresholds(entry.rates, p, t);
    const index = (state.index ??= measures.mostInformative);
    const [tpp, fpp, positive, negative] = ["tpp", "fpp", "lr_positive", "lr_negative"].map((name) => entry.rates[name][index]);
    const rule = { tpp, fpp, positive, negative, ppv: computeRisk(positive, p), missed: computeRisk(negative, p) };
    writeReadout(state, measures, rule);
    for (const [name, panel] of Object.entries(describePanels(state, measures, rule))) drawPanel(getElement(`${name}-panel`), panel);
    getElement("threshold-slider").max = entry.thresholds.length - 1;
    const values = {
      model: entry.name, unit: state.unit, threshold: entry.labels[index], prevalence: p, probability: t,
      "threshold-slider": index, "prevalence-slider": p, "probability-slider": t,
    };
    for (const [id, value] of Object.entries(values)) if (id !== typedId) getElement(id).value = value;
    getElement("message").textContent = "";
  }

  const selectEntry = (entry) => ({ entry, index: undefined, p: state.isPrevalenceSet ? state.p : entry.prevalence });
  const isProportion = (value) => value > 0 && value < 1;
  const PROPORTION_HINT = "a number between 0 and 1, such as 0.35, or a percentage such as 35%";
  const boxes = {
    threshold: { isValid: Number.isFinite, hint: "a number", convert: (value) => ({ index: findThresholdIndex(state.entry, value) }) },
    prevalence: { isValid: isProportion, hint: PROPORTION_HINT, convert: (p) => ({ p, isPrevalenceSet: true }) },
    probability: { isValid: isProportion, hint: PROPORTION_HINT, convert: (t) => ({ t }) },
  };
  for (const [id, { isValid, hint, convert }] of Object.entries(boxes)) {
    const [box, slider] = [getElement(id), getElement(`${id}-slider`)];
    const followSlider = () => update(id === "threshold" ? { index: slider.valueAsNumber } : convert(slider.valueAsNumber));
    slider.addEventListener("input", followSlider);
    box.addEventListener("input", () => isValid(parseNumber(box.value)) && update(convert(parseNumber(box.value)), id));
    box.addEventListener("change", () => {
      const typed = box.value;
      update({});
      if (!isValid(parseNumber(typed))) getElement("message").textContent = `“${typed}” was not used. Type ${hint}.`;
    });
    box.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
      event.preventDefault();
      slider.stepUp(event.key === "ArrowUp" ? 1 : -1);
      followSlider();
    });
  }
  for (const { name } of entries) getElement("model").add(new Option(name, name));
  getElement("model").addEventListener("input", ({ target }) => update(selectEntry(entries[target.selectedIndex])));
  getElement("unit").addEventListener("input", ({ target }) => update({ unit: target.value }));
  getElement("most-informative").addEventListener("click", () => update({ index: measures.mostInformative }));
  getElement("most-useful").addEventListener("click", () => update({ index: measures.mostUseful }));

  // A browser restores controls after Back without an event, so they have autocomplete="off" and are restored here.
  function saveState() {
    const { entry, ...settings } = state;
    history.replaceState({ name: entry.name, settings }, "");
  }
  for (const type of ["change", "click", "keyup"]) getElement("explorer-app").addEventListener(type, saveState);
  function restoreState() {
    const saved = entries.find(({ name }) => name === history.state?.name);
    const linked = entries.find(({ name }) => `#${formatSlug(name)}` === location.hash);
    update(saved ? { entry: saved, ...history.state.settings } : selectEntry(linked ?? entries[0]));
  }
  addEventListener("hashchange", restoreState);
  restoreState();
}
