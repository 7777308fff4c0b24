// Shows the box "Your code" as CodeMirror. The textarea is only hidden, and stays what the form sends
// and what other scripts read: each edit is copied to it, with an `input` event as if typed there.
// A script that sets the textarea's value dispatches `replaced` on it, and the editor follows.

import { Annotation, EditorView, isolateHistory, lineNumbers } from "./codemirror.js";
import { editingKeys } from "./editor-keys.js";
import { followMarks, markedLines } from "./editor-marks.js";
import { numbersWithinFiles, python } from "./editor-python.js";

const place = document.getElementById("editor");
const { code, file } = place.closest("form").elements;
const [label] = code.labels;
const fromTextarea = Annotation.define();

function copyToTextarea({ docChanged, transactions, state }) {
  if (!docChanged || transactions.every((each) => each.annotation(fromTextarea))) return;
  code.value = state.doc.toString();
  code.dispatchEvent(new Event("input", { bubbles: true }));
}

function copyFromTextarea(view) {
  const { doc, selection } = view.state;
  if (code.value === doc.toString()) return;
  view.dispatch({
    changes: { from: 0, to: doc.length, insert: code.value },
    selection: { anchor: Math.min(selection.main.head, code.value.length) },
    annotations: [fromTextarea.of(true), isolateHistory.of("full")],
  });
}

// On a slow connection, typing may have begun before this script arrived.
const hadFocus = document.activeElement === code;
label.id ||= "editor-label";
const view = new EditorView({
  doc: code.value,
  selection: hadFocus ? { anchor: code.selectionStart, head: code.selectionEnd } : undefined,
  extensions: [
    python,
    file?.multiple ? numbersWithinFiles : lineNumbers(),
    editingKeys,
    markedLines(place.dataset.lookHere),
    EditorView.cspNonce.of(document.querySelector("script[nonce]").nonce),
    EditorView.contentAttributes.of({ "aria-labelledby": label.id, "aria-describedby": "editor-keys", tabindex: "0" }),
    EditorView.updateListener.of(copyToTextarea),
    // A dropped file is handed in as a file. CodeMirror would paste its text as well.
    EditorView.domEventHandlers({ drop: (event) => event.dataTransfer.types.includes("Files") }),
  ],
});

place.prepend(view.dom);
place.hidden = false;
code.hidden = true;
if (hadFocus) view.focus();
label.addEventListener("click", () => view.focus());
code.addEventListener("replaced", () => copyFromTextarea(view));
followMarks(view);
