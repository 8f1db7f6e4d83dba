// One project's checkpoints: a git folder of ours, which shares nothing with the user's repository.
import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { cacheFolder } from "../base/system.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { type GitOptions, NoCheckpoint, runGit } from "./git.ts";

/** A tree's name, then a digest of the rest. */
export const CHECKPOINT_ID = /^[0-9a-f]{52}$/;
export const treeOf = (id: string) => id.slice(0, 40);

/** This file outranks the project's `.gitattributes`, so bytes go in and out as they are. */
const ATTRIBUTES = "* -text -eol -filter -ident -working-tree-encoding !diff !merge\n";
const SETTINGS = [
  // A change then rewrites a few entries, not the whole index.
  "core.splitIndex=true",
  "splitIndex.sharedIndexExpire=1.day.ago",
  "core.compression=1",
  `core.protectNTFS=${process.platform === "win32"}`,
  "core.longpaths=true",
];

const digestOf = (text: string, length: number) => createHash("sha256").update(text).digest("hex").slice(0, length);
export const randomName = () => randomBytes(6).toString("hex");

/** Another Pi may read the file at any moment. */
export function writeWhole(path: string, text: string): void {
  const draft = `${path}.${randomName()}`;
  writeFileSync(draft, text, { mode: 0o600 });
  renameSync(draft, path);
}

/** There, a file whose name changed case would pass for a new one, and an undo would delete it. */
function ignoresCase(folder: string): boolean {
  const name = basename(folder);
  const other = join(dirname(folder), name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase());
  if (other === folder) return process.platform !== "linux";
  return existsSync(other) && statSync(other).ino === statSync(folder).ino;
}

export class Store {
  /** The project's real path. */
  readonly root: string;
  readonly folder: string;
  readonly #settings: string[];

  constructor(cwd: string, home = join(cacheFolder(), "checkpoints")) {
    this.root = realpathSync.native(cwd);
    this.folder = join(home, digestOf(this.root, 20));
    this.#settings = [...SETTINGS, `core.ignorecase=${ignoresCase(this.root)}`].flatMap((one) => ["-c", one]);
  }

  create(): void {
    if (existsSync(join(this.folder, "HEAD"))) return;
    for (const part of ["objects", "refs", "info", "indexes", "records"])
      mkdirSync(join(this.folder, part), { recursive: true, mode: 0o700 });
    writeWhole(join(this.folder, "info", "attributes"), ATTRIBUTES);
    writeWhole(join(this.folder, "HEAD"), "ref: refs/heads/none\n");
  }

  run(args: string[], options: Partial<GitOptions> = {}): ReturnType<typeof runGit> {
    const env = { GIT_DIR: this.folder, GIT_WORK_TREE: this.root, ...options.env };
    return runGit([...this.#settings, ...args], { cwd: this.root, ...options, env });
  }

  async git(args: string[], options?: Partial<GitOptions>): Promise<Buffer> {
    return (await this.run(args, options)).output;
  }

  recordOf(id: string): string {
    return join(this.folder, "records", id);
  }

  has(id: string): boolean {
    return CHECKPOINT_ID.test(id) && existsSync(this.recordOf(id));
  }

  /** Gives its id, which is the same for the same files. */
  save(checkpoint: Checkpoint): string {
    const text = JSON.stringify({ ...checkpoint, modes: [...checkpoint.modes], leftOut: [...checkpoint.leftOut] });
    const id = checkpoint.tree + digestOf(text, 12);
    writeWhole(this.recordOf(id), text);
    return id;
  }

  load(id: string): Checkpoint {
    try {
      const { modes, leftOut, ...rest } = JSON.parse(this.has(id) ? readFileSync(this.recordOf(id), "utf8") : "");
      return { ...rest, modes: new Map(modes), leftOut: new Map(leftOut) };
    } catch {
      throw new NoCheckpoint("that checkpoint is no longer kept");
    }
  }

  async writeBlob(input: Buffer): Promise<string> {
    return (await this.git(["hash-object", "-w", "--no-filters", "--stdin"], { input })).toString().trim();
  }

  async readBlobs(blobs: string[]): Promise<Buffer[]> {
    const output = await this.git(["cat-file", "--batch"], { input: blobs.map((blob) => `${blob}\n`).join("") });
    let at = 0;
    return blobs.map(() => {
      const start = output.indexOf("\n", at) + 1;
      const size = output.toString("latin1", at, start).split(" ")[2];
      if (size === undefined) throw new NoCheckpoint("that checkpoint is no longer kept");
      at = start + Number(size) + 1;
      return output.subarray(start, at - 1);
    });
  }
}
