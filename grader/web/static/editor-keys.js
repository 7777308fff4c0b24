// What the keys do in the code editor.

import { defaultKeymap, EditorView, history, historyKeymap, indentWithTab, keymap } from "./codemirror.js";

// CodeMirror's own Escape lasts two seconds, which is too short for some hands, and does not work
// while text is selected. Any other key, or leaving, makes Tab indent again.
const ESCAPE_MS = 3_600_000;

function letTabLeave(view) {
  view.setTabFocusMode(ESCAPE_MS);
  return true;
}

// The page submits on these keys. CodeMirror would first add a line.
const leftToThePage = ["Ctrl-Enter", "Meta-Enter"].map((key) => ({ key, run: () => true }));

// To type over coloured text, Chromium first copies its colour into a style attribute, which the
// content security policy refuses with an error. So the editor makes that change itself.
function typeOverSelection(event, view) {
  if (event.inputType !== "insertText" || !event.cancelable || !event.data) return false;
  if (view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(event.data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export const editingKeys = [
  history(),
  keymap.of([{ key: "Escape", run: letTabLeave }, ...leftToThePage, indentWithTab, ...defaultKeymap, ...historyKeymap]),
  EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
  EditorView.domEventObservers({ blur: (_, view) => view.setTabFocusMode(false) }),
];
