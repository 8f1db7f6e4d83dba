// A session that release 0.1.0 stored opens whole in a real Pi, draws, and can go on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { initTheme, SessionManager, ToolExecutionComponent } from "@earendil-works/pi-coding-agent";
import { beforeAll, expect, test } from "vitest";
import { makeProject, repoRoot } from "../support/project.ts";
import { setLine } from "../support/rows.ts";
import { EVERY_TOOL, openCheckout, withEveryTool } from "./checkout.ts";
import { B, makeSampleProject } from "./project.ts";
import { recordedPath } from "./recording.ts";

/** For each stored result in order, what its expanded drawing must hold. */
const DRAWN = [
  ["read", /letters\.txt.*1 a\n.*5 e$/s],
  ["read", /4 +return net \+ net \* TAX;.*1 const TAX = 0\.19;/s],
  ["read", /image/i],
  ["read", /gone\.txt does not exist/],
  ["grep", /src\/price\.js\n.*1 const TAX = 0\.19;.*4 +return net/s],
  ["grep", /cart\.py.*price\.js/s],
  ["ast_search", /src\/price\.js\n.*4 +return net \+ net \* TAX;/s],
  ["ls", /deep\/.*cart\.py.*price\.js/s],
  ["find", /src\/cart\.py/],
  ["edit", /const TAX = 0\.19;.*const TAX = \(0\.2;.*syntax error/s],
  ["edit", /nothing was written.*3 c/is],
  ["write", /notes\.txt.*first note/s],
  ["bash", /30 passed/],
  ["nu", /42/],
  ["context_hygiene_report", /results tracked/],
];

// The stored session holds POSIX paths.
const it = test.skipIf(process.platform === "win32");

const resultsIn = (messages) => messages.filter((message) => message?.role === "toolResult");
let pi;
let stored;

beforeAll(async () => {
  initTheme("dark");
  const cwd = makeSampleProject();
  const lines = readFileSync(recordedPath("session"), "utf8").replaceAll("<project>", cwd);
  stored = resultsIn(
    lines
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).message),
  );
  const sessionManager = SessionManager.open(join(makeProject({ "session.jsonl": lines }), "session.jsonl"));
  pi = await withEveryTool(() => openCheckout(repoRoot).startPi({ cwd, sessionManager, tools: EVERY_TOOL }));
});

it("opens with every result as it was stored", () => {
  expect(new Set(stored.map(({ toolName }) => toolName))).toEqual(new Set(EVERY_TOOL));
  expect(resultsIn(pi.session.messages)).toEqual(stored);
});

it.each(DRAWN.map(([name, pattern], at) => [at, name, pattern]))("draws result %i, of %s", (at, name, pattern) => {
  const { session } = pi;
  const result = stored[at];
  const blocks = session.messages.flatMap(({ role, content }) => (role === "assistant" ? content : []));
  const call = blocks.find(({ id }) => id === result.toolCallId);
  expect(call.name).toBe(name);

  // Pi hides a renderer that throws behind a plain drawing.
  const thrown = [];
  const watched =
    (render) =>
    (...args) => {
      try {
        return render(...args);
      } catch (error) {
        thrown.push(error);
        throw error;
      }
    };
  const found = session.extensionRunner.resolveToolRenderers(name, () => session.getToolDefinition(name));
  const renderers = found.renderResult
    ? { ...found, renderCall: watched(found.renderCall), renderResult: watched(found.renderResult) }
    : found;
  const row = new ToolExecutionComponent(name, call.id, call.arguments, {}, renderers, { requestRender() {} }, pi.cwd);
  row.updateResult(result);
  const [collapsed, expanded] = [false, true].map((isExpanded) => {
    row.setExpanded(isExpanded);
    const lines = row.render(100).map((line) => stripVTControlCharacters(line).trim());
    return lines.filter(Boolean).join("\n");
  });
  expect(thrown).toEqual([]);
  expect(collapsed).not.toBe("");
  expect(expanded).toMatch(pattern);
  expect(expanded).not.toMatch(/undefined|\[object |\d:[0-9a-f]{3}\|/);
});

it("exports to HTML", async () => {
  const file = await pi.session.exportToHtml(join(makeProject(), "session.html"));
  const data = /id="session-data"[^>]*>([^<]+)</.exec(readFileSync(file, "utf8"))[1];
  const { entries } = JSON.parse(Buffer.from(data, "base64").toString());
  expect(resultsIn(entries.map(({ message }) => message))).toEqual(stored);
});

it("goes on by a stored anchor after one refusal at most", async () => {
  const edit = () => pi.call("edit", { path: "data/letters.txt", edits: [setLine(B, "B")] });
  if ((await edit()).isError) await edit();
  expect(pi.content("data/letters.txt")).toBe("a\nB\nc\nd\ne\n");
});
