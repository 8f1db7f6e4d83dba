// A call that would lose or garble something is refused once, and kept, so that going ahead needs no retyping.
import { LRUCache } from "lru-cache";
import { ToolError } from "../base/tool-error.ts";
import type { Turn } from "../ledger/events.ts";
import { type Block, note, type Objection, objection, Refusal } from "../report/blocks.ts";
import type { Files } from "./files.ts";
import type { Outcome, ToolDeclaration } from "./tool.ts";

type Input = Record<string, unknown>;

/** A call as it is to be run. */
export interface Attempt {
  input: Input;
  /** About its arguments. */
  objections: Objection[];
  /** The time that its anchors are from. */
  asOf: number;
  /** The objections that its writer has heard, and overruled. */
  overruled: Set<string>;
}

const MAX_KEPT = 50;
const MAX_NAMED = 10;

const sizeOf = (bulk: unknown) => (typeof bulk === "string" || Array.isArray(bulk) ? bulk.length : 0);
const objectToArgument = (message: string): Objection => ({
  ...objection("unknown-argument", message, "Say it with the arguments that there are."),
  stops: "all",
  error: "invalid-argument",
});
const isObjection = (block: Block): block is Objection => block.kind === "warning" && "stops" in block;

/** The refused calls of one workspace. They are no part of the ledger, and do not outlast the process. */
export class RefusedCalls {
  readonly #calls = new LRUCache<string, Attempt>({ max: MAX_KEPT });
  /** Objections that are raised only until they have once been overruled. */
  readonly #settled = new Set<string>();
  readonly #files: Files;

  constructor(files: Files) {
    this.#files = files;
  }

  /** What the model's bare `retry` stands for, if anything. */
  keptFor(tool: ToolDeclaration, input: Input): Input | undefined {
    if (!tool.bulk || !input.retry || sizeOf(input[tool.bulk]) > 0) return undefined;
    const kept = this.#calls.get(this.#keyOf(tool, input, "model"));
    return kept && { [tool.bulk]: kept.input[tool.bulk] };
  }

  /** The call to run for the one that was given. `unknown` has a line for each argument that we do not know. */
  attempt(tool: ToolDeclaration, input: Input, unknown: string[], { audience, asOf }: Turn): Attempt {
    const objections = unknown.map(objectToArgument);
    const fresh = { input, objections, asOf, overruled: new Set<string>() };
    if (!tool.bulk) return fresh;
    const key = this.#keyOf(tool, input, audience);
    const kept = this.#calls.get(key);
    this.#calls.delete(key);
    if (!kept || !input.retry) return fresh;
    const [given, earlier] = [input[tool.bulk], kept.input[tool.bulk]];
    if (sizeOf(given) === 0) return { ...kept, objections: [...kept.objections, ...objections] };
    if (Array.isArray(given) && given.length < sizeOf(earlier)) {
      this.#calls.set(key, kept);
      throw new ToolError("invalid-argument", `The refused call had ${sizeOf(earlier)} items, and this has fewer.`, {
        hint: "Send retry:true with no items to apply that call as it was, or send all that you want without retry.",
      });
    }
    return { ...fresh, input: { ...input, retry: kept.input.retry }, overruled: kept.overruled };
  }

  /** Throws if an objection stands. `canRetry` is false for a process that serves one call. */
  check(tool: ToolDeclaration, attempt: Attempt, outcome: Outcome<unknown>, { audience }: Turn, canRetry: boolean) {
    if (!tool.bulk) return;
    // What was overruled for one content of a file says nothing of the next.
    const state = outcome.changes?.map(({ before }) => before.id).join() ?? "";
    const raised = [...attempt.objections, ...outcome.blocks]
      .filter(isObjection)
      .filter(({ stops }) => stops === "all" || audience === "model");
    const standing = raised.filter(
      ({ message }) => !attempt.overruled.has(state + message) && !this.#settled.has(message),
    );
    const key = this.#keyOf(tool, attempt.input, audience);
    const [first] = standing;
    if (!first || (!canRetry && standing.every(({ stops }) => stops !== "all"))) return;
    this.#calls.set(key, { ...attempt, overruled: new Set(raised.map(({ message }) => state + message)) });
    const named = standing.slice(0, MAX_NAMED);
    const blocks = named.flatMap((one) => [...(one === first ? [] : [note(one.message)]), ...(one.shows ?? [])]);
    if (standing.length > named.length) blocks.push(note(`(and ${standing.length - named.length} more)`));
    const retry = canRetry ? " If you mean it, send only path and retry:true." : "";
    const objections = standing.map(({ code, message }) => ({ code, message }));
    throw new Refusal(first.error ?? "unconfirmed", first.message, blocks, first.advice + retry, { objections });
  }

  /** The call has gone ahead. */
  done({ blocks }: Outcome<unknown>, { audience }: Turn): void {
    for (const { once, message } of blocks.filter(isObjection))
      if (once && audience === "model") this.#settled.add(message);
  }

  #keyOf({ name }: ToolDeclaration, { path }: Input, audience: Turn["audience"]): string {
    return `${name} ${audience} ${this.#files.resolve(String(path)).real}`;
  }
}
