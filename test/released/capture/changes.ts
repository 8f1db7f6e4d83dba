// edit and write, through a real Pi. Each case has a folder of its own, and records the files that it leaves.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { anchor, copyLines, insertAfter, moveLines, replace, replaceLines, row, setLine } from "../../support/rows.ts";
import { withEnvironment } from "../checkout.ts";
import { A, B, C, D, E, LETTERS, makeSampleProject, PRICE } from "../project.ts";
import { seenByPrograms } from "./looks.ts";

const price = { name: "f.js", before: PRICE };
const replaceSymbol = (symbol, new_body) => ({ replace_symbol: { symbol, new_body } });
const LONG = "x".repeat(2100);
const OTHER = "other.txt";

/**
 * The file `name` holds `before` (null: it does not exist). The `looks` are made, `outside` is written behind the
 * session's back, and the `earlier` edits run. Then comes the recorded call: `edits`, `args` or a write of `content`.
 */
const CASES = {
  set_line: { edits: [setLine(B, "B")] },
  "set_line that deletes": { edits: [setLine(B, "")] },
  replace_lines: { edits: [replaceLines(B, D, "X\nY")] },
  insert_after: { edits: [insertAfter("0", "top"), insertAfter(E, "end")] },
  replace: { looks: [], edits: [replace("c", "C")] },
  "replace all": { ...price, edits: [replace("TAX", "VAT", true)] },
  replace_symbol: { ...price, edits: [replaceSymbol("total", "function sum() {}")] },
  move_lines: { edits: [moveLines(A, B, D)] },
  copy_lines: { edits: [copyLines(A, B, E)] },
  "move_lines from another file": { other: OTHER, edits: (from) => [moveLines(B, C, "0", from)] },
  "copy_lines from another file": { other: OTHER, edits: (from) => [copyLines(B, C, E, from)] },
  "a move that creates its target": { before: null, other: OTHER, edits: (from) => [moveLines(A, B, "0", from)] },
  "an anchor that our own edit shifted": { earlier: [insertAfter("0", "top")], edits: [setLine(C, "C")] },
  "an outside change elsewhere": { outside: "a\nb\nc\nd\nE\n", edits: [setLine(A, "A")] },
  "no change": { edits: [setLine(B, "b")] },
  "white space only": { edits: [setLine(B, "  b")] },
  "CRLF, a BOM and no final newline": { before: "\ufeffa\r\nb\r\nc", edits: [insertAfter(C, "d")] },
  "slip: edits as a string": { edits: JSON.stringify([setLine(B, "B")]) },
  "slip: one object": { edits: setLine(B, "B") },
  "slip: oldText and newText": { edits: [{ oldText: "b", newText: "B" }] },
  "slip: oldText and newText with no edits": { args: { oldText: "b", newText: "B" } },
  "slip: a flat operation": { edits: [{ op: "set_line", anchor: B, new_text: "B" }] },
  "slip: a whole row, in upper-case hex": { edits: [setLine(`${B.toUpperCase()}|b`, "B")] },

  "syntax-error": { ...price, edits: [replace("* TAX;", "* (TAX;")] },
  "duplicate-line": { edits: [insertAfter(B, "b")] },
  "anchors-stripped": { edits: [setLine(B, `${row(2, "b")}2`)] },
  "clipped-line": { before: `${LONG}\n`, edits: [setLine(anchor(1, LONG), "short")] },
  "unseen-lines": { looks: [1, 5].map((offset) => ({ offset, limit: 1 })), edits: [replaceLines(A, E, "X")] },
  "escaped-text": { before: "a\x1b\n", edits: [setLine(anchor(1, "a\x1b"), "b\\u001b")] },

  "hash-mismatch: changed from outside": { outside: "a\nb\nX\nd\ne\n", edits: [setLine(C, "C")] },
  "hash-mismatch: changed inside a range": { outside: "a\nb\nX\nd\ne\n", edits: [replaceLines(B, D, "Y")] },
  "hash-mismatch: replaced by our own edit": { earlier: [setLine(C, "X")], edits: [setLine(C, "C")] },
  "hash-mismatch: never shown": { edits: [setLine("3:000", "C")] },
  "file-not-read": { looks: [], edits: [setLine(B, "B")] },
  "file-not-read: a symbol": { ...price, looks: [], edits: [replaceSymbol("total", "")] },
  "overlapping-edit": { edits: [replaceLines(A, C, "X"), setLine(B, "B")] },
  "text-not-found": { edits: [replace("zebra", "Z")] },
  "text-not-found: a near miss": { ...price, edits: [replace("\treturn net + net * TAX;", "")] },
  "ambiguous-match": { ...price, edits: [replace("TAX", "VAT")] },
  "symbol-not-found": { ...price, edits: [replaceSymbol("totl", "")] },
  "invalid-edit-variant: two operations in an item": { edits: [{ ...setLine(A, "A"), ...insertAfter(B, "B") }] },
  "invalid-edit-variant: a missing field": { edits: [{ set_line: { anchor: A } }] },
  "invalid-edit-variant: a reversed range": { edits: [replaceLines(D, B, "X")] },
  "invalid-edit-variant: no operations": { edits: [] },
  "invalid-anchor": { edits: [setLine("second", "B")] },
  "unencodable-text": { before: Buffer.from("caf\xe9 cr\xe8me\n", "latin1"), edits: [replace("caf", "広")] },
  blocked: { other: "protected.txt", edits: (from) => [moveLines(B, C, "0", from)] },
  "file-not-found": { before: null, edits: [replace("a", "b")] },
  "binary-file": { before: "a\0b", edits: [replace("a", "b")] },
  "path-is-directory": { args: { path: "src", edits: [replace("a", "b")] } },
  "permission-denied": { args: { path: "odd/read-only.txt", edits: [replace("a", "b")] } },
  "file-too-large": { args: { path: "odd/huge.txt", edits: [replace("a", "b")] } },

  "write: a new file": { before: null, content: "one\ntwo\n" },
  "write: over CRLF": { before: "a\r\nb\r\n", content: "one\ntwo\n" },
  "write: over a file that was not read": { looks: [], content: "one\n" },
  "write: anchors-in-content": { content: `${row(1, "a")}\n${row(2, "b")}\n` },
  "write: syntax-error": { ...price, content: "const a = (;\n" },
  "write: file-changed": { outside: "a\nb\nX\nd\ne\n", content: "one\n" },
  "write: path-is-directory": { args: { path: "src" }, content: "" },
  "write: not-a-directory": { args: { path: "src/price.js/x" }, content: "" },
  "write: permission-denied": { args: { path: "odd/read-only.txt" }, content: "" },
};

const STRICT_CASES = {
  "the three operations": { edits: [setLine(A, "A"), replaceLines(B, C, "X"), insertAfter(E, "end")] },
  "a second edit with no read": { earlier: [setLine(A, "A")], edits: [setLine(C, "C")] },
  "a stale anchor": { outside: `top\n${LETTERS}`, edits: [setLine(C, "C")] },
  "a whole row as an anchor": { edits: [setLine(row(2, "b"), "B")] },
  "pasted anchors": { edits: [setLine(B, row(2, "b"))] },
  replace: { edits: [replace("c", "C")] },
  "edits as a string": { edits: JSON.stringify([setLine(B, "B")]) },
  write: { content: "one\n" },
};

function protect(pi) {
  pi.on("tool_call", ({ toolName, input }) =>
    toolName === "edit" && input.path.endsWith("protected.txt") ? { block: true, reason: "Protected." } : undefined,
  );
}

const RETRIED = new Set([
  ...["clipped-line", "unseen-lines", "escaped-text"],
  ...["write: over a file that was not read", "write: anchors-in-content"],
]);

async function play(pi, title, { name = "f.txt", before = LETTERS, other, looks = [{}], ...rest }) {
  const { outside, earlier, edits, args, content } = rest;
  const folder = title.replace(/\W+/g, "-");
  const [path, from] = [`${folder}/${name}`, `${folder}/${other}`];
  if (before !== null) {
    pi.put({ [path]: before });
    for (const look of looks) await pi.call("read", { path, ...look });
  }
  if (other) {
    pi.put({ [from]: LETTERS });
    await pi.call("read", { path: from });
  }
  if (outside) pi.put({ [path]: outside });
  if (earlier) await pi.call("edit", { path, edits: earlier });
  const tool = content === undefined ? "edit" : "write";
  let result =
    tool === "edit"
      ? await pi.call("edit", { path, edits: typeof edits === "function" ? edits(from) : edits, ...args })
      : await pi.call("write", { path, content, ...args });
  // What that release did at once, with a warning or none, now takes a retry. See the changelog.
  if (RETRIED.has(title) && result.value.error?.details?.objections)
    result = await pi.call(tool, { path, retry: true });
  const left = [path, from].filter((file) => existsSync(join(pi.cwd, file))).map((file) => pi.content(file));
  // The folder's name would only repeat the case's.
  return JSON.parse(JSON.stringify({ ...seenByPrograms(result), left }).replaceAll(`${folder}/`, ""));
}

export async function capture(checkout) {
  const cases = {};
  const pi = await checkout.startPi({ cwd: makeSampleProject(), extensions: [protect] });
  for (const [title, steps] of Object.entries(CASES)) cases[title] = await play(pi, title, steps);
  await withEnvironment({ PI_HASHLINE_STRICT: "1" }, async () => {
    const strict = await checkout.startPi({});
    for (const [title, steps] of Object.entries(STRICT_CASES)) {
      cases[`strict: ${title}`] = await play(strict, `strict: ${title}`, steps);
    }
    cases["strict: declaration of edit"] = { parameters: strict.session.getToolDefinition("edit").parameters };
  });
  return cases;
}
