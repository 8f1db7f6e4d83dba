import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { registerHygieneReport } from "../../../src/hosts/pi/hygiene/report.ts";
import { startPi } from "../../support/pi-session.ts";
import { nextRequest } from "../../support/provider-view.ts";
import { replace } from "../../support/rows.ts";

afterEach(() => vi.unstubAllEnvs());

const files = { "a.js": "function f() {}\n", "b.js": "let b;\n" };
const rename = { path: "a.js", edits: [replace("f(", "g(")] };

test("results say what they are about", async () => {
  const pi = await startPi({ files });
  const of = async (name, args) => (await pi.call(name, args)).details.contextHygiene;
  const file = { kind: "file", key: `file:${join(pi.cwd, "a.js")}`, path: join(pi.cwd, "a.js") };
  expect(await of("read", { path: "a.js", symbol: "f" })).toMatchObject({
    schemaVersion: 1,
    tool: "read",
    classification: "read-context",
    resources: [file, { kind: "symbol", name: "f" }],
    rehydrate: { tool: "read", input: { path: "a.js", symbol: "f" } },
  });
  expect(await of("grep", { pattern: "function" })).toMatchObject({
    classification: "search-context",
    resources: [file],
  });
  expect(await of("edit", rename)).toEqual({
    schemaVersion: 1,
    tool: "edit",
    classification: "mutation",
    resources: [file],
  });
  expect(await of("bash", { command: "exit 3" })).toMatchObject({
    classification: "command-output",
    resources: [{ kind: "command", command: "exit 3" }],
  });
  expect(pi.session.getAllTools().map(({ name }) => name)).not.toContain("context_hygiene_report");
});

test("the report names what later calls made stale, and no earlier message changes", async () => {
  vi.stubEnv("PI_CONTEXT_HYGIENE_DEBUG", "1");
  const pi = await startPi({ files });
  const run = () => pi.call("bash", { command: "echo hi" });
  const [read, , command] = [
    await pi.call("read", { path: "a.js" }),
    await pi.call("read", { path: "b.js" }),
    await run(),
  ];
  const before = await nextRequest(pi);
  await pi.call("edit", { path: "b.js", edits: [replace("missing", "")] });
  const [edit, rerun] = [await pi.call("edit", rename), await run()];

  const { value } = await pi.call("context_hygiene_report", {});
  expect(value.events.filter(({ staleBy }) => staleBy).map(({ toolCallId, staleBy }) => [toolCallId, staleBy])).toEqual(
    [
      [read.id, edit.id],
      [command.id, rerun.id],
    ],
  );
  expect((await pi.call("context_hygiene_report", {})).value).toEqual(value);
  expect((await nextRequest(pi)).messages.slice(0, before.messages.length)).toEqual(before.messages);
});

test("the tracker keeps the last 1,000 events", async () => {
  const pi = await startPi({ files, extensions: [registerHygieneReport] });
  await pi.callAll(Array.from({ length: 1005 }, () => ["read", { path: "b.js" }]));
  expect((await pi.call("context_hygiene_report", {})).value).toMatchObject({
    events: { length: 1000 },
    droppedEvents: 5,
  });
});
