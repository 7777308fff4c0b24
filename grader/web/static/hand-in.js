// The box in which a student hands in. Nothing here ever replaces text that they have not sent.

import { forgetDraft, keepDraft } from "./drafts.js";
import { follow, pageOf, showOutcome, takeOver } from "./live.js";

function say(text, role) {
  const banner = Object.assign(document.createElement("p"), { textContent: text, role });
  banner.className = role === "alert" ? "banner bad" : "banner";
  document.getElementById("messages").replaceChildren(banner);
}

export function watchHandIn(form) {
  const { code, file } = form.elements;
  const chosen = form.querySelector(".file-chosen");
  const showChoice = () => (chosen.hidden = !file.files.length);
  const useText = () => {
    file.value = "";
    showChoice();
  };

  let stored = code.defaultValue; // the text that the server has too

  // A browser cannot read a chosen file again once it has changed, so the box takes its place.
  const takeFileText = (page) => {
    const fresh = page.querySelector("[name=code]");
    if (!fresh || code.value !== stored) return;
    code.value = stored = fresh.value;
    useText();
  };

  if (keepDraft(code)) say(code.dataset.restored, "status");
  showChoice();
  file.addEventListener("change", showChoice);
  chosen.querySelector("button").addEventListener("click", useText);
  code.addEventListener("input", useText);
  code.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });

  // On the whole page, because a file dropped beside the box would otherwise replace the page.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dropping", name === "dragover");
      if (name !== "drop") return;
      const one = new DataTransfer();
      one.items.add(event.dataTransfer.files[0]);
      file.files = one.files;
      showChoice();
    });
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const [sentFile] = file.files;
    const sentText = code.value;
    try {
      const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
      const page = await pageOf(response);
      if (!page.getElementById("messages")) throw new Error("not one of our pages");
      // Signing in again, in another tab, changes the token.
      form.elements.csrf.value = page.querySelector("[name=csrf]").value;
      takeOver(page, ["messages"]);
      if (!response.ok) return;
      if (!sentFile) stored = sentText;
      else if (sentFile === file.files[0]) takeFileText(page);
      if (code.value === stored) forgetDraft(code);
      takeOver(page);
      if (!document.querySelector("#messages p")) showOutcome();
      history.replaceState(null, "", form.action);
      follow();
    } catch {
      say(code.dataset.notSent, "alert");
    } finally {
      form.ariaBusy = null;
    }
  });
}
