import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { initTheme, SessionManager, ToolExecutionComponent } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { beforeAll, expect, it, vi } from "vitest";
import { toolRenderers } from "../../src/render/index.ts";
import { startPi } from "../support/pi-session.ts";

// Bold and inverse are left out where there is no terminal.
vi.hoisted(() => {
  delete process.env.NO_COLOR;
  process.env.FORCE_COLOR = "1";
});

const CODES = "\x1b]2;title\x07\x1b[2J\x9b1m\t広い\u202e";
let pi;
beforeAll(async () => {
  initTheme("dark");
  pi = await startPi({ files: { "a.ts": "const one = 1;\nconst two = 2;\n", "odd.ts": `// odd ${CODES}\n` } });
});

function draw(name, args, result, { expanded = false, width = 80 } = {}) {
  const row = new ToolExecutionComponent(name, "id", args, {}, toolRenderers[name], { requestRender() {} }, pi.cwd);
  if (result) row.updateResult(result);
  row.setExpanded(expanded);
  return row.render(width);
}
const plain = (lines) => lines.map((line) => stripVTControlCharacters(line).trim()).filter(Boolean);
const shown = async (name, args, options) => plain(draw(name, args, await pi.call(name, args), options));
const said = (text, details, isError = false) => ({ content: [{ type: "text", text }], details, isError });

function expectSafe(lines, width) {
  for (const line of lines) {
    expect(visibleWidth(line)).toBeLessThanOrEqual(width);
    expect(line.replace(/\p{Cc}\[[\d;]*m/gu, "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
}

it("shows a read as a summary, and on expand as code without hashes", async () => {
  expect(await shown("read", { path: "a.ts" })).toEqual(["read a.ts", expect.stringMatching(/^2 lines .*to expand/)]);
  const expanded = await shown("read", { path: "a.ts" }, { expanded: true });
  expect(expanded.slice(2)).toEqual(["1 const one = 1;", "2 const two = 2;"]);
});

it("groups matches under their file", async () => {
  const lines = await shown("grep", { pattern: "one|two" }, { expanded: true });
  expect(lines).toEqual(["grep /one|two/", "2 matches in 1 file", "a.ts", "1 const one = 1;", "2 const two = 2;"]);
});

it("shows a collapsed edit's diff with its changed words, or the plain patch in strict mode", async () => {
  pi.put({ "b.ts": "let size = small;\n" });
  const args = { path: "b.ts", edits: '[{"replace":{"old_text":"small","new_text":"large"}}]' };
  const result = await pi.call("edit", args);
  const lines = draw("edit", args, result);
  expect(plain(lines).slice(2)).toEqual(["-1 let size = small;", "+1 let size = large;"]);
  const marked = lines.join("").split("\x1b[7m").slice(1);
  expect(plain(marked.map((part) => part.split("\x1b[27m")[0]))).toEqual(["small", "large"]);

  const strict = draw("edit", args, { ...result, details: { ...result.details, strict: true } });
  expect(plain(strict).slice(2)).toEqual(result.details.patch.trim().split("\n"));
});

it("keeps the files' names in a collapsed diff of several", async () => {
  const text = "far\nfar\nnear\nold\n";
  pi.put({ "many/x.txt": text, "many/y.txt": text });
  await pi.call("grep", { pattern: "old", path: "many" });
  const args = { path: "many/*.txt", edits: [{ replace: { old_text: "old", new_text: "new", all: true } }] };
  const change = ["3 near", "-4 old", "+4 new"];
  expect((await shown("edit", args)).slice(2)).toEqual(["many/x.txt", ...change, "many/y.txt", ...change]);
});

it("tells refusals from other failures, and shows warnings when collapsed", async () => {
  const refused = await shown("edit", { path: "a.ts", edits: [{ set_line: { anchor: "1:000", new_text: "" } }] });
  expect(refused[1]).toMatch(/^Refused \(/);
  expect(plain(draw("read", {}, said("Not allowed", undefined, true))).slice(1)).toEqual(["Failed", "Not allowed"]);
  expect((await shown("read", { path: "a.ts", symbol: "absent" })).join("\n")).toMatch(/^! .*absent/m);
});

it("falls back to the text of a result whose value is missing or of another shape", () => {
  for (const details of [undefined, { ptcValue: { tool: "grep", records: 1 } }])
    expect(plain(draw("grep", {}, said("a.ts:1: one", details))).slice(1)).toEqual(["a.ts:1: one"]);
});

it("bounds a huge diff and says how much is left", () => {
  const diff = Array.from({ length: 100_000 }, (_, at) => `${at % 2 ? "+" : "-"}${at} a line`).join("\n");
  expect(plain(draw("edit", {}, said("", { diff }), { expanded: true })).at(-1)).toBe("… 96000 more lines");
});

it("keeps the tail of a long command's output and says that it was cut", async () => {
  const text = (await shown("bash", { command: "seq 50000" }, { width: 300 })).join("\n");
  expect(text).toMatch(/^50000$/m);
  expect(text).toMatch(/Cut from 50000 lines\. Full output: /);
  expect(text.match(/Full output/g)).toHaveLength(1);
});

it("passes on no terminal code and never overflows, whatever the call or result", async () => {
  for (const [name, args] of [
    ["read", { path: "odd.ts" }],
    ["grep", { pattern: "odd" }],
    ["ast_search", { pattern: "const $A = $B", lang: "ts" }],
    ["edit", { path: "odd.ts", edits: [{ replace: { old_text: "odd", new_text: "even" } }] }],
    ["write", { path: "new.ts", content: CODES }],
    ["bash", { command: "cat odd.ts" }],
  ]) {
    const result = await pi.call(name, args);
    for (const width of [6, 20, 80]) expectSafe(draw(name, args, result, { width, expanded: true }), width);
  }
  const value = fc.oneof(fc.constant(CODES), fc.jsonValue({ maxDepth: 2 }));
  const fields = (...keys) => fc.dictionary(fc.constantFrom(...keys), value);
  const args = fields("path", "pattern", "edits", "content", "command", "timeout", "offset", CODES);
  const details = fields("diff", "patch", "strict", "ptcValue", "truncation", "fullOutputPath", "bashContextGuard");
  const names = fc.constantFrom(...Object.keys(toolRenderers));
  const widths = fc.integer({ min: 6, max: 90 });
  await fc.assert(
    fc.property(names, args, details, widths, fc.boolean(), fc.boolean(), (name, given, rest, width, expanded, bad) => {
      for (const result of [undefined, said(CODES, rest, bad)])
        expectSafe(draw(name, given, result, { width, expanded }), width);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("draws an HTML export, though the renderers load late", async () => {
  const saved = await startPi({ cwd: pi.cwd, sessionManager: SessionManager.create(pi.cwd) });
  await saved.call("grep", { pattern: "one|two" });
  const html = readFileSync(await saved.session.exportToHtml(join(pi.cwd, "out.html")), "utf8");
  const data = Buffer.from(/id="session-data"[^>]*>([^<]*)/.exec(html)[1], "base64").toString();
  expect(data).toContain("2 matches in 1 file");
});
