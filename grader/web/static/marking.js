// Marking by keyboard. Letters are shortcuts only in a field for points, where they mean nothing else.

const form = document.querySelector("form.marking");
const fields = [...form.querySelectorAll("input.points")];
const stay = form.querySelector("[name=stay]");
const isChanged = () => [...form.querySelectorAll("input")].some((each) => each.value !== each.defaultValue);
let isSaving = false;

function focus(field) {
  field?.focus();
  field?.select();
}

const SHORTCUTS = {
  n: () => document.querySelector("[rel=next]").click(),
  p: () => document.querySelector("[rel=prev]").click(),
  c: () => focus(form.elements.line),
};

form.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !target.matches("input")) return;
  if (target.matches(".points") && key in SHORTCUTS) {
    event.preventDefault();
    SHORTCUTS[key]();
  } else if (key === "Enter") {
    const following = fields.find((each) => target.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (target === form.elements.line) focus(form.elements.line_comment);
    else if (target === form.elements.line_comment) form.requestSubmit(stay);
    else if (following) focus(following);
    else return; // which saves, and goes on to the next student
    event.preventDefault();
  }
});

form.addEventListener("click", ({ target }) => {
  const level = target.closest("[data-points]");
  if (!level) return;
  const field = level.closest("fieldset").querySelector(".points");
  field.value = level.dataset.points;
  focus(field);
});

form.addEventListener("submit", () => (isSaving = true));
addEventListener("beforeunload", (event) => {
  if (isChanged() && !isSaving) event.preventDefault();
});
const isInRange = ({ value, dataset }) => /^\s*\d*[.,]?\d*\s*$/.test(value) && Number(value.replace(",", ".")) <= dataset.most;
focus(fields.find((each) => !isInRange(each)) ?? fields.find((each) => !each.value) ?? fields[0]);
