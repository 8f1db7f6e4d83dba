// A rewrite by syntax costs processes for each file. One search of them all tells which are worth that.
import { extname } from "node:path";
import { lazy } from "../../../base/lazy.ts";
import { throwIfAborted } from "../../../base/tool-error.ts";
import { languageOfFile } from "../../../search/structure/languages.ts";
import type { Draft } from "../draft.ts";
import type { Operation } from "../operations.ts";
import type { Selection } from "../selection.ts";
import { oldTextOf } from "./replace.ts";

/** So few files are tried sooner than searched. */
const TRIED_FIRST = 3;
/** The search skips files over 16 MiB. */
const MAX_SEARCHED_BYTES = 1024 * 1024;

const loadSearch = lazy(() => import("../../../search/structure/search.ts"));

export class SyntaxSieve {
  readonly #pattern: string;
  readonly #name: string;
  readonly #selection: Selection;
  /** For each ending, in how many files the pattern has proved to be code. */
  readonly #tried = new Map<string, number>();
  #matching: Promise<Set<string> | undefined> | undefined;

  constructor(operation: Operation, selection: Selection) {
    this.#pattern = oldTextOf(operation);
    const names = this.#pattern.replace(/\$+[A-Z_\d]*/g, " ").match(/\w+/g) ?? [];
    this.#name = names.sort((a, b) => b.length - a.length)[0] ?? "";
    this.#selection = selection;
  }

  async mayMatch({ file, path, context }: Draft): Promise<boolean> {
    if (!file.decode().includes(this.#name)) return false;
    const isPlain = !path.cells && file.encoding.name === "utf-8" && file.bytes.length <= MAX_SEARCHED_BYTES;
    const isSearched = isPlain && (languageOfFile(path.absolute) ?? "markdown") !== "markdown";
    if (!isSearched || (this.#tried.get(extname(path.absolute)) ?? 0) < TRIED_FIRST) return true;
    this.#matching ??= this.#search(context.signal);
    return (await this.#matching)?.has(path.absolute) ?? true;
  }

  ranIn({ path }: Draft): void {
    const ending = extname(path.absolute);
    this.#tried.set(ending, (this.#tried.get(ending) ?? 0) + 1);
  }

  /** Undefined unless the search is sure to have found all. */
  async #search(signal: AbortSignal | undefined): Promise<Set<string> | undefined> {
    const { root, glob } = this.#selection;
    const query = { pattern: this.#pattern, path: root.absolute, glob, limit: Infinity, signal };
    const found = await (await loadSearch()).searchStructure(query).catch(() => throwIfAborted(signal));
    return found?.complete ? new Set(found.files.map(({ path }) => path)) : undefined;
  }
}
