import { existsSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { expect, it } from "vitest";
import { costOf, PromptCache, pricesWith } from "../../bench/replay/cache.ts";
import { replay } from "../../bench/replay/run.ts";
import { shapeOf } from "../../bench/replay/shape.ts";
import { FILLER } from "../support/long-session.ts";
import { needsPosix } from "../support/programs.ts";
import { makeProject } from "../support/project.ts";

/** A stored session of `[tool, arguments, result]` calls, one to a reply. */
function store(cwd, calls) {
  const manager = SessionManager.create(cwd, makeProject());
  manager.appendMessage({ role: "user", content: "Work.", timestamp: 0 });
  for (const [toolName, given, text] of calls) {
    const call = fauxToolCall(toolName, given);
    manager.appendMessage(fauxAssistantMessage(call, { stopReason: "toolUse" }));
    manager.appendMessage({ role: "toolResult", toolCallId: call.id, toolName, content: [{ type: "text", text }] });
  }
  manager.appendMessage(fauxAssistantMessage("Done."));
  return manager.getSessionFile();
}

it("replays a session on both sides, pays for a read of what left, and touches nothing that it names", async (context) => {
  needsPosix(context, "a shell script as Pi's shell");
  const cwd = makeProject();
  const outside = ["~/a.txt", "../b.txt", join(cwd, "..", "c.txt")];
  const shape = shapeOf(
    store(cwd, [
      ["read", { path: "a.js" }, "one\ntwo\nthree\n"],
      ...outside.map((path) => ["write", { path, content: "x\n" }, "Written."]),
      ...Array(70).fill(["bash", { command: `touch ${cwd}/ran` }, FILLER]),
      ["edit", { path: "a.js", edits: [{ oldText: "two", newText: "2" }] }, "Replaced."],
    ]),
  );
  const [stock, ours] = [await replay(shape, "stock"), await replay(shape, "hashed")];
  expect([stock, ours].map(({ usages, reads }) => [usages.length, reads])).toEqual([
    [76, 0],
    [77, 1],
  ]);
  const billOf = ({ usages }) => usages.reduce((sum, usage) => sum + costOf(usage, pricesWith(0.1)), 0);
  expect(billOf(ours)).toBeLessThan(0.9 * billOf(stock));
  const named = [join(cwd, "ran"), join(process.env.HOME, "a.txt"), "/a.txt", join(cwd, "../b.txt"), outside[2]];
  expect(named.filter(existsSync)).toEqual([]);
});

it("the cache keeps a request that only grew, the system prompt after a rewrite, and nothing after five minutes", () => {
  const [system, one, two] = ["system", "user", "user"].map((role, n) => ({ role, content: `text ${n}` }));
  const cache = new PromptCache();
  const cached = (messages, at) => cache.usageOf(messages, fauxAssistantMessage("Yes."), at).cacheRead;
  const [first, grown] = [cached([system, one], 0), cached([system, one, two], 1)];
  const rewritten = cached([system, one, one], 2);
  expect([first, cached([system, one, one], 301_000)]).toEqual([0, 0]);
  expect(rewritten).toBeGreaterThan(0);
  expect(grown).toBeGreaterThan(rewritten);
});
