import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { RpcSessionState } from "@earendil-works/pi-coding-agent";

/** The very file that the package names, so that Pi loads it once if it is installed too. */
export const OWN_EXTENSION = realpathSync(
  fileURLToPath(new URL("../../../../extensions/pi-hashline/index.ts", import.meta.url)),
);
export const HOOKS_EXTENSION = fileURLToPath(new URL("hooks.ts", import.meta.url));

/** Pi's flags that choose the session, with the number of values that each takes. */
const SESSION_FLAGS = new Map(
  Object.entries({ "--continue": 0, "-c": 0, "--session": 1, "--session-id": 1, "--fork": 1, "--name": 1, "-n": 1 }),
);

/** Pi's flags whose value may be a path. */
const PATH_FLAGS = ["--extension", "-e", "--skill", "--prompt-template", "--theme", "--session-dir", "--agent-dir"];

/** Which conversation a Pi has open, and what it takes to bring another Pi to the same point. */
export interface SessionPlace {
  id: string;
  cwd: string;
  file?: string;
  name?: string;
  model?: { provider: string; id: string };
  thinkingLevel?: RpcSessionState["thinkingLevel"];
}

/** The first of Pi's flags that would make every Pi of a server open the same session, or store none. */
export function sessionFlagIn(args: string[]): string | undefined {
  return args.find((arg) => arg === "--no-session" || SESSION_FLAGS.get(arg) === 1);
}

/** Makes the arguments mean the same in every folder. */
export function withFullPaths(args: string[], cwd: string): string[] {
  return args.map((arg, index) =>
    PATH_FLAGS.includes(args[index - 1] ?? "") && existsSync(resolve(cwd, arg)) ? resolve(cwd, arg) : arg,
  );
}

/** The arguments that open `place`, whatever session `args` chose. */
export function resumeArguments(args: string[], { id, file, name }: SessionPlace): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const values = SESSION_FLAGS.get(arg);
    if (values === undefined) kept.push(arg);
    else index += values;
  }
  if (file && existsSync(file)) return [...kept, "--session", file];
  // Pi writes the file at the first prompt. Until then it can keep the id or the path, and a user's own path wins.
  const session = file && !file.endsWith(`_${id}.jsonl`) ? ["--session", file] : ["--session-id", id];
  return [...kept, ...session, ...(name ? ["--name", name] : [])];
}
