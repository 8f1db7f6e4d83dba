import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LRUCache } from "lru-cache";
import { ToolError, throwIfAborted } from "../base/tool-error.ts";
import { languageFor } from "../languages/index.ts";
import type { Comparison } from "./compare.ts";
import { createDiskCache, digest } from "./disk-cache.ts";
import { type FormattedMap, formatMap } from "./map.ts";
import { unpack } from "./process/packed.ts";
import { runJob, warmUp } from "./process/pool.ts";
import type { Outline } from "./types.ts";

const MIB = 1024 * 1024;
/** Memory holds this many outlines, of this packed size in all. */
const MAX_ENTRIES = 500;
const MAX_BYTES = 32 * MIB;
/** A file that passed a limit is not tried again for this long, lest every page of it wait as the first did. */
const FAILURE_TTL_MS = 10 * 60_000;
const OUTLINE_TIMEOUT_MS = 20_000;
/** The longest that an edit waits for its review. */
const COMPARE_TIMEOUT_MS = 5000;

export interface OutlineOptions {
  signal?: AbortSignal;
  /** `false` gives an outline that was parsed for this process, and leaves the disk cache alone. */
  useDisk?: boolean;
}

/** Parses in other processes. Each failure is a `ToolError` that says why, as in "parsing it takes over 20 s". */
export interface Outliner {
  /** Gives `undefined` for an unknown language. The result is shared: do not change it. */
  outline(path: string, text: string, options?: OutlineOptions): Promise<Outline | undefined>;
  /** Whether the language is known. The first line of the text is enough. */
  canOutline(path: string, text?: string): boolean;
  /** Loads the file's parser in the background, so that a map or an edit to come finds it ready. */
  prepare(path: string, text?: string): void;
  /** The map of an outline, which its parser process has formatted already. */
  mapOf(outline: Outline): FormattedMap;
  compare(path: string, before: string, after: string, signal?: AbortSignal): Promise<Comparison>;
}

/** Changes with the outliner's source and its parsers' versions, so that an upgrade never meets an old map. */
function engineVersion(): string {
  const source = fileURLToPath(new URL("..", import.meta.url));
  const files = ["outline", "languages", "search"].flatMap((folder) =>
    readdirSync(join(source, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => join(source, folder, name)),
  );
  return digest(...[...files, join(source, "../package.json")].map((path) => readFileSync(path)));
}

function passedLimit(error: unknown): error is ToolError {
  return error instanceof ToolError && (error.code === "timeout" || error.code === "file-too-large");
}

interface OutlinerOptions {
  cacheDir: string | undefined;
  /** Whether a file's outline, which quotes it, may go to the disk. */
  mayKeep?(path: string, text: string): Promise<boolean>;
}

export function createOutliner({ cacheDir, mayKeep }: OutlinerOptions): Outliner {
  const diskCache = cacheDir === undefined ? undefined : createDiskCache(cacheDir);
  const memory = new LRUCache<string, { outline: Outline; fromDisk: boolean }>({
    max: MAX_ENTRIES,
    maxSize: MAX_BYTES,
  });
  const failures = new LRUCache<string, ToolError>({ max: MAX_ENTRIES, ttl: FAILURE_TTL_MS });
  const maps = new WeakMap<Outline, FormattedMap>();
  let version: string | undefined;

  async function remember(key: string, packed: Uint8Array, fromDisk: boolean): Promise<Outline> {
    const { outline, map } = await unpack(packed);
    maps.set(outline, map);
    memory.set(key, { outline, fromDisk }, { size: Math.min(packed.length, MAX_BYTES) });
    return outline;
  }

  async function parse(key: string, path: string, text: string, signal: AbortSignal | undefined): Promise<Uint8Array> {
    const failure = failures.get(key);
    if (failure) throw failure;
    try {
      return await runJob({ kind: "outline", path, text }, { timeoutMs: OUTLINE_TIMEOUT_MS, signal });
    } catch (error) {
      if (passedLimit(error)) failures.set(key, error);
      throw error;
    }
  }

  return {
    canOutline: (path, text) => languageFor(path, text) !== undefined,

    prepare(path, text = "") {
      const language = languageFor(path, text);
      if (language) warmUp(language.title, path, text.slice(0, 200));
    },

    mapOf: (outline) => maps.get(outline) ?? formatMap(outline),

    compare: (path, before, after, signal) =>
      runJob({ kind: "compare", path, before, text: after }, { timeoutMs: COMPARE_TIMEOUT_MS, signal }),

    async outline(path, text, { signal, useDisk = true } = {}) {
      throwIfAborted(signal);
      const language = languageFor(path, text);
      if (!language) return undefined;
      if (text.length > language.maxLength) {
        throw new ToolError(
          "file-too-large",
          `it is over ${language.maxLength / MIB} MiB, the limit for ${language.title}`,
        );
      }
      // The name matters too: it picks the dialect of `.d.ts` and `tsconfig.json`.
      const key = digest(path.split(/[/\\]/).slice(-2).join("/"), text);
      const known = memory.get(key);
      if (known && (useDisk || !known.fromDisk)) return known.outline;
      if (!diskCache || !useDisk) return remember(key, await parse(key, path, text, signal), false);

      version ??= engineVersion();
      const diskKey = digest(version, key);
      const stored = await diskCache.read(diskKey);
      if (stored) return remember(key, stored, true);
      const packed = await parse(key, path, text, signal);
      const outline = await remember(key, packed, false);
      // An empty partial outline may only mean that ast-grep is missing for now.
      if (outline.partial && outline.symbols.length === 0) return outline;
      // The answer may take a process, which the files of a folder share if none waits for its own.
      if (mayKeep) void mayKeep(path, text).then((may) => (may ? diskCache.write(diskKey, packed) : undefined));
      else await diskCache.write(diskKey, packed);
      return outline;
    },
  };
}
