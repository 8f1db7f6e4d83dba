// Hands files to ast-grep many at a time, since starting it costs more than searching a file.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ToolError } from "../../base/tool-error.ts";
import { type AstMatch, runAstGrep } from "../processes/ast-grep.ts";
import { endingOf } from "./languages.ts";
import type { StructurePattern } from "./pattern.ts";

/** ast-grep may skip a larger file without a word, unless it comes through standard input. */
export const MAX_DIRECT_BYTES = 3_000_000;
/** Windows allows a command line of 32,767 characters, of which a pattern may take a good part. */
const MAX_BATCH_CHARACTERS = process.platform === "win32" ? 14_000 : 100_000;
const MAX_BATCH_BYTES = 32 * 1024 * 1024;

export interface BatchItem {
  /** A path that ast-grep can search as it is, or the bytes to search. */
  source: string | Buffer;
  /** May be called more than once for a match. */
  onMatch(match: AstMatch): void;
  /** ast-grep crashed on it or passed a limit. */
  onFailure(): void;
}

export interface Batch {
  add(item: BatchItem): Promise<void>;
  flush(): Promise<void>;
}

export function createBatch({ language, forms }: StructurePattern, deadline: number, signal?: AbortSignal): Batch {
  let pending: BatchItem[] = [];
  let [characters, bytes] = [0, 0];

  async function succeeds(where: string[], input: Buffer | undefined, onMatch: BatchItem["onMatch"]) {
    try {
      for (const { command } of forms) {
        const timeoutMs = Math.max(1, deadline - performance.now());
        const { exitCode } = await runAstGrep([...command, ...where], { input, signal, timeoutMs }, onMatch);
        if (exitCode !== 0 && exitCode !== 1) return false;
      }
      return true;
    } catch (error) {
      if (error instanceof ToolError && error.code === "file-too-large") return false;
      throw error;
    }
  }

  /** After a failure the halves are searched apart, until the file that is to blame stands alone. */
  async function searchPaths(items: [string, BatchItem][]): Promise<void> {
    const byPath = new Map(items);
    if (await succeeds(["--", ...byPath.keys()], undefined, (match) => byPath.get(match.file)?.onMatch(match))) return;
    if (items.length === 1) return items[0]?.[1].onFailure();
    await searchPaths(items.slice(0, items.length >> 1));
    await searchPaths(items.slice(items.length >> 1));
  }

  async function searchAlone(item: BatchItem, input: Buffer): Promise<void> {
    if (!(await succeeds(["--stdin"], input, item.onMatch))) item.onFailure();
  }

  async function flush(): Promise<void> {
    const items = pending;
    [pending, characters, bytes] = [[], 0, 0];
    const [first] = items;
    if (!first) return;
    if (items.length === 1 && typeof first.source !== "string") return searchAlone(first, first.source);
    let folder: string | undefined;
    try {
      await searchPaths(
        items.map((item, index) => {
          if (typeof item.source === "string") return [item.source, item];
          folder ??= mkdtempSync(join(tmpdir(), "pi-hashline-"));
          const path = join(folder, `${index}.${endingOf(language)}`);
          writeFileSync(path, item.source);
          return [path, item];
        }),
      );
    } finally {
      if (folder) rmSync(folder, { recursive: true, force: true });
    }
  }

  return {
    flush,
    async add(item) {
      const { source } = item;
      if (typeof source !== "string" && source.length > MAX_DIRECT_BYTES) return searchAlone(item, source);
      pending.push(item);
      // Writing a copy takes far longer than naming a file, so fewer copies make a batch.
      characters += typeof source === "string" ? source.length + 3 : 250;
      bytes += typeof source === "string" ? 0 : source.length;
      if (characters > MAX_BATCH_CHARACTERS || bytes > MAX_BATCH_BYTES) await flush();
    },
  };
}
