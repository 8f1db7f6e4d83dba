import { quote } from "../../base/quote.ts";
import { ToolError } from "../../base/tool-error.ts";
import { exists, type FilePath } from "../../text/paths.ts";
import type { Files } from "../../workspace/files.ts";
import type { NotebookForm } from "../../workspace/notebooks.ts";
import type { InputOf } from "../define.ts";
import type { read } from "./declaration.ts";

/** One place to read. */
export interface ReadRequest {
  path: FilePath;
  /** A negative one counts from the end. */
  offset?: number | undefined;
  limit?: number | undefined;
  charOffset?: number | undefined;
  symbol?: string | undefined;
  bundle?: "local" | undefined;
  map?: boolean | undefined;
  notebook?: NotebookForm | undefined;
  /** A git revision. */
  rev?: string | undefined;
  /** The call's `path` is this one as it stands, so the host's guards have seen it. */
  named: boolean;
}

const LINE_SUFFIX = /^(.+):(\d+)(?:-(\d*))?$/s;

function limitBetween(first: number, last: number): number {
  if (last >= first) return last - first + 1;
  throw new ToolError("invalid-argument", `The range from line ${first} to line ${last} is reversed.`, {
    hint: "Give the first line, then the last.",
  });
}

/** What a path's ending, `:10-40` or `#symbol`, asks for. A file that really has that name wins. */
function splitEnding(given: string, files: Files): Omit<ReadRequest, "named"> | undefined {
  if (!/[:#]/.test(given) || exists(files.resolve(given).real)) return undefined;
  // A symbol's name may hold a `#` too.
  const cuts = [...given.matchAll(/(?<=.)#(?=.)/g)].slice(0, 8).map(({ index }) => index);
  const cut = cuts.find((at) => exists(files.resolve(given.slice(0, at)).real));
  if (cut !== undefined) return { path: files.resolve(given.slice(0, cut)), symbol: given.slice(cut + 1) };
  const [, path, first, last] = LINE_SUFFIX.exec(given) ?? [];
  if (!path)
    return cuts[0] === undefined
      ? undefined
      : { path: files.resolve(given.slice(0, cuts[0])), symbol: given.slice(cuts[0] + 1) };
  const offset = Math.max(1, Number(first));
  return { path: files.resolve(path), offset, limit: last ? limitBetween(offset, Number(last)) : undefined };
}

export function requestOf(
  { path, endLine, also: _, ...options }: InputOf<typeof read>,
  files: Files,
  isFirst: boolean,
): ReadRequest {
  const ending = splitEnding(path, files);
  const clash = (["offset", "limit", "symbol"] as const).find(
    (name) => ending?.[name] && options[name] && ending[name] !== options[name],
  );
  if (clash || (endLine && (options.limit || (options.offset ?? 0) < 0))) {
    const cause = clash ? `The path ${quote(path)} and ${clash} disagree.` : "end_line goes with a first line alone.";
    throw new ToolError("invalid-argument", cause, { hint: "Give the place in one way." });
  }
  const limit =
    ending?.limit ?? (endLine ? limitBetween(ending?.offset ?? options.offset ?? 1, endLine) : options.limit);
  return { ...options, path: ending?.path ?? files.resolve(path), ...ending, limit, named: isFirst && !ending };
}
