import { readFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { makeProject } from "../../support/project.ts";

it("a session stores a row once, while hooks get the whole value", async () => {
  const cwd = makeProject({ "a.js": "const once = 1;\n", "b.js": "const found = 1;\n" });
  const seen = [];
  const hooks = (api) => {
    api.on("tool_result", ({ details }) => void seen.push(details.ptcValue));
    api.on("turn_end", ({ toolResults }) => void seen.push(...toolResults.map(({ details }) => details.ptcValue)));
  };
  const pi = await startPi({ cwd, extensions: [hooks], sessionManager: SessionManager.create(cwd, makeProject()) });
  await pi.call("read", { path: "a.js" });
  const { value } = await pi.call("grep", { pattern: "found" });
  expect([...seen, value].map(({ lines, records }) => (lines ?? records)[0].raw)).toEqual([
    ...Array(2).fill("const once = 1;"),
    ...Array(3).fill("const found = 1;"),
  ]);
  const stored = readFileSync(pi.session.sessionFile, "utf8");
  expect(stored.match(/const (?:once|found)/g)).toEqual(["const once", "const found"]);
  expect(stored).toContain('"range":{"startLine":1,"endLine":1,"totalLines":1}');
});
