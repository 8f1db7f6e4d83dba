import { execFile } from "node:child_process";
import { programsOnPath } from "./system.ts";

/** These say where the user's settings are. Git's other variables, as a hook has them, could point it at another repository. */
const USERS_OWN = /^GIT_(?:CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|CEILING_DIRECTORIES)$/;
/** A repository's settings must not make us run a program, nor a partial clone fetch what it lacks. */
const SAFE_FLAGS = ["-c", "core.fsmonitor=false"];
const SAFE_ENV = { GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" };

export interface GitCall {
  cwd: string;
  timeoutMs: number;
  env?: NodeJS.ProcessEnv | undefined;
  input?: string | Buffer | undefined;
  signal?: AbortSignal | undefined;
  maxBytes?: number;
}

export interface GitResult {
  /** The exit code, or why there is none. */
  code: number | "missing" | "timeout" | "failed";
  output: Buffer;
  /** Git's own words for what went wrong, if it had any. */
  complaint: string;
}

export function askGit(args: string[], { cwd, timeoutMs, env, input, signal, maxBytes = Infinity }: GitCall) {
  const [git] = programsOnPath(process.platform === "win32" ? "git.exe" : "git");
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name) || USERS_OWN.test(name));
  const limits = { signal, timeout: timeoutMs, maxBuffer: maxBytes };
  const options = { ...limits, cwd, env: { ...Object.fromEntries(inherited), ...SAFE_ENV, ...env }, windowsHide: true };
  return new Promise<GitResult>((resolve) => {
    if (!git) return resolve({ code: "missing", output: Buffer.alloc(0), complaint: "" });
    execFile(git, [...SAFE_FLAGS, ...args], { ...options, encoding: "buffer" }, (error, output, said) => {
      const code = !error ? 0 : typeof error.code === "number" ? error.code : error.killed ? "timeout" : "failed";
      const complaint =
        code === "failed" ? error?.message : (/^(?:fatal|error): (.*)/m.exec(`${said}`)?.[1] ?? `${said}`);
      resolve({ code, output, complaint: complaint?.trim() ?? "" });
    })
      .stdin?.on("error", () => {})
      .end(input);
  });
}

/** Git's `-z` lists. */
export const itemsOf = (output: Buffer) => output.toString().split("\0").slice(0, -1);
export const joinItems = (items: string[]) => items.map((item) => `${item}\0`).join("");
