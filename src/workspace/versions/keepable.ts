// Which files we may keep a copy or a map of on disk.
import { dirname, join } from "node:path";
import { askGit, itemsOf, joinItems } from "../../base/git.ts";
import { exists, realPathOf } from "../../text/paths.ts";
import { hasSecretName, holdsPrivateKey } from "../../text/secrets.ts";

const GIT_TIMEOUT_MS = 5000;

function repositoryOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return exists(join(folder, ".git")) ? folder : repositoryOf(folder);
}

/** Where git cannot say, all count as ignored. */
async function ignoredAmong(cwd: string, paths: string[]): Promise<Set<string>> {
  const call = { cwd, input: joinItems(paths), timeoutMs: GIT_TIMEOUT_MS };
  const { code, output } = await askGit(["check-ignore", "--stdin", "-z"], call);
  return new Set(code === 0 || code === 1 ? itemsOf(output) : paths);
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
        return ignoredAmong(repository, [...paths]);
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
