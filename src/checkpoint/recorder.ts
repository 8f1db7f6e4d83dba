// Takes checkpoints. Git finds what has changed, by an index that is this recorder's alone.
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix } from "node:path";
import { joinItems } from "../base/git.ts";
import { createKeyedQueue } from "../base/keyed-queue.ts";
import { createPacer } from "../base/pacer.ts";
import { cacheFolder } from "../base/system.ts";
import { messageOf } from "../base/tool-error.ts";
import { isWithin, realPathOf } from "../text/paths.ts";
import { type Checkpoint, executable } from "./checkpoint.ts";
import { type GitOptions, NoCheckpoint } from "./git.ts";
import { FRESH_MS, scan } from "./scan.ts";
import { randomName, type Store, writeWhole } from "./store.ts";
import { stampOf, survey, type TreeSurvey } from "./survey.ts";
import { tidy } from "./tidy.ts";

/** A pack is faster and smaller than a file for each, but git's time for one grows with the square of its files. */
const FILES_IN_A_PACK = { least: 200, most: 10_000 };
const TIDY_AFTER_BYTES = 128 * 1024 ** 2;
const BYTES_OF_A_CHECKPOINT = 64 * 1024;

/** What goes with the index. */
interface State {
  id: string;
  checkpoint: Checkpoint;
  /** The stamps of the files that had only just changed. */
  fresh: Map<string, string>;
  verdicts?: TreeSurvey["verdicts"];
}

function commonestMode({ files }: TreeSurvey): number {
  const counts = new Map([[0o644, 0]]);
  for (const { mode } of files.values()) counts.set(mode & 0o666, (counts.get(mode & 0o666) ?? 0) + 1);
  return [...counts].reduce((most, one) => (one[1] > most[1] ? one : most))[0];
}

const indexIn = (desk: string) => join(desk, "index");
const noteIn = (desk: string) => join(desk, "note.json");
const sorted = <T>(map: Map<string, T>) => new Map([...map].sort(([a], [b]) => (a < b ? -1 : 1)));

export class Recorder {
  readonly store: Store;
  readonly #except: Set<string>;
  /** The folder of its index, and of a note that says which checkpoint that is. */
  readonly #desk: string;
  readonly #queue = createKeyedQueue();
  readonly #closing = new AbortController();
  #state: State | undefined;
  #bytesSinceTidy = TIDY_AFTER_BYTES;

  /** `except` are files and folders that no undo may touch, should they lie in the project. */
  constructor(store: Store, { except = [] }: { except?: string[] } = {}) {
    this.store = store;
    this.#except = new Set([cacheFolder(), dirname(store.folder), ...except].map((path) => realPathOf(path)));
    this.#desk = join(store.folder, "indexes", randomName());
  }

  /** Gives the id of the files as they are now. */
  take(): Promise<string> {
    const attempt = (mayAdopt: boolean) =>
      this.#take(mayAdopt).catch((error) => {
        this.#state = undefined;
        throw error instanceof NoCheckpoint ? error : new NoCheckpoint(`it could not be made (${messageOf(error)})`);
      });
    const again = (mayAdopt: boolean) => (error: NoCheckpoint) =>
      error.isLasting || this.#closing.signal.aborted ? Promise.reject(error) : attempt(mayAdopt);
    // A file may change while git reads it, and the store may have been tidied or deleted.
    return this.#queue("", () => attempt(true).catch(again(true)).catch(again(false)));
  }

  close(): void {
    this.#closing.abort();
  }

  #git(args: string[], options?: Partial<GitOptions>): Promise<Buffer> {
    return this.store.git(args, {
      ...options,
      env: { GIT_INDEX_FILE: indexIn(this.#desk) },
      signal: this.#closing.signal,
    });
  }

  /** Starts from a copy of the latest index, whichever process left it, so that only the first session reads every file. */
  #adopt(): State | undefined {
    const timeOf = (folder: string) => statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const desks = readdirSync(dirname(this.#desk)).map((name) => join(dirname(this.#desk), name));
    for (const desk of desks.sort((a, b) => timeOf(b) - timeOf(a))) {
      try {
        const text = readFileSync(noteIn(desk), "utf8");
        // Git replaces an index and never changes one, so a link is a copy.
        linkSync(indexIn(desk), indexIn(this.#desk));
        const { id, fresh } = JSON.parse(text);
        // Its owner removes the note while it works on the index.
        if (readFileSync(noteIn(desk), "utf8") === text)
          return { id, checkpoint: this.store.load(id), fresh: new Map(fresh) };
      } catch {
        // The next may be whole.
      }
      rmSync(indexIn(this.#desk), { force: true });
    }
    return undefined;
  }

  async #take(mayAdopt: boolean): Promise<string> {
    const { store } = this;
    const { signal } = this.#closing;
    if (isWithin(store.root, realPathOf(homedir())))
      throw new NoCheckpoint("this is your home folder, or holds it", true);
    store.create();
    if (!this.#state || !store.has(this.#state.id) || !existsSync(indexIn(this.#desk))) {
      rmSync(this.#desk, { force: true, recursive: true });
      mkdirSync(this.#desk, { recursive: true, mode: 0o700 });
      this.#state = mayAdopt ? this.#adopt() : undefined;
    }
    // Tidying spares the latest.
    utimesSync(this.#desk, new Date(), new Date());
    const [last, startedAt] = [this.#state, Date.now()];

    const git = (args: string[]) => this.#git(args);
    const { changed, gone, stale, others, fresh } = await scan({ root: store.root, git, fresh: last?.fresh, signal });
    const indexed = [...changed, ...gone, ...stale];
    // Git never lists these.
    const repositories = [...(last?.checkpoint.leftOut ?? [])].flatMap(([path, { why }]) =>
      why === "repository" ? path : [],
    );
    const paths = [...new Set([...changed, ...others, ...repositories])];
    const hasNewRules = [...paths, ...gone].some(
      (path) => posix.basename(path) === ".gitignore" && !last?.checkpoint.leftOut.has(path),
    );
    const verdicts = hasNewRules ? undefined : last?.verdicts;
    const found = await survey(store, paths, { verdicts, except: this.#except, signal });
    const uncovered = changed.filter((path) => !found.files.has(path));
    await this.#update(["--force-remove"], [...stale, ...uncovered]);
    await this.#update(["--add", "--replace", "--remove"], [...gone, ...found.files.keys()]);
    const isSameTree = last && indexed.length + found.files.size === 0;
    const tree = isSameTree ? last.checkpoint.tree : (await this.#git(["write-tree"])).toString().trim();

    const usualMode = last?.checkpoint.usualMode ?? commonestMode(found);
    const modes = new Map(last?.checkpoint.modes);
    const noteMode = (key: string, mode: number) =>
      mode === (mode & 0o100 ? executable(usualMode) : usualMode) ? modes.delete(key) : modes.set(key, mode);
    const pace = createPacer(signal);
    for (const path of indexed) modes.delete(path);
    for (const [path, { mode }] of found.folders) noteMode(`${path}/`, mode & 0o7777);
    for (const [path, stats] of found.files) {
      await pace();
      if (stats.isFile()) noteMode(path, stats.mode & 0o7777);
      if (stats.ctimeMs > startedAt - FRESH_MS) fresh.set(path, stampOf(stats));
      else fresh.delete(path);
    }
    const [leftOut, emptyFolders] = [sorted(found.leftOut), found.emptyFolders.sort()];
    const checkpoint = { tree, usualMode, modes: sorted(modes), leftOut, emptyFolders };
    const id = store.save(checkpoint);
    writeWhole(noteIn(this.#desk), JSON.stringify({ id, fresh: [...fresh] }));
    this.#state = { id, checkpoint, fresh, verdicts: found.verdicts };

    if (id !== last?.id) this.#bytesSinceTidy += found.bytes + BYTES_OF_A_CHECKPOINT;
    if (this.#bytesSinceTidy >= TIDY_AFTER_BYTES) {
      this.#bytesSinceTidy = 0;
      // Nothing waits for it, and the next one makes up for a failure.
      tidy(store, signal).catch(() => {});
    }
    return id;
  }

  async #update(flags: string[], paths: string[]): Promise<void> {
    const packing = paths.length >= FILES_IN_A_PACK.least ? ["-c", "core.bigFileThreshold=1"] : [];
    for (let at = 0; at < paths.length; at += FILES_IN_A_PACK.most) {
      rmSync(noteIn(this.#desk), { force: true });
      const input = joinItems(paths.slice(at, at + FILES_IN_A_PACK.most));
      await this.#git([...packing, "update-index", ...flags, "-z", "--stdin"], { input });
    }
  }
}
