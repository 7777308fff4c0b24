// Marks in the code editor the lines that the shown verdict points at. The page's `#marks` has their
// positions, and the code that was graded. In any other text those positions would mislead.

import { Decoration, EditorView, StateEffect, StateField } from "./codemirror.js";

const NO_MARKS = { positions: [], code: "" };
const setMarks = StateEffect.define();
const marks = StateField.define({
  create: () => NO_MARKS,
  update: (old, { effects }) => effects.find((each) => each.is(setMarks))?.value ?? old,
});

function linesAtFault(state) {
  const { positions, code } = state.field(marks);
  if (!positions.length || state.doc.toString().trimEnd() !== code.trimEnd()) return [];
  return positions.filter((each) => each >= 1 && each <= state.doc.lines).map((each) => state.doc.line(each));
}

export function markedLines(title) {
  const mark = Decoration.line({ class: "at-fault", attributes: { title } });
  const decorate = (state) => Decoration.set(linesAtFault(state).map((line) => mark.range(line.from)));
  return [marks, EditorView.decorations.compute(["doc", marks], decorate)];
}

// CodeMirror's own way would scroll the page too, away from the feedback.
function scrollWithinEditor(view, line) {
  view.requestMeasure({
    read: () => view.lineBlockAt(line.from).top - view.scrollDOM.clientHeight / 2,
    write: (top) => (view.scrollDOM.scrollTop = top),
  });
}

export function followMarks(view) {
  const show = () => {
    const given = document.getElementById("marks")?.dataset;
    view.dispatch({ effects: setMarks.of(given ? { positions: JSON.parse(given.positions), code: given.code } : NO_MARKS) });
    const [first] = linesAtFault(view.state);
    if (first && !view.hasFocus) scrollWithinEditor(view, first);
  };
  show();
  // A new verdict replaces the whole of `#outcome`.
  new MutationObserver(show).observe(document.getElementById("outcome").parentElement, { childList: true });
}
