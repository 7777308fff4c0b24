// Every page works without scripts. These spare reloads, and keep what was typed.

import { forgetOwnDrafts, hasUnsentText, keepDraft, notePosted, settlePosted, watchSetAside } from "./drafts.js";
import { watchHandIn } from "./hand-in.js";
import { watchRuns, watchStepper } from "./helping.js";
import { follow, followDeadlines, showOwnTimes } from "./live.js";

showOwnTimes(document);
follow();
watchStepper();
if (document.getElementById("obstacle")) {
  const setAside = watchSetAside(document.querySelector(".set-aside"));
  const form = document.querySelector("form.hand-in");
  if (form) watchRuns(form);
  if (form) watchHandIn(form, setAside);
  followDeadlines();
}

for (const box of document.querySelectorAll(".unsent textarea")) {
  box.closest(".unsent").hidden = !keepDraft(box);
}
// On a student's page they stand by the code box, which a phone shows far down.
if (!location.hash) document.querySelector("#messages p")?.scrollIntoView({ block: "nearest" });

settlePosted(document.querySelector("#messages .good") !== null);
for (const box of document.querySelectorAll("textarea[name=comment]")) {
  keepDraft(box);
  box.form.addEventListener("submit", () => notePosted(box));
}
// The next person at a shared computer must not find this one's code.
document.querySelector("form.sign-out")?.addEventListener("submit", (event) => {
  const question = event.target.querySelector("button").dataset.unsent;
  if (hasUnsentText() && !confirm(question)) event.preventDefault();
  else forgetOwnDrafts();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.querySelector("input.secret")?.select();

const zone = document.querySelector("input[name=time_zone]");
if (zone && !zone.value) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;

document.querySelector("[data-commentable]")?.addEventListener("click", ({ target }) => {
  if (!target.dataset.line) return;
  const form = document.querySelector("form.line-comment");
  form.elements.line.value = target.dataset.line;
  if (target.dataset.file) form.elements.file.value = target.dataset.file;
  (form.elements.comment ?? form.elements.line_comment).focus();
});
