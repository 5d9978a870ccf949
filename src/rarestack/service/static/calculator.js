// Names and levels are the user's own text, so they reach the page only as text nodes.
const form = document.querySelector("form");
const fields = [...form.querySelectorAll("[data-column]")];
const part = (id) => document.getElementById(id);
const names = new Map(Object.entries(JSON.parse(part("names").textContent)));
const ZONES = {
  rule_out: "Rule out: few events have a risk this low.",
  uncertain: "Uncertain: neither ruled out nor ruled in.",
  rule_in: "Rule in: few non-events have a risk this high.",
};
const percent = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });
// Counts edits, so that an answer to values since changed is never shown.
let edits = 0;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function say(message) {
  edits += 1;
  part("result").hidden = true;
  part("message").textContent = message;
}

function valueOf(field) {
  if (field.value === "") return null;
  return field.type === "number" ? field.valueAsNumber : field.value;
}

function reasonItem({ column, effect }, largest) {
  const isBlank = fields.some((field) => field.dataset.column === column && field.value === "");
  const item = element("li", `${names.get(column) ?? column}${isBlank ? ", left blank," : ""} `);
  const bar = element("div", "", effect > 0 ? "bar raises" : "bar lowers");
  bar.style.width = `${(100 * Math.abs(effect)) / largest}%`;
  item.append(element("small", effect > 0 ? "raises the risk" : "lowers the risk"), bar);
  return item;
}

// The service's notices count rows, and name columns as the file does.
function ofOneRow(notice) {
  return notice
    .replace(/^(.*): 1 row (lies|holds) /, (_, name, verb) => `${names.get(name) ?? name} ${verb} `)
    .replace(/^1 row was scored though the study excluded their like/, "The study left out such cases");
}

function show(score, blanks) {
  part("risk").textContent = score.probability > 0.99 ? "over 99%" : percent.format(score.probability);
  part("zone").textContent = ZONES[score.zone] ?? "";
  part("flag").textContent = score.flag ? "Flagged: at or above" : "Not flagged: below";
  const reasons = score.reasons.filter((reason) => reason.effect);
  const largest = Math.max(...reasons.map((reason) => Math.abs(reason.effect)));
  part("reasons").replaceChildren(...reasons.map((reason) => reasonItem(reason, largest)));
  const notices = score.notices.filter((notice) => !notice.endsWith("rows are blank.")).map(ofOneRow);
  if (blanks) notices.unshift(`${blanks} of ${fields.length} fields are blank, so the risk is less sure.`);
  part("notices").replaceChildren(...notices.map((notice) => element("li", notice)));
  part("message").textContent = "";
  part("result").hidden = false;
}

async function calculate() {
  const row = fields.map((field) => [field.dataset.column, valueOf(field)]);
  const blanks = row.filter(([, value]) => value === null).length;
  if (blanks === fields.length) return say("Fill in at least one field.");
  say("Calculating…");
  const asked = edits;
  const response = await fetch("predict?explain=true", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify([Object.fromEntries(row)]),
  });
  const answer = await response.json();
  if (asked === edits) response.ok ? show(answer[0], blanks) : say(answer.detail);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await calculate().catch(() => say("The service did not answer. Is it still running?"));
  part("answer").scrollIntoView({ block: "nearest" });
});
for (const change of ["input", "reset"]) {
  form.addEventListener(change, () => say("Fill in the form, then calculate."));
}
