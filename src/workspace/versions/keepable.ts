// Which files we may keep a copy or a map of on disk.
import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { programsOnPath } from "../../base/system.ts";
import { exists, realPathOf } from "../../text/paths.ts";
import { hasSecretName, holdsPrivateKey } from "../../text/secrets.ts";

const GIT_TIMEOUT_MS = 5000;

function repositoryOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return exists(join(folder, ".git")) ? folder : repositoryOf(folder);
}

/** Where git cannot say, all count as ignored. */
function askGit(repository: string, paths: string[]): Promise<Set<string>> {
  const [git] = programsOnPath(process.platform === "win32" ? "git.exe" : "git");
  if (!git) return Promise.resolve(new Set(paths));
  // A repository's settings must not make us run a program, nor a git hook's variables point us at another.
  const args = ["-c", "core.fsmonitor=false", "check-ignore", "--stdin", "-z"];
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const options = { cwd: repository, env, timeout: GIT_TIMEOUT_MS, maxBuffer: Infinity, windowsHide: true };
  return new Promise((resolve) => {
    execFile(git, args, options, (error, listed) =>
      resolve(new Set(error && error.code !== 1 ? paths : listed.split("\0"))),
    )
      .stdin?.on("error", () => {})
      .end(paths.join("\0"));
  });
}

/** By repository, the questions for git's next run. Answers are not kept, since a rule may be added at any time. */
const waiting = new Map<string, { paths: Set<string>; ignored: Promise<Set<string>> }>();
let lastRun: Promise<unknown> = Promise.resolve();

async function isIgnored(real: string): Promise<boolean> {
  const repository = repositoryOf(real);
  if (!repository) return false;
  let batch = waiting.get(repository);
  if (!batch) {
    const paths = new Set<string>();
    const ignored = lastRun
      .then(() => {
        waiting.delete(repository);
        return askGit(repository, [...paths]);
      })
      .catch(() => paths);
    lastRun = ignored;
    batch = { paths, ignored };
    waiting.set(repository, batch);
  }
  batch.paths.add(real);
  return (await batch.ignored).has(real);
}

/** False for a file that usually holds secrets, one that holds a private key, and one that git ignores. */
export async function mayKeep(real: string, content: Buffer | string = ""): Promise<boolean> {
  return !hasSecretName(real) && !holdsPrivateKey(content) && !(await isIgnored(real));
}

/** `name` is what the parser took the file for: its path as given, and for a notebook its language's ending too. */
export async function mayKeepMap(name: string, text: string): Promise<boolean> {
  const path = name.replace(/(?<=\.ipynb)\.\w+$/i, "");
  try {
    return !hasSecretName(path) && (await mayKeep(realPathOf(path), text));
  } catch {
    return false;
  }
}
