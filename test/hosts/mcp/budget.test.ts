// A result fits what clients pass on, and what did not fit was never shown.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { makeProject } from "../../support/project.ts";
import { anchor, numbered, rowsIn, setLine } from "../../support/rows.ts";
import { startMcp } from "../hosts.ts";
import { DENSE_TEXTS, digest } from "./dense-texts.ts";

let mcp;
beforeAll(async () => {
  mcp = await startMcp(makeProject(DENSE_TEXTS));
});
afterAll(() => mcp.close());

/** Codex counts four bytes as a token. */
const sizeOf = (text) => Math.max(countTokens(text), Buffer.byteLength(text) / 4);

function expectFit({ content, structuredContent }, most = 10_000) {
  const sizes = [content.map(({ text }) => text).join("\n"), JSON.stringify(structuredContent ?? "")].map(sizeOf);
  expect(Math.max(...sizes)).toBeLessThan(most);
  return Math.max(...sizes);
}

describe.each(Object.keys(DENSE_TEXTS))("%s", (path) => {
  test("is read within the limit, which is at least half used, and the next offset follows the last row", async () => {
    const result = await mcp.call("read_file", { path, offset: 1, limit: 2000 });
    expect(expectFit(result)).toBeGreaterThan(5000);
    expect(result.text).toContain(`Next: offset=${rowsIn(result.text).length + 1}]`);
  });

  test.each([{ pattern: "." }, { pattern: "[1a]", context: 2 }])("is searched within it, with %j", async (query) => {
    const result = await mcp.call("grep", { ...query, path, limit: 2000 });
    expectFit(result);
    const { matches, notes = [] } = result.structuredContent;
    const given = matches.flatMap(({ before = [], after = [] }) => [...before, "match", ...after]);
    expect(given.length + rowsIn(notes.join("\n")).length).toBe(rowsIn(result.text).length);
  });
});

test("listings, maps, edits and refusals fit too, and say that they were cut", async () => {
  const names = Array.from({ length: 900 }, (_, at) => `many/${digest(at, "hex").slice(0, 60)}.js`);
  mcp.put(Object.fromEntries(names.map((name) => [name, "hit(1);\n"])));
  mcp.put({ "long.js": numbered(3000, (line) => `function f${digest(line, "hex").slice(0, 40)}() {}`) });
  const calls = [
    ["ls", { path: "many", limit: 900 }, /of 900 entries/],
    ["find", { pattern: "*.js", path: "many" }, /of 900 entries/],
    ["grep", { pattern: "hit", path: "many", limit: 900 }, /of 900 matches/],
    ["grep", { pattern: "hit", path: "many", limit: 900, summary: true }, /of 900 files/],
    ["ast_search", { pattern: "hit($A)", path: "many", limit: 900 }, /of 900 matches/],
    ["read_file", { path: "long.js", map: true, offset: 1 }, /Next: offset=/],
    ["read_file", { path: "hex:1-900", also: ["base64:1-900", "chinese:1-900"] }, /(?:Next: offset=.*){3}/s],
    [
      "edit_file",
      { path: "hex", ops: Array.from({ length: 200 }, (_, at) => setLine(`${at * 9 + 1}:000`, "x")) },
      /^Nothing was written/,
    ],
    ["edit_file", { path: "long.js", ops: [{ replace: { old_text: "{}", new_text: "{ }", all: true } }] }, /^Edited/],
  ];
  for (const [name, args, says] of calls) {
    const result = await mcp.call(name, args);
    expectFit(result);
    expect(result.text).toMatch(says);
  }
});

test("the first row that did not fit has not been shown, and the last that did has", async () => {
  mcp.put({ cut: DENSE_TEXTS.hex });
  const shown = rowsIn((await mcp.call("read_file", { path: "cut", offset: 1, limit: 200 })).text).length;
  expect(shown).toBeLessThan(200);
  const change = (line) =>
    mcp.call("edit_file", { path: "cut", ops: [setLine(anchor(line, digest(line, "hex")), "x")] });
  expect(await change(shown + 1)).toMatchObject({ isError: true, text: expect.stringContaining("not been shown") });
  expect((await change(shown)).isError).toBe(false);
});

test.each([5000, 20_000])("--max-tokens %i moves the limit, for the diff of strict mode too", async (most) => {
  const sized = await startMcp(makeProject(DENSE_TEXTS), ["--strict", "--max-tokens", String(most)]);
  onTestFinished(sized.close);
  expect(expectFit(await sized.call("read_file", { path: "hex", limit: 2000 }), most)).toBeGreaterThan(most * 0.75);
  const edited = await sized.call("edit_file", {
    path: "hex",
    ops: [setLine(anchor(1, digest(1, "hex")), DENSE_TEXTS.base64)],
  });
  expectFit(edited, most);
  expect(edited.content[1].text).toMatch(/^--- hex\n.*\n\[\d+ more lines of the diff did not fit\.\]$/s);
});
