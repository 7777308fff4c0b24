// Run without leaving the page, and step through a recording without asking the server.

import { isForSamePerson, pageOf, say, takeOver } from "./live.js";

const LONG_PAUSE_MS = 1000;

// Only the latest run's answer is shown.
export function watchRuns(form) {
  let latest = 0;

  async function run(button) {
    const own = ++latest;
    const body = new FormData(form, button);
    body.delete("file");
    let page = await pageOf(await fetch(button.formAction, { method: "POST", body }));
    while (own === latest) {
      if (!page.getElementById("messages")) throw new Error("not one of our pages");
      const url = isForSamePerson(page) && page.getElementById("run")?.dataset.pending;
      takeOver(page, isForSamePerson(page) ? ["messages", "run"] : ["messages"]);
      if (!url) return;
      const rest = new Promise((done) => setTimeout(done, LONG_PAUSE_MS));
      page = await pageOf(await fetch(url));
      if (page.getElementById("run")?.dataset.pending) await rest;
    }
  }

  // Before the listener that hands in, which would take this for a submission.
  form.addEventListener("submit", (event) => {
    if (!event.submitter?.hasAttribute("formaction")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    run(event.submitter).catch(() => say(form.elements.code.dataset.notRun, "alert"));
  });

  // Beside the call or the input, the shortcut runs it, and must not use up an attempt.
  form.querySelector(".try-out")?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    form.requestSubmit(form.elements.run);
  });
}

function showStep(wanted) {
  const moments = [...document.querySelectorAll(".moment")];
  const step = Math.min(Math.max(wanted, 1), moments.length);
  const { position, said } = moments[step - 1].dataset;
  document.querySelector(".stepper input").value = step;
  moments.forEach((moment, index) => (moment.hidden = index !== step - 1));
  document.querySelectorAll(".so-far samp > span").forEach((piece, index) => (piece.hidden = index >= said));
  document.querySelector(".line.current")?.classList.remove("current");
  const line = document.querySelector(`.line[data-position="${position}"]`);
  line?.classList.add("current");
  // Within the listing only, so that the buttons stay where they are.
  const listing = document.querySelector(".listing");
  if (line) listing.scrollTop = line.offsetTop - listing.clientHeight / 2;
}

// On the document, because the recording may arrive after the page.
export function watchStepper() {
  document.addEventListener("submit", (event) => {
    if (!event.target.matches(".stepper")) return;
    event.preventDefault();
    showStep(Number(event.target.querySelector("input").value) + Number(event.submitter.dataset.by));
  });
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".stepper input")) showStep(Number(target.value));
  });
}
