// The exercise's editor: text that is not saved yet is kept, and nothing else is done without it.

import { askBeforeLosing, isUnsent, keepDraft, notePosted } from "./drafts.js";
import { say } from "./live.js";

const form = document.querySelector("form.draft-file");
if (form) {
  const { code } = form.elements;
  if (keepDraft(code)) say("This is your text from before, which is not saved yet.", "status");
  code.dispatchEvent(new Event("replaced"));
  askBeforeLosing(code);
  form.addEventListener("submit", () => notePosted(code));
  document.addEventListener("submit", (event) => {
    if (event.target === form || !event.target.closest("main") || !isUnsent(code)) return;
    event.preventDefault();
    say(`First save your changes to ${form.elements.name.value}.`, "alert").scrollIntoView({ block: "nearest" });
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
} else {
  // The files are still being made, and the next page has more than its outcome.
  document.addEventListener("refreshed", ({ detail: page }) => {
    if (page.querySelector("form.draft-file, [name=solution]")) location.reload();
  });
}
