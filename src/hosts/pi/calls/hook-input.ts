// Other extensions' hooks see a call's arguments in the declared shape, and those written for Pi's edit read `newText`.
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../../base/guards.ts";
import { NOTHING_WRITTEN } from "../../../base/tool-error.ts";
import type { Policy } from "../../../ledger/policy.ts";
import { settleMention } from "../../../text/paths.ts";
import { conforms, readInput } from "../../../workspace/input.ts";
import type { ToolDeclaration } from "../../../workspace/tool.ts";

type Fields = Record<string, unknown>;

/** By the arguments as they were written. */
const preparedFor = new WeakMap<object, Fields>();
/** What no hook is shown, and the runner must still name. */
const straysOf = new WeakMap<object, Fields>();

const itemsOf = ({ edits }: Fields): Fields[] => (Array.isArray(edits) ? edits.filter(isRecord) : []);

function operationOf(item: Fields): Fields {
  return Object.values(item).find(isRecord) ?? {};
}

const textFieldOf = (operation: Fields) => ("new_body" in operation ? "new_body" : "new_text");

/** Some hooks strip a leading `@`, as Pi does, and some do not. All must judge the file that we will open. */
function withSettledPaths(input: Fields, cwd: string): Fields {
  const settled = structuredClone(input);
  const settle = (path: unknown) => (typeof path === "string" ? settleMention(path, cwd) : path);
  for (const fields of [settled, ...itemsOf(settled).map(operationOf)]) {
    for (const name of ["path", "from_path", "also"]) {
      const given = fields[name];
      if (given !== undefined) fields[name] = Array.isArray(given) ? given.map(settle) : settle(given);
    }
  }
  return settled;
}

/** A result quotes the paths as they were written, unless a hook has changed the call. */
export function withWrittenPaths(written: unknown, hooked: unknown, cwd: string): unknown {
  const prepared = isRecord(written) ? preparedFor.get(written) : undefined;
  return prepared && isDeepStrictEqual(withSettledPaths(prepared, cwd), hooked) ? prepared : hooked;
}

/**
 * `linesOf` gives the text that an operation takes from another file, if that can be told at once. `keptFor`
 * gives the arguments that a bare retry stands for, since those are what a hook must judge.
 */
export function prepareArguments(
  tool: ToolDeclaration,
  given: unknown,
  policy: Policy,
  cwd: string,
  linesOf: (operation: Fields) => string | undefined,
  keptFor: (input: Fields) => Fields | undefined,
): Fields {
  const { input, notes, strays, fault } = readInput(tool, given, policy);
  // Pi would coerce these, so that null became a word, or refuse them in words that hide the outcome.
  if (fault && !conforms(tool.input(policy), input))
    throw new Error(
      [tool.effect === "changes" && NOTHING_WRITTEN, fault.message, fault.hint, ...notes].filter(Boolean).join(" "),
    );
  if (!fault) Object.assign(input, structuredClone(keptFor(input)));
  for (const item of itemsOf(input)) {
    const operation = operationOf(item);
    if (operation.old_text !== undefined) item.oldText = operation.old_text;
    item.newText = operation[textFieldOf(operation)] ?? linesOf(operation) ?? "";
  }
  if (isRecord(given)) {
    preparedFor.set(given, input);
    straysOf.set(given, strays);
  }
  return withSettledPaths(input, cwd);
}

/** The arguments to run with: those that were written, unless a hook has changed what it was shown. */
export function argumentsAfterHooks(written: unknown, hooked: unknown): unknown {
  const prepared = isRecord(written) ? preparedFor.get(written) : undefined;
  if (prepared && isDeepStrictEqual(prepared, hooked)) return written;
  if (!isRecord(hooked)) return hooked;
  const strays = isRecord(written) ? straysOf.get(written) : undefined;
  if (!Array.isArray(hooked.edits)) return { ...strays, ...hooked };
  const before = itemsOf(prepared ?? {});
  const edits = itemsOf(hooked).map((given, at) => {
    const { oldText, newText, ...item } = given;
    const [[kind] = []] = Object.entries(item);
    const operation = { ...operationOf(item) };
    if (kind === undefined) return given;
    if (!isRecord(item[kind])) return item;
    if (before[at] && oldText !== before[at].oldText) operation.old_text = oldText;
    if (before[at] && newText !== before[at].newText) operation[textFieldOf(operation)] = newText;
    return { ...item, [kind]: operation };
  });
  return { ...strays, ...hooked, edits };
}

/** The texts that the hooks were told a call brings in. */
export function announcedTexts(hooked: unknown): Set<unknown> {
  return new Set(itemsOf(isRecord(hooked) ? hooked : {}).map(({ newText }) => newText));
}
