// Takes a session's checkpoints: around each run of the agent, and around each shell command.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../../base/lazy.ts";
import { messageOf } from "../../../base/tool-error.ts";
import type { TreeChanges } from "../../../checkpoint/changes.ts";
import { NoCheckpoint } from "../../../checkpoint/git.ts";
import { Recorder } from "../../../checkpoint/recorder.ts";
import { CHECKPOINT_ENTRY, type PromptRun } from "../../../checkpoint/runs.ts";
import { randomName, Store } from "../../../checkpoint/store.ts";
import { escapeLine } from "../../../text/escape.ts";
import { warn } from "../warn.ts";

const loadChanges = lazy(() => import("../../../checkpoint/changes.ts"));

/** How long a wait may last before it is explained or, if nothing needs its result, given up. */
const PATIENCE_MS = 1000;
const STATUS_KEY = "hashline-checkpoint";

interface OpenRun {
  id: string;
  at: number;
  before: Promise<string | undefined>;
  isStored?: true;
}

/** It is the process's, since Pi's /reload and /fork make all else anew. */
const shared = globalThis as { [name: symbol]: string | undefined };
const UNSTORED = Symbol.for("pi-hashline.unstored-checkpoints");

/** A session that is not stored leaves no copy of a file either. */
function folderUntilExit(): string {
  const known = shared[UNSTORED];
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), "pi-hashline-checkpoints-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 2 }));
  shared[UNSTORED] = folder;
  return folder;
}

export class Keeper {
  /** Why the last checkpoint failed, if it did. */
  failure: NoCheckpoint | undefined;
  readonly #pi: ExtensionAPI;
  readonly #isEnabled: () => boolean;
  readonly #createRecorder: () => Recorder;
  #recorder: Recorder | undefined;
  #run: OpenRun | undefined;
  #busy: Promise<unknown> = Promise.resolve();
  /** The checkpoint before each running command. */
  readonly #commands = new Map<string, string>();
  #questions = new AbortController();
  #warnedOf: string | undefined;

  constructor(pi: ExtensionAPI, { cwd, sessionManager }: ExtensionContext, isEnabled: () => boolean) {
    [this.#pi, this.#isEnabled] = [pi, isEnabled];
    const file = sessionManager.getSessionFile();
    const except = [join(getAgentDir(), "sessions"), ...(file ? [file, sessionManager.getSessionDir()] : [])];
    this.#createRecorder = () => new Recorder(new Store(cwd, file ? undefined : folderUntilExit()), { except });
  }

  get store(): Store {
    return this.#open().store;
  }

  #open(): Recorder {
    this.#recorder ??= this.#createRecorder();
    return this.#recorder;
  }

  /** Throws `NoCheckpoint`. */
  async take(): Promise<string> {
    if (!this.#isEnabled()) throw new NoCheckpoint("the setting checkpoints.enabled is false");
    if (this.failure?.isLasting) throw this.failure;
    try {
      const id = await this.#open().take();
      this.failure = undefined;
      return id;
    } catch (error) {
      this.failure = error instanceof NoCheckpoint ? error : new NoCheckpoint(messageOf(error));
      throw this.failure;
    }
  }

  #tryTake(): Promise<string | undefined> {
    return this.take().catch(() => undefined);
  }

  storeRun(run: PromptRun): void {
    this.#pi.appendEntry(CHECKPOINT_ENTRY, run);
  }

  get signal(): AbortSignal {
    return this.#questions.signal;
  }

  withdrawQuestions(): void {
    this.#questions.abort();
    this.#questions = new AbortController();
  }

  begin(known?: string): void {
    this.withdrawQuestions();
    this.#run ??= { id: randomName(), at: Date.now(), before: this.#busy.then(() => known ?? this.#tryTake()) };
  }

  /** Afterwards, the session's entries name every checkpoint so far. */
  async catchUp(): Promise<void> {
    await this.#busy;
    const run = this.#run;
    const before = await run?.before;
    if (!run || !before || run.isStored || run !== this.#run) return;
    run.isStored = true;
    this.storeRun({ id: run.id, at: run.at, before });
  }

  /** `command` is the id of a shell call. False if the user would not wait. */
  async beforeChange(context: ExtensionContext, command: string | undefined): Promise<boolean> {
    const { ui, signal } = context;
    const ready = async () => {
      await this.catchUp();
      const id = command && this.#run?.isStored && (await this.#tryTake());
      if (command && id) this.#commands.set(command, id);
      return true;
    };
    const [done, work] = [new AbortController(), ready()];
    const wait = (ms: number) =>
      sleep(ms, false, { signal: AbortSignal.any([done.signal, ...(signal ? [signal] : [])]) }).catch(() => false);
    let isReady = await Promise.race([work, wait(PATIENCE_MS)]);
    if (!isReady) {
      ui.setStatus?.(STATUS_KEY, "Recording the files, for undo…");
      isReady = await Promise.race([work, wait(2 ** 31 - 1)]);
      ui.setStatus?.(STATUS_KEY, undefined);
    }
    done.abort();
    this.#warn(context);
    return isReady;
  }

  /** What the shell call of this id has changed, if anything. */
  async changesBy(command: string): Promise<TreeChanges | undefined> {
    const before = this.#commands.get(command);
    const after = this.#commands.delete(command) && (await this.#tryTake());
    if (!before || !after || before === after) return undefined;
    return (await loadChanges()).changesBetween(this.store, before, after);
  }

  /** Gives the checkpoint at the run's end. */
  end(context: ExtensionContext): Promise<string | undefined> {
    const run = this.#run;
    this.#run = undefined;
    this.#commands.clear();
    return this.alone(async () => {
      if (!run) return undefined;
      // If no call has waited for the first checkpoint of a large tree, neither does the user.
      const before = await Promise.race([run.before, sleep(PATIENCE_MS, undefined, { ref: false })]);
      const after = before && (await this.#tryTake());
      if (before && after) this.storeRun({ id: run.id, at: run.at, before, after });
      this.#warn(context);
      return after;
    });
  }

  /** No run begins until `work` is done. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#busy.then(work);
    this.#busy = result.catch(() => {});
    return result;
  }

  async divide(context: ExtensionContext): Promise<void> {
    if (this.#run) this.begin(await this.end(context));
  }

  async close(context: ExtensionContext): Promise<void> {
    this.withdrawQuestions();
    await (this.#run?.isStored ? this.end(context) : this.#busy);
    this.#run = undefined;
    this.#recorder?.close();
  }

  #warn(context: ExtensionContext): void {
    const reason = this.failure?.message;
    if (!reason || reason === this.#warnedOf) return;
    this.#warnedOf = reason;
    warn(context, [escapeLine(`no checkpoints, since ${reason}. /hashline undo covers only edit and write.`)]);
  }
}
