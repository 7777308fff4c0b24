// Keeps text that was typed and not sent, in this browser, until its writer signs out.
// A draft's name, in `data-draft`, starts with the id of that person, and nobody else is shown it.

const PREFIX = "draft ";
const POSTED = "posted draft";
let isSigningOut = false;

// A browser may refuse storage, and every page must work all the same.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function ownKeys() {
  const own = `${PREFIX}${document.body.dataset.person} `;
  return (stored(Object.keys) ?? []).filter((key) => key.startsWith(own));
}

export function readDraft(element) {
  return stored((all) => all.getItem(PREFIX + element.dataset.draft));
}

export function saveDraft(element, text) {
  stored((all) => all.setItem(PREFIX + element.dataset.draft, text));
}

function forgetDraft(element) {
  stored((all) => all.removeItem(PREFIX + element.dataset.draft));
}

export function forgetOwnDrafts() {
  isSigningOut = true;
  for (const key of ownKeys()) stored((all) => all.removeItem(key));
}

// A box's `defaultValue` is what the server has too, unless the server refused it and gave it back.
export function isUnsent(box) {
  return box.value.trim() !== "" && (box.value !== box.defaultValue || "refused" in box.dataset);
}

export function hasUnsentText() {
  return ownKeys().length > 0 || [...document.querySelectorAll("textarea[data-draft]")].some(isUnsent);
}

export function updateDraft(box) {
  if (isUnsent(box)) saveDraft(box, box.value);
  else forgetDraft(box);
}

// Says whether the box was given back an earlier draft.
export function keepDraft(box) {
  const draft = readDraft(box);
  box.addEventListener("input", () => updateDraft(box));
  if (!draft) return false;
  box.value = draft;
  updateDraft(box); // it may have been received after all, though no answer came
  return isUnsent(box);
}

// Two tabs share one draft, and storage may be refused. Then leaving the page would lose the text.
export function askBeforeLosing(box) {
  addEventListener("beforeunload", (event) => {
    if (!isSigningOut && isUnsent(box) && readDraft(box) !== box.value) event.preventDefault();
  });
}

// For a form that leaves the page. Only the next page can tell whether its text has arrived.
export function notePosted(box) {
  stored(() => sessionStorage.setItem(POSTED, box.dataset.draft));
}

export function settlePosted(hasArrived) {
  stored((all) => {
    const name = sessionStorage.getItem(POSTED);
    sessionStorage.removeItem(POSTED);
    if (name && hasArrived) all.removeItem(PREFIX + name);
  });
}

// Text that an uploaded file has pushed out of the box. It stays until its writer deletes it.
export function watchSetAside(details) {
  const copy = details.querySelector("textarea");
  const show = (text) => {
    copy.value = text;
    details.hidden = !text;
  };
  show(readDraft(details) ?? "");
  details.querySelector("button").addEventListener("click", () => {
    forgetDraft(details);
    show("");
  });
  return (text) => {
    show(copy.value ? `${text}\n\n${copy.value}` : text);
    saveDraft(details, copy.value);
  };
}
