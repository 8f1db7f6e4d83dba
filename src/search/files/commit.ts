// The files of a git commit. No filter, textconv or hook of the project runs, and nothing is fetched.
import { readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { askGit, itemsOf } from "../../base/git.ts";
import { quote } from "../../base/quote.ts";
import { ToolError, throwIfAborted } from "../../base/tool-error.ts";
import { escapeLine } from "../../text/escape.ts";
import { exists, realPathOf } from "../../text/paths.ts";
import { SEARCH_SECONDS, workTreeOf } from "../processes/ripgrep.ts";

export interface TreeEntry {
  /** Absolute, as if the commit were checked out. */
  path: string;
  kind: "file" | "dir" | "link" | "submodule";
  id: string;
  /** Known only to `entryAt`. */
  size: number;
}

/** Paths are absolute, and lie in `top`. */
export interface Commit {
  id: string;
  top: string;
  entryAt(path: string): Promise<TreeEntry | undefined>;
  entriesIn(folder: string): Promise<TreeEntry[]>;
  filesUnder(folder: string): Promise<TreeEntry[]>;
  contentOf(entry: TreeEntry): Promise<Buffer>;
  /** The text files below a folder that match a Perl regex. */
  filesMatching(folder: string, pattern: string): Promise<string[]>;
  /** The latest commit, up to this one, that changed the path. */
  lastChangeTo(path: string): Promise<string | undefined>;
}

export interface CommitQuery {
  revision: string;
  /** A real path, which need not exist. */
  path: string;
  shown: string;
  /** Whether the caller may see a place on disk. */
  allows(path: string): boolean;
  signal: AbortSignal | undefined;
}

const KINDS: Record<string, TreeEntry["kind"]> = { "040000": "dir", "120000": "link", "160000": "submodule" };
const OBJECT_ID = /^[0-9a-f]{40,64}$/;
const MAX_REVISION_CHARS = 500;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Exit code 1 with no complaint says only that nothing was found. */
async function runGit(cwd: string, args: string[], signal: AbortSignal | undefined): Promise<Buffer> {
  const limits = { timeoutMs: SEARCH_SECONDS * 1000, maxBytes: MAX_OUTPUT_BYTES };
  const { code, output, complaint } = await askGit(args, {
    ...limits,
    cwd,
    signal,
    env: { GIT_LITERAL_PATHSPECS: "1" },
  });
  if (code === 0 || (code === 1 && !complaint)) return output;
  throwIfAborted(signal);
  if (code === "missing") throw new ToolError("binary-missing", "git is not installed.", { hint: "Leave out rev." });
  if (code === "timeout") throw new ToolError("timeout", `git did not finish in ${SEARCH_SECONDS} s.`);
  throw new ToolError("io-error", `git failed: ${escapeLine(complaint.slice(0, 200))}`);
}

type Ask = (...args: string[]) => Promise<string>;

/** A `.git` file can name any repository. One that lies out of bounds must itself name this work tree. */
async function ownsHistory(top: string, ask: Ask, allows: CommitQuery["allows"]): Promise<boolean> {
  if (allows(resolve(top, await ask("rev-parse", "--git-common-dir"))) || !allows(top)) return true;
  const own = await ask("rev-parse", "--absolute-git-dir");
  if (allows(own)) return false;
  const named = exists(join(own, "gitdir"))
    ? dirname(readFileSync(join(own, "gitdir"), "utf8").trimEnd())
    : await ask("config", "--local", "core.worktree");
  return named !== "" && realPathOf(resolve(own, named)) === top;
}

async function resolveCommit(revision: string, ask: Ask): Promise<string> {
  // In two steps, since a suffix would become part of a path or of a message to search for.
  const verify = (name: string) => ask("rev-parse", "--verify", "--quiet", "--end-of-options", name).catch(unlessFatal);
  const isSound = revision.length <= MAX_REVISION_CHARS && !/^-|\0/.test(revision);
  const object = isSound ? await verify(revision) : "";
  const id = OBJECT_ID.test(object) ? await verify(`${object}^{commit}`) : "";
  if (id) return id;
  throw new ToolError("invalid-argument", `rev ${escapeLine(quote(revision))} names no commit of this repository.`, {
    hint: "Give one commit, branch or tag, such as HEAD, HEAD~2 or main. A shallow clone lacks the older ones.",
  });
}

/** git calls it fatal to ask for an upstream or a reflog entry that is not there. */
function unlessFatal(error: unknown): string {
  if (error instanceof ToolError && error.code === "io-error") return "";
  throw error;
}

export async function openCommit({ revision, path, shown, allows, signal }: CommitQuery): Promise<Commit> {
  const top = workTreeOf(path);
  if (!top) throw new ToolError("invalid-argument", `${shown} is in no git repository.`, { hint: "Leave out rev." });
  const git = (...args: string[]) => runGit(top, args, signal);
  const ask: Ask = async (...args) => `${await git(...args)}`.trimEnd();
  // This also fails, with git's own reason, in a repository that git will not open.
  if (!(await ownsHistory(top, ask, allows)))
    throw new ToolError("outside-roots", `The history of ${shown} is outside the allowed folders.`);
  const id = await resolveCommit(revision, ask);
  const nameOf = (absolute: string) => relative(top, absolute).split(sep).join("/") || ".";

  const list = async (name: string, ...flags: string[]): Promise<TreeEntry[]> => {
    return itemsOf(await git("ls-tree", "-z", "--full-tree", ...flags, id, "--", name)).map((record) => {
      const [, mode = "", id = "", size, name = ""] = /^(\d+) \w+ (\w+) *(\d*)[^\t]*\t(.*)$/s.exec(record) ?? [];
      return { path: join(top, name), kind: KINDS[mode] ?? "file", id, size: Number(size) };
    });
  };

  return {
    id,
    top,
    entryAt: async (path) =>
      path === top ? { path, kind: "dir", id, size: 0 } : (await list(nameOf(path), "--long"))[0],
    entriesIn: (folder) => list(`${nameOf(folder)}/`),
    filesUnder: async (folder) => (await list(`${nameOf(folder)}/`, "-r")).filter(({ kind }) => kind === "file"),
    contentOf: (entry) => git("cat-file", "blob", entry.id),
    async filesMatching(folder, pattern) {
      const flags = ["-lzIP", "--no-color", "--no-textconv", "--no-recurse-submodules"];
      const names = await git("grep", ...flags, "-e", pattern, id, "--", nameOf(folder));
      return itemsOf(names).map((name) => join(top, name.slice(id.length + 1)));
    },
    lastChangeTo: async (path) => (await ask("rev-list", "-1", id, "--", nameOf(path))) || undefined,
  };
}
