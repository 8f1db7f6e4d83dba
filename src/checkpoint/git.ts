import { execFile } from "node:child_process";
import { programsOnPath } from "../base/system.ts";

const TIMEOUT_MS = 120_000;
/** These say where the user's settings are. All of git's other variables could point it at another repository. */
const SETTINGS_VARIABLE = /^GIT_CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)$/;

/** Its message completes "There is no checkpoint, since …". */
export class NoCheckpoint extends Error {
  /** Another try would end the same way. */
  readonly isLasting: boolean;

  constructor(reason: string, isLasting = false) {
    super(reason);
    this.isLasting = isLasting;
  }
}

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Git may read the user's settings. Only for questions that run no program and change nothing. */
  asUser?: boolean;
  /** Which exit codes are answers. */
  accepts?(code: number): boolean;
}

function environmentOf({ env, asUser }: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^GIT_/i.test(name) || (asUser && SETTINGS_VARIABLE.test(name)),
  );
  const noSettings = { HOME: "", XDG_CONFIG_HOME: "", GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return { ...Object.fromEntries(inherited), ...(!asUser && noSettings), GIT_FLUSH: "0", ...env };
}

export function runGit(args: string[], options: GitOptions): Promise<{ output: Buffer; code: number }> {
  const [git] = programsOnPath(process.platform === "win32" ? "git.exe" : "git");
  if (!git) return Promise.reject(new NoCheckpoint("git is not installed", true));
  const { cwd, input, signal, accepts } = options;
  const limits = { signal, timeout: TIMEOUT_MS, maxBuffer: Infinity };
  return new Promise((resolve, reject) => {
    // Reading a repository's index must not start a program that its settings name.
    const safe = ["-c", "core.fsmonitor=false", "-c", "protocol.allow=never", ...args];
    const how = { ...limits, cwd, env: environmentOf(options), encoding: "buffer", windowsHide: true } as const;
    execFile(git, safe, how, (error, output, complaint) => {
      const code = error ? error.code : 0;
      if (typeof code === "number" && (code === 0 || accepts?.(code))) return resolve({ output, code });
      if (error?.killed) return reject(new NoCheckpoint(`git took over ${TIMEOUT_MS / 1000} seconds`, true));
      const cause = /^(?:fatal|error): (.*)/m.exec(complaint.toString())?.[1] ?? code;
      reject(new NoCheckpoint(`git failed (${cause})`));
    })
      .stdin?.on("error", () => {})
      .end(input);
  });
}

/** Git's `-z` lists. */
export const itemsOf = (output: Buffer) => output.toString().split("\0").slice(0, -1);
export const joinItems = (items: string[]) => items.map((item) => `${item}\0`).join("");
