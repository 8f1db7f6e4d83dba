// What a refused call leaves, so that nobody types it again.
import { LRUCache } from "lru-cache";
import { plural } from "../../base/plural.ts";
import { listSome } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import type { Reference } from "../../ledger/locator.ts";
import { type Block, note } from "../../report/blocks.ts";
import type { FilePath } from "../../text/paths.ts";
import type { Files } from "../../workspace/files.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { type Operation, textOf } from "./operations.ts";

interface Leftover {
  sound: Operation[];
  failed: Operation[];
  /** The file's last change of ours at that time. Any later one voids this. */
  lastChange: unknown;
}

const MAX_PATHS = 50;
/** A shorter text is typed again sooner than the way to avoid that is explained. */
const WORTH_KEEPING_CHARS = 160;

/** By workspace. It is no part of the ledger, and does not outlast the process. */
const leftovers = new WeakMap<Files, LRUCache<string, Leftover>>();

const keyOf = (path: FilePath, { turn }: ToolContext) => `${turn.audience} ${path.real}`;
const lastChangeOf = (path: FilePath, { ownChanges }: ToolContext) =>
  ownChanges.findLast(({ key }) => key === path.real);

/** Keeps a refused call's operations, and gives the line that says so. `failed` has what is wrong with each, and `lineOf` tells what an anchor named. */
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
  leftovers
    .get(files)
    ?.set(keyOf(path, context), { sound: sound.map(pinned), failed: bad, lastChange: lastChangeOf(path, context) });

  const hasLongText = bad.some(
    (one) => failed.get(one) === "place" && (textOf(one)?.length ?? 0) >= WORTH_KEEPING_CHARS,
  );
  if (JSON.stringify(sound.map(({ fields }) => fields)).length < WORTH_KEEPING_CHARS && !hasLongText) return [];
  const others =
    sound.length > 0
      ? `keeps the ${plural(sound.length, "sound item")}, so send only item ${listSome(
          bad.map(({ item }) => item),
          10,
        )}`
      : "";
  const texts = hasLongText ? "lets an item leave out its new text, if that is as before" : "";
  return [note(`[retry:true ${[others, texts].filter(Boolean).join(". It ")}.]`)];
}

/** The operations that the last refused call on `path` left, and those given now. */
export function withLeftovers(given: Operation[], path: FilePath, context: ToolContext): Operation[] {
  const leftover = leftovers.get(context.files)?.get(keyOf(path, context));
  if (!leftover || leftover.lastChange !== lastChangeOf(path, context)) {
    throw new ToolError("invalid-argument", `No refused call on ${path.shown} is kept to retry.`, {
      hint: "Send all its operations, without retry.",
    });
  }
  const open = [...leftover.failed];
  const mended = given.map((operation, position): Operation => {
    const sameKind = open.findIndex(({ kind }) => kind === operation.kind);
    const [earlier] = open.splice(Math.max(0, sameKind), 1);
    const item = earlier?.item ?? leftover.sound.length + leftover.failed.length + position + 1;
    const text = earlier && textOf(operation) === undefined ? textOf(earlier) : undefined;
    if (text === undefined) return { ...operation, item };
    if (given.length !== leftover.failed.length && leftover.failed.length > 1) {
      throw new ToolError(
        "invalid-edit-variant",
        `Item ${position + 1} has no text, and it is unclear whose it should take.`,
        {
          hint: `Give all ${leftover.failed.length} refused items in their order, or give its text.`,
        },
      );
    }
    return {
      ...operation,
      item,
      kept: true,
      fields: { ...operation.fields, [operation.kind === "replace_symbol" ? "new_body" : "new_text"]: text },
    };
  });
  // One that is given again as it was must not be applied twice.
  const again = new Set(mended.map(({ kind, fields }) => JSON.stringify([kind, fields])));
  const sound = leftover.sound.filter(({ kind, fields }) => !again.has(JSON.stringify([kind, fields])));
  return [...sound, ...mended].sort((a, b) => a.item - b.item);
}
