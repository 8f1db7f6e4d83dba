import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { throwIfAborted } from "../base/tool-error.ts";
import { createGrammarParser } from "../languages/grammar.ts";
import { type Language, languageFor } from "../languages/index.ts";
import { assemble } from "./assemble.ts";
import { createDiskCache, digest } from "./disk-cache.ts";
import { type FormattedMap, formatMap } from "./map.ts";
import type { Outline } from "./types.ts";

/** Memory holds the outlines of this many texts, of this many characters in all. */
const MAX_ENTRIES = 500;
const MAX_CHARACTERS = 32 * 1024 * 1024;

export interface OutlineOptions {
  signal?: AbortSignal;
  /** `false` gives an outline that this process parsed, and leaves the disk cache alone. */
  useDisk?: boolean;
}

export interface Outliner {
  /** Gives `undefined` for an unknown language or a text past its limits. The result is shared: do not change it. */
  outline(path: string, text: string, options?: OutlineOptions): Promise<Outline | undefined>;
  canOutline(path: string, text?: string): boolean;
  /** Formats an outline once, for as long as it is remembered. */
  mapOf(outline: Outline): FormattedMap;
}

/** Changes with the outliner's source and its parsers' versions, so that an upgrade never meets an old map. */
function engineVersion(): string {
  const here = fileURLToPath(new URL(".", import.meta.url));
  const sources = [here, join(here, "../languages")].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(".ts"))
      .map((name) => join(folder, name)),
  );
  return digest(...[...sources, join(here, "../../package.json")].map((path) => readFileSync(path)));
}

function languageWithinLimit(path: string, text: string | undefined): Language | undefined {
  const language = languageFor(path, text);
  return language && (text?.length ?? 0) <= language.maxLength ? language : undefined;
}

async function parse(language: Language, path: string, text: string, signal?: AbortSignal) {
  const module = await language.load();
  const parser = "parse" in module ? module.parse : createGrammarParser(module.grammar);
  try {
    const findings = await parser({ path, text, signal });
    return findings && assemble(language.title, text, findings);
  } catch (error) {
    // Data nested thousands of levels deep overflows a recursive parser.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function createOutliner({ cacheDir }: { cacheDir: string | undefined }): Outliner {
  const disk = cacheDir === undefined ? undefined : createDiskCache(cacheDir);
  const memory = new Map<string, { outline: Outline | undefined; fromDisk: boolean; length: number }>();
  const maps = new WeakMap<Outline, FormattedMap>();
  let characters = 0;
  let version: string | undefined;

  function forget(key: string): void {
    characters -= memory.get(key)?.length ?? 0;
    memory.delete(key);
  }

  function remember(key: string, outline: Outline | undefined, fromDisk: boolean, length: number) {
    forget(key);
    for (const oldest of memory.keys()) {
      if (memory.size < MAX_ENTRIES && characters + length <= MAX_CHARACTERS) break;
      forget(oldest);
    }
    memory.set(key, { outline, fromDisk, length });
    characters += length;
    return outline;
  }

  return {
    canOutline: (path, text) => languageWithinLimit(path, text) !== undefined,

    mapOf(outline) {
      const map = maps.get(outline) ?? formatMap(outline);
      maps.set(outline, map);
      return map;
    },

    async outline(path, text, { signal, useDisk = true } = {}) {
      throwIfAborted(signal);
      const language = languageWithinLimit(path, text);
      if (!language) return undefined;
      // The name matters too: it picks the dialect of `.d.ts` and `tsconfig.json`.
      const key = digest(path.split(/[/\\]/).slice(-2).join("/"), text);
      const known = memory.get(key);
      if (known && (useDisk || !known.fromDisk)) return remember(key, known.outline, known.fromDisk, text.length);
      if (!disk || !useDisk) return remember(key, await parse(language, path, text, signal), false, text.length);

      version ??= engineVersion();
      const diskKey = digest(version, key);
      const stored = await disk.read(diskKey);
      if (stored) return remember(key, stored, true, text.length);
      const outline = await parse(language, path, text, signal);
      // An empty partial outline may only mean that ast-grep is missing for now.
      if (outline && !(outline.partial && outline.symbols.length === 0)) await disk.write(diskKey, outline);
      return remember(key, outline, false, text.length);
    },
  };
}
