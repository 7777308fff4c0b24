// How the code editor colours, indents and numbers Python.

import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  lineNumbers,
  pythonLanguage,
  StateField,
  syntaxHighlighting,
  tags,
} from "./codemirror.js";

// The classes of the page's listings, so that code has the same colours in both.
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "keyword" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)], class: "defined" },
  { tag: [tags.string, tags.escape], class: "text" },
  { tag: tags.number, class: "figure" },
  { tag: tags.comment, class: "remark" },
]);

// Code that came with tabs goes on with tabs, since Python refuses a block that has both.
function unitOf({ doc }) {
  const first = doc.toString().match(/:\n+([ \t])/)?.[1];
  return first === "\t" ? "\t" : "    ";
}

export const python = [
  pythonLanguage,
  syntaxHighlighting(colours),
  indentUnit.compute(["doc"], unitOf),
  indentOnInput(),
  bracketMatching(),
];

// As `_HEADING` in grader/projects.py.
const HEADING = /^#[ \t]*-{2,}[ \t]*file:[ \t]*[\p{L}\p{N}_./-]{1,200}\.py[ \t]*(-+[ \t]*)?$/iu;

function headingsIn(doc) {
  return [...doc.iterLines()].flatMap((line, index) => (HEADING.test(line) ? [index + 1] : []));
}

const headings = StateField.define({
  create: ({ doc }) => headingsIn(doc),
  update: (found, { docChanged, newDoc }) => (docChanged ? headingsIn(newDoc) : found),
});

function numberWithinFile(position, state) {
  if (position > state.doc.lines) return String(position); // asked only to measure the gutter
  const heading = state.field(headings).findLast((each) => each <= position) ?? 0;
  return position === heading ? "" : String(position - heading);
}

// Feedback on a project says "board.py, line 4", so the numbers start again below each heading.
export const numbersWithinFiles = [headings, lineNumbers({ formatNumber: numberWithinFile })];
