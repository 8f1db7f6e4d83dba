// A checkout of the package, reached only by what its package.json publishes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { startPi } from "../support/pi-session.ts";
import { repoRoot } from "../support/project.ts";

export function openCheckout(root) {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const bin = (name) => join(root, manifest.bin[name]);

  function start(name, args, { cwd, env = {}, input = "" } = {}) {
    const child = spawn(process.execPath, [bin(name), ...args], { cwd, env: { ...process.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"]) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        output[stream] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    return { child, output, done: once(child, "close").then(([exitCode]) => ({ ...output, exitCode })) };
  }

  return {
    root,
    manifest,
    bin,
    start,
    run: (name, args, options) => start(name, args, options).done,
    startPi: (options) => startPi({ ...options, extensionPath: join(root, manifest.pi.extensions[0]) }),
  };
}

export async function withEnvironment(variables, run) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  try {
    return await run();
  } finally {
    for (const name of Object.keys(variables)) delete process.env[name];
    Object.assign(process.env, before);
  }
}

export const EVERY_TOOL = [
  ...["read", "edit", "write", "grep", "ast_search", "ls", "find"],
  ...["bash", "nu", "context_hygiene_report"],
];

/** Turns on the tools that are optional. */
export const withEveryTool = (run) =>
  withEnvironment(
    { PI_CONTEXT_HYGIENE_DEBUG: "1", PATH: `${join(repoRoot, "node_modules", ".bin")}${delimiter}${process.env.PATH}` },
    run,
  );
