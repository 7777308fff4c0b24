// The box in which a student hands in. Text that they have not sent is never lost.

import { askBeforeLosing, isUnsent, keepDraft, readDraft, updateDraft } from "./drafts.js";
import { follow, isForSamePerson, pageOf, say, showOutcome, takeOver } from "./live.js";

// Gives a function that clears the choice.
function watchFileChoice(form) {
  const { code, file } = form.elements;
  const chosen = form.querySelector(".file-chosen");
  const showChoice = () => (chosen.hidden = !file.files.length);
  const useText = () => {
    file.value = "";
    showChoice();
  };
  showChoice();
  file.addEventListener("change", showChoice);
  chosen.querySelector("button").addEventListener("click", useText);
  code.addEventListener("input", useText);

  // On the whole page, because a file dropped beside the box would otherwise replace the page.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dropping", name === "dragover");
      if (name !== "drop") return;
      const { items, files } = event.dataTransfer;
      if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) return say(file.dataset.folder, "alert");
      const taken = new DataTransfer();
      for (const each of file.multiple ? files : [files[0]]) taken.items.add(each);
      file.files = taken.files;
      showChoice();
    });
  }
  return useText;
}

// Why the chosen files cannot be sent, if so. A browser will not read one that has changed.
async function faultOfFile(input) {
  const files = [...input.files];
  if (files.reduce((sum, file) => sum + file.size, 0) > Number(input.dataset.maxBytes)) return input.dataset.tooLarge;
  try {
    for (const file of files) await file.arrayBuffer();
    return null;
  } catch {
    return input.dataset.changed;
  }
}

// Signing in again, in another tab, changes the form's token. Another person's is never taken.
async function post(form) {
  const body = new FormData(form);
  const send = async () => {
    const response = await fetch(form.action, { method: "POST", body });
    return { response, page: await pageOf(response) };
  };
  const answer = await send();
  const token = answer.page.querySelector("[name=csrf]")?.value;
  if (answer.response.status !== 403 || !isForSamePerson(answer.page) || token === body.get("csrf")) {
    return answer;
  }
  for (const input of document.querySelectorAll("[name=csrf]")) input.value = token;
  body.set("csrf", token);
  return send();
}

// The code of the attempt that a page shows. A PDF has none.
function codeShownIn(page) {
  const box = page.querySelector("[name=code]");
  const shown = page.getElementById("outcome")?.dataset.attempt;
  return shown && box?.dataset.attempt === shown ? box.value : null;
}

export function watchHandIn(form, setAside) {
  const { code, file } = form.elements;
  const clearChoice = watchFileChoice(form);

  // The draft is left alone unless it is this tab's: another may hold newer text.
  const noteReceived = (received, shown) => {
    const isOwnDraft = readDraft(code) === code.value;
    code.defaultValue = received;
    if (code.value !== shown) code.value = shown;
    code.dispatchEvent(new Event("replaced")); // for the editor, if there is one
    delete code.dataset.refused;
    if (isOwnDraft) updateDraft(code);
  };
  const replaceText = (text) => noteReceived(text, text);

  // Only a verdict tells which of a notebook's cells were skipped. And its marks count lines in
  // the text as it was graded, where a project's files may have another order than as typed.
  const showAsGraded = (page) => {
    const text = codeShownIn(page);
    if (text !== null && code.value === code.defaultValue && !isUnsent(code)) replaceText(text);
  };

  async function handIn() {
    const [sentFile] = file.files;
    const sentText = code.value;
    const { response, page } = await post(form);
    if (!page.getElementById("messages")) throw new Error("not one of our pages");
    takeOver(page, ["messages"]);
    if (!isForSamePerson(page)) return;
    if (!response.ok) return takeOver(page, ["terms", "obstacle"]);

    const fileText = sentFile ? codeShownIn(page) : null;
    if (!sentFile) noteReceived(sentText, code.value);
    else if (sentFile === file.files[0]) clearChoice();
    // The file is their latest work, so the box shows it, unless they have gone on typing.
    if (fileText !== null && code.value === sentText) {
      if (isUnsent(code) && sentText.trim() !== fileText.trim()) setAside(sentText);
      replaceText(fileText);
    }
    if (page.getElementById("marks")) showAsGraded(page); // the verdict was there at once
    takeOver(page);
    if (!document.querySelector("#messages p")) showOutcome();
    history.replaceState(null, "", form.action);
    follow();
  }

  if (keepDraft(code)) say(code.dataset.restored, "status");
  askBeforeLosing(code);

  document.addEventListener("refreshed", ({ detail: page }) => showAsGraded(page));

  // On the whole page, because choosing or dropping a file takes the focus out of the box.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.target.closest("a")) return;
    event.preventDefault();
    form.requestSubmit();
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const fault = await faultOfFile(file);
      if (fault) say(fault, "alert");
      else await handIn();
    } catch {
      say(code.dataset.notSent, "alert");
    } finally {
      form.ariaBusy = null;
      // It is below the button, and so often off the screen.
      document.querySelector("#messages p")?.scrollIntoView({ block: "nearest" });
    }
  });
}
