// The distinct rewrites of a replacement over many files. A wrong one hides in a count, and stands out in a list.
import { plural } from "../../../base/plural.ts";
import type { Block } from "../../../report/blocks.ts";
import { decodeText } from "../../../text/encoding.ts";
import { escapeLine } from "../../../text/escape.ts";
import type { Draft } from "../draft.ts";
import type { TextPatch } from "./replace-text.ts";

const MAX_SHOWN = 30;
const MAX_CHARS = 100;
const AROUND_BYTES = 80;
/** The rest of the word that a match lies in, and a sign that makes it a member, a path or a string. */
const BEFORE = /[.\-/'"`#$@]?[\p{L}\p{N}_]*$/u;
const AFTER = /^[\p{L}\p{N}_]*[-/'"`]?/u;

export interface Rewrite {
  old: string;
  new: string;
  count: number;
  /** Where it is first made. */
  path: string;
  line: number;
}

/** Long texts are cut around where they start to differ. */
function describe(old: string, fresh: string): string {
  const [a = "", b = ""] = [old, fresh].map((text) => text.replace(/\r?\n\s*/g, "⏎"));
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const from = shared > MAX_CHARS / 2 ? shared - MAX_CHARS / 4 : 0;
  const clip = (text: string) =>
    (from > 0 ? "…" : "") + text.slice(from, from + MAX_CHARS) + (text.length > from + MAX_CHARS ? "…" : "");
  return escapeLine(`${clip(a)} → ${clip(b) || "nothing"}`.toWellFormed());
}

export class Rewrites {
  readonly #all = new Map<string, Rewrite & { shown: string }>();

  add({ file, path }: Draft, patches: TextPatch[]): void {
    const decode = (from: number, to: number) => decodeText(file.bytes.subarray(from, to), file.encoding);
    for (const { from, to, text } of patches) {
      const index = file.lineAt(from);
      const matched = decode(from, to).replaceAll("\r\n", "\n");
      const [before] = BEFORE.exec(decode(Math.max(file.start(index), from - AROUND_BYTES), from)) ?? [""];
      const [after] = matched.endsWith("\n") ? [""] : (AFTER.exec(decode(to, to + AROUND_BYTES)) ?? [""]);
      const [old, fresh] = [before + matched + after, before + text + after];
      const key = `${old}\0${fresh}`;
      const known = this.#all.get(key);
      if (known) known.count++;
      else this.#all.set(key, { old, new: fresh, count: 1, path: path.absolute, line: index + 1, shown: path.shown });
    }
  }

  /** The commonest first. Of too many, the middle is left out, since a wrong one is likelier to be rare. */
  report(): { blocks: Block[]; rewrites: Rewrite[] } {
    const all = [...this.#all.values()].sort((a, b) => b.count - a.count);
    const left = all.splice(MAX_SHOWN / 3, all.length - MAX_SHOWN);
    const lines = all.map(({ old, new: fresh, count, shown, line }) => {
      const place = all.length > 1 ? ` (${count > 1 ? "first " : ""}${shown}:${line})` : "";
      return `${count}× ${describe(old, fresh)}${place}`;
    });
    if (left.length > 0) lines.splice(MAX_SHOWN / 3, 0, `[${plural(left.length, "more distinct rewrite")}]`);
    return { blocks: [{ kind: "list", lines }], rewrites: all.map(({ shown: _, ...rewrite }) => rewrite) };
  }
}
