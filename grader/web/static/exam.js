// An exam's countdown, and the saving of unsent text on the server. The server's clock decides.

import { isUnsent } from "./drafts.js";
import { pageOf, say } from "./live.js";

const SAVE_MS = 4000;
const ASK_MS = 30000; // an invigilator may have added time
const LAST_SECONDS = 10; // in which each change is saved at once
const WARNING_SECONDS = 300;

const bar = document.getElementById("exam-bar");
const countdown = bar.querySelector("[role=timer]");
const saving = bar.querySelector(".saving");
const form = document.querySelector("form.hand-in");
const code = form?.elements.code;

let endsAt = Date.now() + 1000 * bar.dataset.seconds;
let askedAt = Date.now();
let saved = "refused" in (code?.dataset ?? {}) ? null : "";
let isAsking = false;
let isShutOut = false;

const secondsLeft = () => Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
const unsentText = () => (code && isUnsent(code) ? code.value : "");

function show() {
  const left = secondsLeft();
  const [hours, minutes, seconds] = [left / 3600, (left / 60) % 60, left % 60].map(Math.floor);
  const twoDigits = (number) => String(number).padStart(2, "0");
  countdown.textContent = `${hours}:${twoDigits(minutes)}:${twoDigits(seconds)}`;
  const isEnding = left <= WARNING_SECONDS;
  bar.classList.toggle("warn", isEnding);
  const warning = bar.querySelector("[role=alert]");
  if (isEnding !== Boolean(warning.textContent)) warning.textContent = isEnding ? bar.dataset.ending : "";
}

function save(text, options = {}) {
  const body = new URLSearchParams({ csrf: form.elements.csrf.value, code: text });
  return fetch(bar.dataset.unsent, { method: "POST", body, ...options });
}

async function ask() {
  const text = unsentText();
  const hasChanged = text !== saved && secondsLeft() > 0;
  askedAt = Date.now();
  const response = await (hasChanged ? save(text) : fetch(bar.dataset.clock));
  if (response.status === 403 || response.status === 401 || response.redirected) {
    const reason = (await pageOf(response)).querySelector("#messages p")?.textContent;
    say(reason ?? document.body.dataset.notUpdated, "alert");
  }
  if (!response.ok) throw new Error("refused");
  const clock = await response.json();
  endsAt = Date.now() + 1000 * clock.seconds_left;
  if (hasChanged) saved = text;
  saving.textContent = saved ? bar.dataset.saved : "";
  isShutOut = clock.door !== "open" || clock.seconds_left === 0;
  if (!isShutOut) return;
  // The next page would not have this text, and neither has the server.
  if (unsentText() !== saved && unsentText()) say(bar.dataset.neverArrived, "alert").scrollIntoView();
  else location.assign(bar.dataset.door);
}

async function tick() {
  show();
  const isUrgent = secondsLeft() <= LAST_SECONDS;
  const pause = isUrgent ? 1000 : unsentText() !== saved ? SAVE_MS : ASK_MS;
  // A submission that is on its way must be answered before the page goes.
  if (isAsking || isShutOut || form?.ariaBusy || Date.now() - askedAt < pause) return;
  isAsking = true;
  try {
    await ask();
  } catch {
    saving.textContent = unsentText() !== saved ? bar.dataset.notSaved : "";
  } finally {
    isAsking = false;
  }
}

// So that the server can name what they have typed and not submitted.
bar.querySelector("form").addEventListener("submit", async (event) => {
  if (unsentText() === saved) return;
  event.preventDefault();
  await save((saved = unsentText())).catch(() => (saved = null));
  event.target.submit();
});

// As when they go on to the next question.
addEventListener("pagehide", () => {
  if (unsentText() !== saved && !isShutOut) save(unsentText(), { keepalive: true });
});
show();
setInterval(tick, 250);
