import { randomBytes } from "node:crypto";
import { createKeyedQueue, type KeyedQueue } from "../base/keyed-queue.ts";
import { lazy } from "../base/lazy.ts";
import { ChangeSet } from "../change/change-set.ts";
import { ABSENT } from "../change/version.ts";
import type { LedgerEvent, Turn } from "../ledger/events.ts";
import { Ledger } from "../ledger/ledger.ts";
import { type Policy, policyOf } from "../ledger/policy.ts";
import type { Seen } from "../ledger/seen.ts";
import { removeOldMaps } from "../outline/disk-cache.ts";
import type { Outliner } from "../outline/outliner.ts";
import type { Settings } from "../settings/load.ts";
import { type FilePath, ledgerKeyOf } from "../text/paths.ts";
import { createFiles, type Files } from "./files.ts";
import { MovedFiles } from "./moved-files.ts";
import { RefusedCalls } from "./objections.ts";
import { outsideChange } from "./outside-change.ts";
import { mayKeepMap } from "./versions/keepable.ts";
import { VersionStore } from "./versions/store.ts";

export interface WorkspaceOptions {
  cwd: string;
  settings: Settings;
  /** If given, every path must lie in one of these folders once symlinks are resolved. */
  roots?: string[];
  /** The process serves one call, and cannot know what was shown before. */
  stateless?: boolean;
  /** The host cannot tell which results the model had seen when it wrote a call. */
  blind?: boolean;
  /** What the host calls the read tool. */
  readTool?: string;
  /** The host's queue for changes to a file, by real path. */
  queue?: KeyedQueue;
  versions?: VersionStore;
  /** Names the session, if it outlasts the process. */
  session?: string;
  /** The events of the session so far. */
  history?: Iterable<LedgerEvent>;
  onEvent?(event: LedgerEvent): void;
}

const loadOutliner = lazy(() => import("../outline/outliner.ts"));

/** All the state of one Pi session, MCP connection or command. */
export class Workspace {
  readonly options: WorkspaceOptions;
  readonly policy: Policy;
  readonly ledger = new Ledger();
  readonly versions: VersionStore;
  readonly files: Files;
  readonly refused: RefusedCalls;
  readonly queue: KeyedQueue;
  /** The ledger's time once the history was replayed. */
  readonly resumedAt: number;
  /** See `ToolContext`. A host that can turn calls away itself counts those too. */
  turnedAway = 0;
  readonly #moved = new MovedFiles(this.ledger);
  #outliner: Outliner | undefined;
  #lastChange: Promise<unknown> = Promise.resolve();
  readonly #running = new Set<Promise<unknown>>();

  constructor(options: WorkspaceOptions) {
    const { cwd, roots, settings, history = [] } = options;
    this.options = options;
    this.policy = policyOf(settings, options);
    this.versions = options.versions ?? new VersionStore();
    this.queue = options.queue ?? createKeyedQueue();
    for (const event of history) this.#append(event);
    this.resumedAt = this.ledger.now;
    removeOldMaps(settings.mapCache.dir);
    this.files = createFiles({
      cwd,
      roots,
      encodings: settings.encodings,
      versions: this.versions,
      latestOf: (key) => this.ledger.latest(key)?.id,
      movedTo: (real) => this.#moved.placeOf(real),
      onNew: (path, version) => {
        const origin = this.policy.lenient && this.#moved.originOf(path, version);
        if (origin) this.followMove(origin, path.real);
      },
      onChanged: (path, before, after) => {
        const key = ledgerKeyOf(path);
        this.versions.put(key, after);
        this.record(outsideChange(path, this.ledger.latest(key) ?? ABSENT, before, after));
      },
    });
    this.refused = new RefusedCalls(this.files);
  }

  /** What the writer of a call can know of a file. */
  seen(path: FilePath, turn: Turn): Seen {
    return this.ledger.asOf(turn, ledgerKeyOf(path), (id) => this.files.recall(path, id)?.file);
  }

  /** For the runner alone. */
  record(event: LedgerEvent): void {
    this.#append(event);
    this.options.onEvent?.(event);
  }

  #append(event: LedgerEvent): void {
    this.ledger.append(event);
    this.#moved.note(event);
    if (event.type === "untracked" && event.heir) this.versions.inherit(event.heir, event.key);
  }

  /** Lets the records of a file, or of a folder's files, go with them. */
  followMove(from: string, to: string): void {
    for (const event of this.#moved.eventsOf(from, to)) this.record(event);
  }

  /** As `followMove`, for files that a command or a restore moved, and may have changed. Of twins, none is followed. */
  followOutsideMoves(moves: { from: string; to: string }[]): void {
    if (!this.policy.lenient) return;
    for (const [id, [move, twin]] of Map.groupBy(moves, ({ from }) => this.ledger.latest(from)?.id))
      if (id && move && !twin) this.followMove(move.from, move.to);
  }

  /** Records a call that a kill left with no effect, lest an undo that is meant for it take back an earlier one. */
  recordNoChange(wasAimedAt: (key: string) => boolean): void {
    const transaction = randomBytes(4).toString("hex");
    for (const [key, last] of new Map(this.ledger.ownChanges.map((event) => [event.key, event]))) {
      const now = wasAimedAt(key) && (last.entry ? ABSENT : this.ledger.latest(key));
      const isIdle = last.entry ? !last.entry.from && !last.entry.to : last.changes.before[0] === last.changes.after[0];
      if (!now || (isIdle && !last.undoes)) continue;
      const [changes, entry] = [ChangeSet.keeping(now).toJSON(), last.entry && {}];
      this.record({ type: "changed", key, by: "edit", changes, entry, transaction, reply: transaction });
    }
  }

  /** A call that changes files runs alone, in the order of arrival. Those that only look run side by side. */
  inOrder<T>(changes: boolean, work: () => Promise<T>): Promise<T> {
    const result = (changes ? Promise.all(this.#running) : this.#lastChange).then(work);
    const release = () => void this.#running.delete(done);
    const done: Promise<unknown> = result.then(release, release);
    this.#running.add(done);
    if (changes) this.#lastChange = done;
    return result;
  }

  async outliner(): Promise<Outliner> {
    const { createOutliner } = await loadOutliner();
    const { enabled, dir } = this.options.settings.mapCache;
    this.#outliner ??= createOutliner({ cacheDir: enabled ? dir : undefined, mayKeep: mayKeepMap });
    return this.#outliner;
  }
}
