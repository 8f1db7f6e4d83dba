import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { RpcSessionState } from "@earendil-works/pi-coding-agent";
import { ancestorsOf, manifestOf } from "../../base/find-pi.ts";

export const OWN_EXTENSION = realpathSync(fileURLToPath(new URL("../../index.ts", import.meta.url)));

/** Pi's flags that choose the session, with the number of values that each takes. */
const SESSION_FLAGS = new Map(
  Object.entries({ "--continue": 0, "-c": 0, "--session": 1, "--session-id": 1, "--fork": 1, "--name": 1, "-n": 1 }),
);

/** The arguments that bring a new Pi to where the last one was. `first` is the state that `args` alone gave. */
export function resumeArguments(args: string[], first: RpcSessionState, last: RpcSessionState): string[] {
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    const values = SESSION_FLAGS.get(arg);
    if (values === undefined) kept.push(arg);
    else index += values;
  }
  if (last.sessionFile) kept.push("--session", last.sessionFile);
  if (last.sessionName) kept.push("--name", last.sessionName);
  // The user's own --model would undo a later choice. Of two such flags, Pi takes the last.
  if (last.model && (last.model.id !== first.model?.id || last.model.provider !== first.model.provider)) {
    kept.push("--provider", last.model.provider, "--model", last.model.id);
  }
  if (last.thinkingLevel !== first.thinkingLevel) kept.push("--thinking", last.thinkingLevel);
  return kept;
}

function packageNameOf(file: string): unknown {
  return [...ancestorsOf(dirname(file))].map((folder) => manifestOf(folder).name).find(Boolean);
}

/**
 * The other copy of this package that Pi refused to load beside ours, if that is why it exited. Only Pi can tell what
 * it loads, after trust, filters and flags, and it tells only in this message.
 */
export function conflictingCopy(stderr: string[]): string | undefined {
  return stderr
    .flatMap((line) => /extension "(.+)": \w+ "[^"]+" conflicts with (.+)$/.exec(line)?.slice(1) ?? [])
    .find((file) => file !== OWN_EXTENSION && packageNameOf(file) === packageNameOf(OWN_EXTENSION));
}
