// pi-server and pi-client, as a Pi runs them.
import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { findRunningServer } from "../../../remote/running-server.ts";

/** A standalone Pi is not a Node. */
const NODE = process.versions.bun ? "node" : process.execPath;

const binOf = (name: string) => fileURLToPath(new URL(`../../../../bin/${name}.js`, import.meta.url));

/** Resolves to what it printed, and rejects with what it complained of. */
export function piServer(cwd: string, args: string[]): Promise<string> {
  return new Promise((resolve, reject) =>
    execFile(NODE, [binOf("pi-server"), ...args], { cwd, windowsHide: true }, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout),
    ),
  );
}

/** Starts one for `cwd` unless one is running. Resolves to whether it did. */
export async function ensureServer(cwd: string, options: string[]): Promise<boolean> {
  if (await findRunningServer()) return false;
  await piServer(cwd, ["start", ...options]);
  return true;
}

/** Once Pi has given the terminal back. */
export function attachOnExit(session: string): void {
  process.once("exit", () => {
    process.exitCode = spawnSync(NODE, [binOf("pi-client"), `--session=${session}`], { stdio: "inherit" }).status ?? 1;
  });
}
