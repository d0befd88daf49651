// The calculator's arithmetic. `model` holds every number and sentence; see calculator.py.
// A patient is one value for each column: a number, the position of a category, or NaN for a gap.

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
const normalised = (numbers) => numbers.map((each) => each / sum(numbers));
const softmax = (logs) => normalised(logs.map((each) => Math.exp(each - Math.max(...logs))));
const outside = (value, [low, high]) => value < (low ?? -Infinity) || value > (high ?? Infinity);

function contribution(column, value) {
  if (Number.isNaN(value)) return column.missing;
  if (column.levels) return column.coefficients[value];
  const x = column.logged ? Math.sign(value) * Math.log2(1 + Math.abs(value)) : value;
  const terms = [x, ...column.knots.map((knot) => Math.max(x - knot, 0) ** 3)];
  return model.intercepts.map((_, p) => sum(terms.map((term, t) => term * column.coefficients[t][p])));
}

function linearPredictors(patient) {
  const parts = model.columns.map((column, at) => contribution(column, patient[at]));
  return model.intercepts.map((intercept, p) => intercept + sum(parts.map((part) => part[p])));
}

function baselineHazard({ times, hazard }, time) {
  const next = times.findIndex((each) => each > time);
  if (next < 0) return hazard.at(-1);
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
  return hazard[next - 1] + share * (hazard[next] - hazard[next - 1]);
}

// The cumulative incidence of the first cause, over pieces of time in which each hazard is constant.
function incidence(predictors, time) {
  const { causes, mostRisk } = model.link;
  const ratios = causes.map(({ slope }, c) => Math.exp(Math.max(-mostRisk, Math.min(mostRisk, slope * predictors[c]))));
  const corners = causes.flatMap(({ times }) => times).filter((each) => each < time).sort((a, b) => a - b);
  let chance = 0;
  let before = causes.map(() => 0);
  for (const corner of [...corners, time]) {
    const after = causes.map((cause, c) => baselineHazard(cause, corner) * ratios[c]);
    const rise = sum(after) - sum(before);
    if (rise > 0) chance += (Math.exp(-sum(before)) * -Math.expm1(-rise) * (after[0] - before[0])) / rise;
    before = after;
  }
  return chance;
}

// Each gives the answers' probabilities at the training prevalence.
const links = {
  softmax(predictors) {
    const { slope, offsets, sure } = model.link;
    const plain = softmax(predictors.length === 1 ? [0, ...predictors] : predictors);
    return softmax(plain.map((each, at) => slope * Math.log(Math.max(each, sure)) + offsets[at]));
  },
  hazards(predictors) {
    const chance = incidence(predictors, model.link.horizon);
    return [1 - chance, chance];
  },
};

// Sentences

const say = (key, values = {}) => model.sentences[key].replace(/{(\w+)}/g, (_, name) => values[name]);
const listing = (words) => [words.slice(0, -1).join(", "), words.at(-1)].filter(Boolean).join(" and ");
const quoted = ({ column }) => `“${column.name}”`;
const of100 = (share) => (share < 0.01 ? "fewer than 1" : share > 0.99 ? "more than 99" : `about ${(share * 100).toFixed(0)}`);

function firstOf(words) {
  const more = words.length - model.named;
  return listing(more > 0 ? [...words.slice(0, model.named), `${more} more`] : words);
}

function aboutValues(key, cells) {
  const describe = ({ column, value }) =>
    say("value", { column: column.name, value: Number(value.toPrecision(5)), trained: column.trainingHad });
  return cells.length ? [say(key, { values: firstOf(cells.map(describe)) })] : [];
}

const weightOf = (cells) => sum(cells.map(({ column }) => column.weight));
const gapsIn = (cells) => cells.filter(({ value }) => Number.isNaN(value));
const givenIn = (cells) => cells.filter(({ value }) => !Number.isNaN(value));

function unread(cells) {
  const worded = gapsIn(cells).filter(({ text }) => text).slice(0, model.named);
  return worded.map(({ column, text }) => say("not_a_number", { column: column.name, text: text.slice(0, 40) }));
}

function refusal(cells) {
  const genes = givenIn(cells).filter(({ column }) => column.geneLimits);
  const far = genes.filter(({ column, value }) => outside(value, column.geneLimits));
  if (genes.length >= model.fewestGenes && far.length > model.mostOutside * genes.length) return say("off_scale");

  const impossible = givenIn(cells).filter(({ column, value }) =>
    column.codes ? !column.codes.includes(value) : outside(value, column.possible),
  );
  if (impossible.length) return aboutValues("impossible", impossible)[0];

  const gaps = gapsIn(cells);
  const unfamiliar = gaps.filter(({ column }) => !column.hadGaps);
  if (gaps.length <= model.mostGaps && weightOf(unfamiliar) <= model.mostWeight) return "";
  const weightiest = gaps.sort((a, b) => b.column.weight - a.column.weight).slice(0, model.named);
  const lacks = { missing: gaps.length, needed: cells.length, names: listing(weightiest.map(quoted)) };
  return [say("too_empty", lacks), ...unread(cells)].join(" ");
}

function cautions(cells) {
  const gaps = gapsIn(cells);
  const inOtherUnit = ({ column, value }) => value > 0 && outside(value, column.sameUnit);
  const unusual = cells.filter((cell) => outside(cell.value, cell.column.trained) && !inOtherUnit(cell));
  return [
    ...model.cautions,
    ...aboutValues("other_unit", cells.filter(inOtherUnit)),
    ...aboutValues("outside", unusual),
    ...unread(cells),
    ...(gaps.length ? [say("gaps", { names: firstOf(gaps.map(quoted)) })] : []),
    ...(weightOf(gaps) > model.mostWeight ? [say("weighty")] : []),
  ];
}

// The page

const byId = (id) => document.getElementById(id);
const fields = [...byId("patient").querySelectorAll("input, select")];

// A comma may be the decimal mark, except where it could as well mark thousands.
function number(text) {
  const readable = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
  return readable ? Number(text.replace(",", ".")) : NaN;
}

function typedCells() {
  return model.columns.map((column, at) => {
    const typed = fields[at].value.trim().replace("−", "-");
    const text = column.missingCodes.some((code) => code === typed || number(code) === number(typed)) ? "" : typed;
    const level = fields[at].selectedIndex - 1;
    return { column, text, value: column.levels ? (level < 0 ? NaN : level) : number(text) };
  });
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function table(headings, rows) {
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  return element("table", "", row("th", headings), ...rows.map(([label, share]) => row("td", [label, share.toFixed(4)])));
}

// Whether the held-out results support calling one class at the chosen confidence.
function support(trained, probability, called) {
  const choice = byId("confidence");
  if (!choice) return "";
  const open = trained.some((each, at) => at !== called && each >= model.cutoffs[choice.selectedIndex][at] - 1e-9);
  const uncertain = open || probability[called] < parseFloat(choice.value) / 100;
  return say(uncertain ? "uncertain" : "supported", { label: model.labels[called], confidence: choice.value });
}

function answer() {
  const cells = typedCells();
  if (cells.every(({ text }) => !text)) return [element("p", "quiet", "Enter the patient's values. The answer follows as you type.")];
  const typed = byId("prevalence")?.value.replace("%", "").trim();
  const prevalence = typed ? number(typed) / 100 : null;
  const badPrevalence = typed && !(prevalence > 0 && prevalence < 1);
  const refused = badPrevalence ? "The prevalence must lie between 0 and 100%." : refusal(cells);
  if (refused) return [element("p", "lead", "No prediction"), element("p", "caution refused", refused)];

  const predictors = linearPredictors(cells.map(({ value }) => value));
  const trained = links[model.link.name](predictors);
  const shares = typed ? [1 - prevalence, prevalence] : model.shares;
  const probability = normalised(trained.map((each, at) => (each * Math.max(shares[at], 1e-12)) / Math.max(model.shares[at], 1e-12)));
  const ratios = probability.map((each, at) => each / model.thresholds[at]);
  const called = ratios.indexOf(Math.max(...ratios));
  const subject = probability.length === 2 ? 1 : called;
  const rate = typed
    ? say("your_rate", { percent: Number((prevalence * 100).toPrecision(6)) })
    : say("training_rate", { share: of100(shares[subject]) });
  const byTime = model.link.reported?.map(({ label, time }) => [label, incidence(predictors, time)]);
  return [
    element("p", "lead", say("answer", { subjects: "patients", share: of100(probability[subject]), befalls: model.befalls[subject] })),
    element("p", "context", [rate, support(trained, probability, called)].join(" ").trim()),
    ...cautions(cells).map((caution) => element("p", "caution", caution)),
    table(["Answer", "Probability"], model.labels.map((label, at) => [label, probability[at]])),
    ...(byTime?.length ? [element("p", ""), table(["Within", "Chance"], byTime)] : []),
  ];
}

const show = () => byId("answer").replaceChildren(...answer());
document.addEventListener("input", show);
byId("clear").addEventListener("click", () => {
  for (const field of fields) field.value = "";
  show();
});
show();
