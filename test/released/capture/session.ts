// A session file as Pi stores it, with a result of every tool.
import { readFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { makeProject } from "../../support/project.ts";
import { replace, setLine } from "../../support/rows.ts";
import { EVERY_TOOL, withEveryTool } from "../checkout.ts";
import { B, makeSampleProject } from "../project.ts";
import { withoutMachinePaths } from "../recording.ts";

const CALLS = [
  ["read", { path: "data/letters.txt" }],
  ["read", { path: "src/price.js", symbol: "total", bundle: "local", map: true }],
  ["read", { path: "data/pixel.png" }],
  ["read", { path: "gone.txt" }],
  ["grep", { pattern: "TAX", path: "src", context: 1 }],
  ["grep", { pattern: "return", path: "src", summary: true }],
  ["ast_search", { pattern: "$A * TAX", path: "src" }],
  ["ls", { path: "src" }],
  ["find", { pattern: "*.py" }],
  ["edit", { path: "src/price.js", edits: [replace("0.19", "(0.2")] }],
  ["edit", { path: "data/letters.txt", edits: [setLine(B.replace("2:", "3:"), "B")] }],
  ["write", { path: "notes.txt", content: "first note\n" }],
  ["bash", { command: "bin/pytest -v" }],
  ["nu", { command: "40 + 2" }],
  ["context_hygiene_report", {}],
];

export const storeSession = (checkout) =>
  withEveryTool(async () => {
    const cwd = makeSampleProject();
    const sessionManager = SessionManager.create(cwd, makeProject());
    const pi = await checkout.startPi({ cwd, sessionManager, tools: EVERY_TOOL });
    await pi.callAll(CALLS.slice(0, 9));
    for (const call of CALLS.slice(9)) await pi.call(...call);
    const stored = readFileSync(sessionManager.getSessionFile(), "utf8");
    return withoutMachinePaths(stored).replace(/\/[^\s"]*\/node_modules\//g, "<node_modules>/");
  });
