// The rows that the ledger holds are exactly the rows in the delivered text, for every tool, host and budget.
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { budgetOf } from "../../src/report/fit.ts";
import { TOOLS } from "../../src/tools/index.ts";
import { startPi } from "../support/pi-session.ts";
import { anchor, insertAfter, numbered, replace, replaceLines, setLine } from "../support/rows.ts";
import { shownRows } from "../support/shown-rows.ts";
import { openWorkspace } from "../support/workspace.ts";

const code = (name) =>
  `const LIMIT = 1;\n${numbered(12, (n) => `function ${name}${n}() {\n  return send(LIMIT, ${n});\n}`)}`;
const files = { "a.js": code("a"), "b.js": code("b"), "long.txt": numbered(60) };
const at = (line) => anchor(line, `line ${line}`);

/** A function stands for an outside change. */
const CALLS = [
  ["read", { path: "long.txt" }],
  ["read", { path: "a.js", symbol: "a1*", bundle: "local", map: true, also: ["b.js:3-20", "long.txt", "gone"] }],
  ["read", { path: "long.txt", symbol: "line 3" }],
  ["grep", { pattern: "send", context: 1 }],
  ["grep", { pattern: "send", scope: "symbol", limit: 15 }],
  ["grep", { pattern: "send", summary: true }],
  ["ast_search", { pattern: "send($A, $B)" }],
  ["ls", {}],
  ["find", { pattern: "*" }],
  [
    "edit",
    {
      path: "a.js",
      edits: [
        insertAfter(
          "0",
          numbered(9, (n) => `// ${n}`),
        ),
        replace("12)", "0)"),
      ],
    },
  ],
  ["edit", { path: "a.js", edits: [{ undo: true }] }],
  ["edit", { path: "b.js", edits: [replace("send", "x"), replace("return send(LIMT", "x"), setLine("3:000", "")] }],
  (host) => host.put({ "long.txt": `new\n${numbered(60).replace("line 30", "theirs")}` }),
  ["edit", { path: "long.txt", edits: [replaceLines(at(2), at(50), "")] }],
  (host) => host.put({ "long.txt": numbered(40, (n) => `other ${n}`) }),
  ["write", { path: "long.txt", content: "mine\n" }],
  ["write", { path: "new.txt", content: "mine\n" }],
];

const numbersIn = (text) => [...new Set(shownRows(text).map(({ line }) => line))].sort((a, b) => a - b);

async function expectExact(host, eventsOf, textOf = ({ text }) => text) {
  let rows = 0;
  for (const call of CALLS) {
    const before = eventsOf().length;
    if (!Array.isArray(call)) call(host);
    else {
      const text = textOf(await host.call(...call));
      const held = eventsOf()
        .slice(before)
        .filter(({ type, to }) => type === "delivered" && to === "model")
        .flatMap(({ spans, hashes }) =>
          spans
            .flatMap(([start, length]) => Array.from({ length }, (_, n) => start + n + 1))
            .map((line, n) => ({ line, hash: hashes.substr(3 * n, 3) })),
        );
      expect(
        [...new Set(held.map(({ line }) => line))].sort((a, b) => a - b),
        `${JSON.stringify(call)}\n${text}`,
      ).toEqual(numbersIn(text));
      if (/^\d+:\w{3}\|/m.test(text))
        expect(new Set(held.map(({ line, hash }) => `${line}:${hash}`))).toEqual(
          new Set(shownRows(text).map((row) => row.anchor)),
        );
      rows += held.length;
    }
  }
  return rows;
}

test("every tool is among the calls", () => {
  expect(new Set(CALLS.filter(Array.isArray).map(([name]) => name))).toEqual(new Set(Object.keys(TOOLS)));
});

test("under any budget, in both formats, as Pi, MCP and the command line run the core", async () => {
  let rows = 0;
  const hosts = fc.constantFrom({ host: "pi" }, { host: "mcp" }, { stateless: true });
  const limits = fc.record({ maxLines: fc.integer({ min: 1, max: 60 }), maxBytes: fc.integer({ min: 20, max: 2500 }) });
  const property = fc.asyncProperty(
    hosts,
    fc.constantFrom("hashed", "numbered"),
    limits,
    async (options, format, limit) => {
      const host = openWorkspace(files, { ...options, rows: format, budget: budgetOf(limit) });
      rows += await expectExact(host, host.events, ({ text }) => {
        expect([text.split("\n").length <= limit.maxLines, Buffer.byteLength(text) <= limit.maxBytes], text).toEqual([
          true,
          true,
        ]);
        return text;
      });
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 20 });
  expect(rows).toBeGreaterThan(1000);
});

test.each([
  ["as it is", (lines) => lines],
  ["cut by another extension", (lines) => lines.filter((_, at) => at % 3 !== 1).slice(0, 12)],
])("in a real Pi's session, with the text %s", async (_, cut) => {
  vi.stubEnv("PI_HASHLINE_GREP_MAX_LINES", "25");
  const cutter = (api) =>
    api.on("tool_result", ({ content: [{ text }], parentToolCallId }) =>
      parentToolCallId ? undefined : { content: [{ type: "text", text: cut(text.split("\n")).join("\n") }] },
    );
  const pi = await startPi({ files, tools: Object.keys(TOOLS), extensions: [cutter] });
  const events = () =>
    pi.session.sessionManager.getBranch().flatMap(({ type, data }) => (type === "custom" ? [data] : []));
  expect(await expectExact(pi, events)).toBeGreaterThan(30);
  vi.unstubAllEnvs();
});
