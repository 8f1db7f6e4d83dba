// What git ignores. The repository that a file belongs to is asked, since only it knows all of its rules.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { itemsOf, joinItems } from "../base/git.ts";
import { createPacer } from "../base/pacer.ts";
import { isWithin } from "../text/paths.ts";
import { upFrom } from "./checkpoint.ts";
import { NoCheckpoint, runGit } from "./git.ts";
import type { Store } from "./store.ts";

/** A `.git` is a repository, or a file that names one. */
function isRepository(folder: string): boolean {
  const path = join(folder, ".git");
  return existsSync(path) && (statSync(path).isFile() || existsSync(join(path, "HEAD")));
}

/** For one look at the project, since repositories come and go. */
export class IgnoreRules {
  readonly #store: Store;
  readonly #signal: AbortSignal;
  readonly #repositories = new Map<string, string | undefined>();
  readonly #tracked = new Map<string, Set<string>>();

  constructor(store: Store, signal: AbortSignal) {
    this.#store = store;
    this.#signal = signal;
  }

  async ignoredAmong(paths: string[]): Promise<Set<string>> {
    const { root } = this.#store;
    const pace = createPacer(this.#signal);
    const groups = new Map<string | undefined, string[]>();
    for (const path of paths) {
      await pace();
      const repository = this.#repositoryOf(join(root, dirname(path)));
      const group = groups.get(repository) ?? [];
      groups.set(repository, group);
      group.push(path);
    }
    const ignored = new Set<string>();
    for (const [repository, group] of groups) {
      const isNested = repository !== undefined && !isWithin(repository, root);
      const answer = await this.#ask(repository, isNested ? repository : root, group).catch((error) => {
        // Where a nested repository cannot say, none of its files is taken.
        if (isNested && error instanceof NoCheckpoint && !error.isLasting) return group;
        throw error;
      });
      for (const path of answer) ignored.add(path);
    }
    return ignored;
  }

  #repositoryOf(folder: string): string | undefined {
    if (!this.#repositories.has(folder)) {
      const above = () => (dirname(folder) === folder ? undefined : this.#repositoryOf(dirname(folder)));
      this.#repositories.set(folder, isRepository(folder) ? folder : above());
    }
    return this.#repositories.get(folder);
  }

  async #ask(repository: string | undefined, cwd: string, paths: string[]): Promise<string[]> {
    const { root, folder } = this.#store;
    const prefixLength = cwd.length - root.length;
    // With no repository, `.gitignore` files and the user's global rules still hold.
    const env = repository ? undefined : { GIT_DIR: folder, GIT_WORK_TREE: root };
    const options = { cwd, env, asUser: true, signal: this.#signal };
    // "./" keeps a leading colon from being read as magic. With the index, git would search all of it for each path.
    const input = joinItems(paths.map((path) => `./${path.slice(prefixLength)}`));
    const check = ["check-ignore", "--no-index", "--stdin", "-z"];
    const { output } = await runGit(check, { ...options, input, accepts: (code) => code === 1 });
    const matched = new Set(itemsOf(output).map((item) => item.slice(2)));
    if (matched.size === 0) return [];

    // No rule holds for a file that is tracked, nor for the folders above it.
    if (repository && !this.#tracked.has(cwd)) {
      const tracked = await runGit(["ls-files", "--cached", "--ignored", "--exclude-standard", "-z"], options);
      this.#tracked.set(cwd, new Set(itemsOf(tracked.output).flatMap((path) => [...upFrom(path)])));
    }
    for (const path of this.#tracked.get(cwd) ?? []) matched.delete(path);
    return paths.filter((path) => matched.has(path.slice(prefixLength)));
  }
}
