import { askGit } from "../base/git.ts";

const TIMEOUT_MS = 120_000;
const NO_SETTINGS = {
  HOME: "",
  XDG_CONFIG_HOME: "",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
};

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

export async function runGit(args: string[], { asUser, accepts, ...call }: GitOptions) {
  const env = { ...(!asUser && NO_SETTINGS), GIT_FLUSH: "0", ...call.env };
  const { code, output, complaint } = await askGit(args, { ...call, env, timeoutMs: TIMEOUT_MS });
  if (typeof code === "number" && (code === 0 || accepts?.(code))) return { output, code };
  if (code === "missing") throw new NoCheckpoint("git is not installed", true);
  if (code === "timeout") throw new NoCheckpoint(`git took over ${TIMEOUT_MS / 1000} seconds`, true);
  throw new NoCheckpoint(`git failed (${complaint.split("\n")[0] || code})`);
}
