// Keeps a page up to date by fetching it again, and taking over the parts that change.

const PARTS = ["terms", "obstacle", "outcome", "way"];
const LOCALES = { en: "en-GB", nl: "nl-BE" };
const PAUSE_MS = 1000;
const LONG_PAUSE_MS = 5000;
let following = new AbortController();

export function showOwnTimes(root) {
  if (!("ownZone" in document.body.dataset)) return;
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(LOCALES[document.documentElement.lang], {
      weekday: "short",
      day: "numeric",
      month: "short",
      year: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      second: "seconds" in time.dataset ? "2-digit" : undefined,
      timeZoneName: "short",
    });
  }
}

export function say(text, role) {
  const banner = Object.assign(document.createElement("p"), { textContent: text, role });
  banner.className = role === "alert" ? "banner bad" : "banner";
  document.getElementById("messages").replaceChildren(banner);
  return banner;
}

// All tabs share one sign-in, so what this one fetches may be meant for whoever signed in last.
export function isForSamePerson(page) {
  return page.body.dataset.person === document.body.dataset.person;
}

export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export function takeOver(page, parts = PARTS) {
  showOwnTimes(page);
  const hadFocus = document.activeElement.closest("#outcome");
  for (const id of parts) {
    const [old, fresh] = [document, page].map((each) => each.getElementById(id));
    if (old && fresh && !old.isEqualNode(fresh)) old.replaceWith(fresh);
  }
  if (hadFocus) showOutcome();
}

// Moving the focus also has a screen reader announce the result.
export function showOutcome() {
  const heading = document.querySelector("#outcome h2");
  heading?.focus({ preventScroll: true });
  heading?.scrollIntoView({ block: "start" });
}

function pause(milliseconds) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

let notUpdated = null; // the banner that says so

// The page at this address, or null if there is none to be had for this person at the moment.
async function fetchOwn(url, signal) {
  try {
    const response = await fetch(url, { signal });
    const page = await pageOf(response);
    if (isForSamePerson(page)) {
      notUpdated?.remove();
      notUpdated = null;
      return response.ok ? page : null;
    }
    // Neither a sign-in page nor another person's, but a proxy's or that of a server in trouble.
    if (!response.ok && !page.body.dataset.person) return null;
    notUpdated ??= say(document.body.dataset.notUpdated, "alert");
    await pause(LONG_PAUSE_MS);
  } catch {
    // The server may be restarting. The work is stored, so we only ask again.
  }
  return null;
}

export async function follow() {
  following.abort();
  following = new AbortController();
  const { signal } = following;
  while (!signal.aborted) {
    const url = document.getElementById("outcome")?.dataset.pending;
    if (!url) return;
    const rest = pause(PAUSE_MS);
    const page = await fetchOwn(url, signal);
    if (page && !signal.aborted) {
      document.dispatchEvent(new CustomEvent("refreshed", { detail: page })); // while it is whole
      takeOver(page);
    }
    await rest;
  }
}

// Looks again when the assignment opens, is due or closes. The server says how long that is, since
// this computer's clock may be wrong, and has the last word, since there may be an extension by then.
export async function followDeadlines() {
  let obstacle = null;
  let changesAt = Infinity;
  for (;;) {
    if (obstacle !== document.getElementById("obstacle")) {
      obstacle = document.getElementById("obstacle");
      changesAt = Date.now() + 1000 * (obstacle.dataset.changesIn ?? Infinity);
    }
    await pause(PAUSE_MS); // one long timer would stand still while the computer sleeps
    if (Date.now() < changesAt) continue;
    const page = await fetchOwn(obstacle.dataset.url);
    if (!page) await pause(LONG_PAUSE_MS);
    else if (page.querySelector("form.hand-in") && !document.querySelector("form.hand-in")) location.reload();
    else takeOver(page, ["terms", "obstacle"]);
  }
}
