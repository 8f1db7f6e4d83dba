// The one line that stands for a call and its result.
import { basename } from "node:path";
import { plural } from "../base/plural.ts";
import { listSome } from "../base/quote.ts";
import { escapeLine } from "../text/escape.ts";
import { type PastCall, textIn } from "./history.ts";

const SUBJECT_CHARS = { start: 60, end: 20 };
const MAX_PATHS = 6;
const MAX_PATH_CHARS = 300;
/** A result as short as this says more than its size would, as a user's answer to a question does. */
const MAX_QUOTED_CHARS = 60;
/** These say what a call is about with no need of their names. */
const SUBJECTS = ["command", "pattern", "query", "url", "symbol", "rev"];

/** Empty for a call that worked and said much. */
function outcomeOf({ result, isError, outcome }: PastCall): string {
  if (!result) return "no result";
  if (outcome) return outcome;
  const text = textIn(result).trim();
  const pictures = result.filter(({ type }) => type === "image").length;
  return [
    isError && "failed",
    text.length <= MAX_QUOTED_CHARS && JSON.stringify(text),
    pictures > 0 && plural(pictures, "picture"),
  ]
    .filter(Boolean)
    .join(", ");
}

/** Writes the lines of one recap, in order. */
export class CallLines {
  /** The latest path with each file name. */
  readonly #paths = new Map<string, string>();
  /** Where the latest command that began with `cd` went. */
  #folder: string | undefined;

  lineOf(call: PastCall): string {
    const named = [call.tool, this.#subjectOf(call.arguments), this.#placesOf(call.arguments)].filter(Boolean);
    return escapeLine([named.join(" "), outcomeOf(call)].filter(Boolean).join(" → ")).toWellFormed();
  }

  /** What a call wrote into a file is left out whole, since models copy a shortened text into files. */
  #subjectOf(given: PastCall["arguments"]): string {
    const named = SUBJECTS.flatMap((key) => (typeof given[key] === "string" ? [given[key]] : []));
    const isKnown = named.length > 0 || typeof given.path === "string";
    const subject = isKnown ? this.#shortenFolder(named.join(" ")) : JSON.stringify(given).slice(1, -1);
    // The end of a command says what became of its output.
    const ends = `${subject.slice(0, SUBJECT_CHARS.start)}…${subject.slice(-SUBJECT_CHARS.end)}`;
    return (subject.length > SUBJECT_CHARS.start + SUBJECT_CHARS.end ? ends : subject).replace(/\s+/g, " ");
  }

  #placesOf({ path, offset, also }: PastCall["arguments"]): string {
    if (typeof path !== "string") return "";
    const first = this.#shorten(path) + (Number(offset) > 1 ? `:${Number(offset)}` : "");
    const others = [also].flat().filter((other) => typeof other === "string");
    // A path that is not shown must not be what a later "…/name" means.
    return listSome(
      [first, ...others.map((other, at) => (at + 1 < MAX_PATHS ? this.#shorten(other) : other))],
      MAX_PATHS,
    );
  }

  /** Some models begin every command so, which would leave no room for the rest. */
  #shortenFolder(command: string): string {
    return command.replace(/^cd (\S{8,}) &&/, (whole, folder: string) => {
      const isRepeated = folder === this.#folder;
      this.#folder = folder;
      return isRepeated ? "cd … &&" : whole;
    });
  }

  /** Paths are much of a recap, and most have come before. */
  #shorten(path: string): string {
    const name = basename(path);
    const isRepeated = this.#paths.get(name) === path && path.length > name.length + 8;
    this.#paths.set(name, path);
    return isRepeated ? `…/${name}` : path.slice(0, MAX_PATH_CHARS);
  }
}
