import { createKeyedQueue, type KeyedQueue } from "../base/keyed-queue.ts";
import { lazy } from "../base/lazy.ts";
import { ToolError } from "../base/tool-error.ts";
import { Ledger, type Snapshot } from "../edit/ledger.ts";
import type { Outliner } from "../outline/outliner.ts";
import type { Settings } from "../settings/load.ts";
import { type DiskContent, fileError, readWhole } from "../text/disk.ts";
import { escapeLine } from "../text/escape.ts";
import { type FilePath, isWithin, realPathOf, resolveInput, showPath } from "../text/paths.ts";
import type { ImageBlock } from "./values.ts";

export interface WorkspaceOptions {
  cwd: string;
  settings: Settings;
  /** If given, every path must lie in one of these folders once symlinks are resolved. */
  roots?: string[];
  /** The host's queue for work on a file, by real path. */
  queue?: KeyedQueue;
  /** For one-shot hosts, which cannot know what was shown: anchors are checked by hash at their line. */
  trustHashes?: boolean;
  /** What the host calls the read tool. */
  readTool?: string;
}

/** What a host tells a tool about one call. */
export interface Call {
  signal?: AbortSignal | undefined;
  /** The ledger's time when the caller wrote this call: it cannot know of rows shown since. */
  issuedAt: number;
  /** Plans an edit and reports it, but writes nothing. */
  dryRun?: boolean;
  /** The host's image reader. It gives undefined for a file that is no image, and a note alone if it failed. */
  readImage?(path: string): Promise<ImageBlock | { note: string } | undefined>;
  /** Runs an edit of another file through the host's guards, as `edit` with this `beforeWrite`. Gives its text. */
  editThroughHost?(input: unknown, beforeWrite: () => Promise<void>): Promise<string>;
  /** Runs once the edit is known to be good, just before it is written. */
  beforeWrite?(): Promise<void>;
}

export type Workspace = ReturnType<typeof createWorkspace>;

const loadOutliner = lazy(() => import("../outline/outliner.ts"));

/** All the state of one Pi session, MCP connection or command. */
export function createWorkspace(options: WorkspaceOptions) {
  const { cwd, settings, queue = createKeyedQueue(), trustHashes = false, readTool = "read" } = options;
  const roots = options.roots?.map((root) => realPathOf(root));
  const ledger = new Ledger();
  const show = (absolute: string) => showPath(absolute, cwd);
  const isAllowed = (path: string) => !roots || roots.some((root) => isWithin(root, path));
  let outliner: Outliner | undefined;

  function locate(absolute: string): FilePath {
    const shown = show(absolute);
    const outside = () =>
      new ToolError("outside-roots", `${shown} is outside the allowed folders, or links to a place that is.`, {
        hint: `Use a path within ${escapeLine(roots?.join(", ") ?? "")}.`,
      });
    let real: string;
    try {
      real = realPathOf(absolute);
    } catch (error) {
      // The kind of error would tell what lies outside.
      throw isAllowed(absolute) ? fileError(error, shown) : outside();
    }
    if (!isAllowed(real)) throw outside();
    return { absolute, real, shown };
  }

  return {
    cwd,
    settings,
    strict: settings.edit.strict,
    trustHashes,
    readTool,
    ledger,
    queue,
    /** Moves between files hold two files' queues, so they take turns lest two of them wait for each other. */
    crossFileQueue: createKeyedQueue(),
    /** Calls start in the order that they came, or one whose tool is loaded would overtake one whose tool is not. */
    startQueue: createKeyedQueue(),
    show,
    locate,

    allows(absolute: string): boolean {
      try {
        return !roots || isAllowed(realPathOf(absolute));
      } catch {
        // Nobody can tell where it leads.
        return false;
      }
    },

    resolve(input: string, purpose: "read" | "write" = "read"): FilePath {
      try {
        return locate(resolveInput(input, cwd, purpose === "read"));
      } catch (error) {
        throw fileError(error, escapeLine(input.slice(0, 200)));
      }
    },

    /** Reads a file and brings the ledger up to it. A binary file has no snapshot. */
    load(path: FilePath): DiskContent & { snapshot: Snapshot | undefined } {
      const content = readWhole(path);
      return { ...content, snapshot: ledger.observe(path.real, content.bytes) };
    },

    async outliner() {
      const { createOutliner } = await loadOutliner();
      outliner ??= createOutliner({ cacheDir: settings.mapCache.enabled ? settings.mapCache.dir : undefined });
      return outliner;
    },
  };
}
