// Pi as users start it: a new process of its bundled command line.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { extensionPath, piCliPath, repoRoot } from "../test/support/project.ts";

/** Starts Pi in RPC mode, sends `command`, and gives every record, with its time, up to the one that `isLast`. */
export async function runPi({ stock, cwd, command, isLast, scripted = false, env = {} }) {
  const model = scripted
    ? ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"]
    : [];
  const start = performance.now();
  const child = spawn(
    process.execPath,
    [piCliPath, "--mode", "rpc", "--no-session", ...model, ...(stock ? [] : ["-e", extensionPath])],
    {
      cwd,
      env: { ...process.env, ...env },
      stdio: ["pipe", "pipe", "pipe"],
    },
  );
  const errors = text(child.stderr);
  const exited = once(child, "exit");
  child.stdin.write(`${JSON.stringify(command)}\n`);
  const records = [];
  let pending = "";
  for await (const chunk of child.stdout.setEncoding("utf8")) {
    const lines = (pending + chunk).split("\n");
    pending = lines.pop();
    records.push(...lines.map((line) => ({ ...JSON.parse(line), at: performance.now() - start })));
    if (records.some(isLast)) child.stdin.end();
  }
  await exited;
  if (!records.some(isLast)) throw new Error(`Pi ended before it answered: ${await errors}`);
  return records;
}
