// What a refused call leaves, so that nobody types it again.
import { LRUCache } from "lru-cache";
import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Reference } from "../../ledger/locator.ts";
import { type Block, note, type WarningBlock, warning } from "../../report/blocks.ts";
import { type FilePath, ledgerKeyOf } from "../../text/paths.ts";
import type { Files } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { isTransfer, type Operation, typedTextOf } from "./operations.ts";

interface Leftover {
  sound: Operation[];
  failed: Operation[];
  /** The file's last change of ours, and how many calls had been turned away. Anything later voids this. */
  lastChange: unknown;
  turnedAway: number;
}

const MAX_PATHS = 50;
/** A shorter text is typed again sooner than the way to avoid that is explained. */
const WORTH_KEEPING_CHARS = 160;

/** By workspace. It is no part of the ledger, and does not outlast the process. */
const leftovers = new WeakMap<Files, LRUCache<string, Leftover>>();

const keyOf = (path: FilePath, { turn }: ToolContext) => `${turn.audience} ${path.real}`;
const lastChangeOf = (path: FilePath, { ownChanges }: ToolContext) =>
  ownChanges.findLast(({ key }) => key === path.real || key === ledgerKeyOf(path));

/**
 * Keeps a refused call's operations, and gives the line that says so. `failed` has what is wrong with each, and
 * `lineOf` tells what an anchor named.
 */
export function leave(
  path: FilePath,
  operations: Operation[],
  failed: Map<Operation, "place" | "text">,
  lineOf: (anchor: Reference) => number | undefined,
  context: ToolContext,
): Block[] {
  const { files, policy } = context;
  if (!policy.lenient || !policy.remembers) return [];
  const at = context.now();
  // The refusal may give these anchors to other lines, so each is tied to the line that it names now.
  const pinned = ({ references, ...operation }: Operation): Operation => {
    const pins = Object.entries(references).map(([field, anchor]) => [
      field,
      { ...anchor, pin: { index: lineOf(anchor), at } },
    ]);
    return { ...operation, kept: true, references: Object.fromEntries(pins) };
  };
  const sound = operations.filter((operation) => !failed.has(operation));
  const bad = operations.filter((operation) => failed.has(operation));
  if (!leftovers.has(files)) leftovers.set(files, new LRUCache({ max: MAX_PATHS }));
  leftovers.get(files)?.set(keyOf(path, context), {
    sound: sound.map(pinned),
    failed: bad,
    lastChange: lastChangeOf(path, context),
    turnedAway: context.turnedAway,
  });

  const hasLongText = bad.some(
    (one) => failed.get(one) === "place" && (typedTextOf(one)?.length ?? 0) >= WORTH_KEEPING_CHARS,
  );
  if (JSON.stringify(sound.map(({ fields }) => fields)).length < WORTH_KEEPING_CHARS && !hasLongText) return [];
  const others =
    sound.length > 0
      ? `keeps the ${plural(sound.length, "sound item")}, so send only item ${listSome(
          bad.map(({ item }) => item),
          10,
        )}, or edits:[] to drop ${bad.length > 1 ? "them" : "it"}`
      : "";
  const texts = hasLongText ? "lets an item leave out its new text, if that is as before" : "";
  return [note(`[retry:true ${[others, texts].filter(Boolean).join(". It ")}.]`)];
}

/** A new call takes the place of whatever was kept, also if it fails in a way that leaves nothing. */
export function forgetLeftovers(path: FilePath, context: ToolContext): void {
  leftovers.get(context.files)?.delete(keyOf(path, context));
}

const lineNamedBy = ({ fields }: Operation) => Number.parseInt(fields.anchor ?? fields.start_anchor ?? "", 10);

/** The refused operation that each given one stands for, where that is beyond doubt. */
function pair(given: Operation[], failed: Operation[]): (Operation | undefined)[] {
  if (failed.length === 1) {
    const heir = given.find((one) => one.kind === failed[0]?.kind && !typedTextOf(one)) ?? given[0];
    return given.map((one) => (one === heir ? failed[0] : undefined));
  }
  // Anchors that now run the other way round show that the items were given in another order.
  const turns = (operations: Operation[], at: number) =>
    Math.sign(lineNamedBy(operations[at + 1] as Operation) - lineNamedBy(operations[at] as Operation));
  const isInOrder =
    given.length === failed.length && given.slice(1).every((_, at) => !(turns(given, at) * turns(failed, at) < 0));
  return isInOrder ? failed : [];
}

/** `operation` with the text of the one that it stands for, if it has none. */
function inheritText(operation: Operation, earlier: Operation | undefined, failed: Operation[]): Operation {
  const refuse = (cause: string, hint: string) =>
    new ToolError("invalid-edit-variant", `Item ${operation.item} ${cause}`, { hint });
  const text = typedTextOf(operation);
  if (text === "" && earlier?.kind === operation.kind && typedTextOf(earlier))
    throw refuse(
      "has an empty text, where the refused one had some.",
      "To keep that, leave the text out or give null. To delete, send the call without retry.",
    );
  if (text !== undefined || isTransfer(operation) || operation.kind === "indent_lines") return operation;
  if (earlier?.kind !== operation.kind)
    throw refuse(
      "has no text, and it is unclear whose it should take.",
      `Give the ${plural(failed.length, "refused item")} in the same order and kind, or give its text.`,
    );
  const field = operation.kind === "replace_symbol" ? "new_body" : "new_text";
  return { ...operation, kept: true, fields: { ...operation.fields, [field]: typedTextOf(earlier) } };
}

/** The operations that the last refused call on `path` left, and those given now. */
export function withLeftovers(
  given: Operation[],
  path: FilePath,
  context: ToolContext,
): { operations: Operation[]; warnings: WarningBlock[] } {
  const leftover = leftovers.get(context.files)?.get(keyOf(path, context));
  if (!leftover || leftover.lastChange !== lastChangeOf(path, context) || leftover.turnedAway !== context.turnedAway) {
    throw new ToolError("invalid-argument", `No refused call on ${path.shown} is kept to retry.`, {
      hint: "Send all its operations, without retry.",
    });
  }
  const { failed } = leftover;
  if (given.length + leftover.sound.length === 0) {
    throw new ToolError("invalid-argument", `No item of the refused call on ${path.shown} was sound.`, {
      hint: "Send them mended. To drop them all takes no call.",
    });
  }
  const pairs = pair(given, failed);
  const lastItem = Math.max(...[...leftover.sound, ...failed].map(({ item }) => item));
  const mended = given.map((operation, at) => ({
    ...inheritText(operation, pairs[at], failed),
    item: pairs[at]?.item ?? lastItem + at + 1,
  }));
  // One that is given again as it was must not be applied twice.
  const again = new Set(mended.map(({ kind, fields }) => JSON.stringify([kind, fields])));
  const sound = leftover.sound.filter(({ kind, fields }) => !again.has(JSON.stringify([kind, fields])));
  const fate = given.length > 0 ? `not kept, and ${plural(given.length, "item")} came in its place` : "dropped";
  const message = `Refused item ${listSome(
    failed.map(({ item }) => item),
    10,
  )} was ${fate}.`;
  return {
    operations: [...sound, ...mended].sort((a, b) => a.item - b.item),
    warnings: given.length < failed.length ? [warning("dropped-items", message)] : [],
  };
}
