import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import * as piAgent from "@earendil-works/pi-coding-agent";

/**
 * Starts the shell that Pi would, in the way that Pi would. Pi's own launcher keeps the process to itself, so it could
 * not say that the shell has ended while a child prints, nor let a job clean up.
 */
export function spawnShell(command: string, cwd: string, env = process.env, shellPath?: string): ChildProcess {
  const { shell, args, commandTransport: transport = "argv" } = piAgent.getShellConfig(shellPath);
  if (!existsSync(cwd)) throw new Error(`The working directory ${cwd} does not exist, so no command can run.`);
  const child = spawn(shell, args.concat(transport === "argv" ? command : []), {
    cwd,
    env: transport === "env" ? { ...env, [piAgent.SHELL_COMMAND_ENV_VAR]: command } : env,
    stdio: [transport === "stdin" ? "pipe" : "ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  // A shell that ends before it has read all says why in its output.
  child.stdin?.on("error", () => {}).end(command);
  return child;
}
