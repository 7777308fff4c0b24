// Writes CodeMirror as one module, among the pages' own scripts.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const BUNDLE = "../grader/web/static/codemirror.js";

const { outputFiles, metafile } = buildSync({
  entryPoints: ["exports.js"],
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2020",
  metafile: true,
  write: false,
});

// The libraries' licences ask that every copy carries them.
const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
const licences = new Set(folders.map((folder) => readFileSync(`${folder}/LICENSE`, "utf8")));

mkdirSync(dirname(BUNDLE), { recursive: true });
writeFileSync(BUNDLE, `${outputFiles[0].text}/*\n${[...licences].join("\n")}*/\n`);
