// Real processes with a fault put in. See fault.ts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { onTestFinished } from "vitest";
import { hashlinePath } from "../../hosts/hosts.ts";
import { extensionPath, piCliPath, repoRoot } from "../../support/project.ts";

function start(cwd, args, fault, input = "") {
  const preload = ["--import", new URL("fault.ts", import.meta.url).href];
  const env = { ...process.env, FAULT: JSON.stringify(fault) };
  const child = spawn(process.execPath, [...preload, ...args], { cwd, env });
  onTestFinished(() => child.kill("SIGKILL"));
  child.stdin.end(input);
  let output = "";
  const { promise: reached, resolve } = Promise.withResolvers();
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output += text;
      if (output.includes("fault: ")) resolve();
    });
  }
  const done = once(child, "close").then(([, signal]) => ({ isKilled: signal === "SIGKILL", output }));
  return { child, reached, done };
}

export const startCommand = (cwd, args, fault, input) => start(cwd, [hashlinePath, ...args], fault, input);

/** Pi plays one reply for each call, and stores its session in `session`. */
export function startPiProcess(cwd, session, calls, fault) {
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const script = JSON.stringify(calls.map((call) => ({ calls: [call] })));
  return start(cwd, [piCliPath, "-e", extensionPath, ...model, "--session", session, "-p", script], fault);
}

/** Every file below a folder, with its text. */
export function filesBelow(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}
