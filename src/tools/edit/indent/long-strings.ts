// The strings that run over several lines. They are found by their quotes, with no parser.
import { countBelow } from "../../../base/bisect.ts";
import type { Span } from "../../../text/text-file.ts";
import { programOf } from "../../shared/structure.ts";
import type { Draft } from "../draft.ts";

/** Its lines but the first, whose margin is not in it. */
export interface LongString extends Span {
  isDoc: boolean;
}

const SLASHES = String.raw`//.*|/\*[^]*?\*/`;
const HASH = String.raw`(?<![$\{\w])#.*`;
const quoted = (quote: string, others = "") =>
  `${quote}[^${quote}${others}\\\\]*(?:\\\\[^][^${quote}${others}\\\\]*)*${quote}`;
const SHORT = `${quoted('"', "\\n")}|${quoted("'", "\\n")}`;
const [DOUBLE, SINGLE, TEMPLATE] = [quoted('"'), quoted("'"), quoted("`")];
const CHARACTER = String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,8})'`;
const TRIPLE = `"""[^]*?"""|'''[^]*?'''`;
const HEREDOC = String.raw`<<<?[-~]?(?: ?['"]| (?=[A-Z]))?(?<tag>[A-Za-z_]\w*)\b.*\n[^]*?^[ \t]*\k<tag>\b`;

/** By a file's ending: what only hides quotes, and what is a string. */
const KINDS: [RegExp, string, string][] = [
  [/\.(?:py[iw]?|bzl|toml|exs?|graphql|gql)$/, HASH, `${TRIPLE}|${SHORT}`],
  [
    /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/,
    String.raw`${SLASHES}|(?<=[(,=:]\s?)/(?:[^/\\\n]|\\.)+/`,
    `${TEMPLATE}|${SHORT}`,
  ],
  [/\.go$/, SLASHES, String.raw`\x60[^\x60]*\x60|${SHORT}`],
  [/\.rs$/, `${SLASHES}|${CHARACTER}`, `\\bb?r(?<marks>#*)"[^]*?"\\k<marks>|${DOUBLE}`],
  [/\.(?:java|kts?|swift|scala|dart|groovy|gradle|cs)$/, SLASHES, `${TRIPLE}|@\\$?"(?:[^"]|"")*"|${SHORT}`],
  [/\.(?:[ch]|cc|[ch]pp|cxx)$/, SLASHES, String.raw`R"(?<tag>\w*)\([^]*?\)\k<tag>"|${SHORT}`],
  [/\.(?:sh|bash|zsh)$/, String.raw`${HASH}|\\.`, `${HEREDOC}|${DOUBLE}|'[^']*'`],
  [/\.(?:rb|php|pl|tf|hcl)$/, `${HASH}|${SLASHES}`, `${HEREDOC}|${DOUBLE}|${SINGLE}`],
  [/\.lua$/, "--.*", String.raw`\[(?<marks>=*)\[[^]*?\]\k<marks>\]|${SHORT}`],
  [/\.sql$/, String.raw`--.*|/\*[^]*?\*/`, "'[^']*'"],
];

const known = new WeakMap<Draft, LongString[]>();

function findIn({ path, file }: Draft): LongString[] {
  const { name, textOf } = programOf(path);
  const [, hiding, strings] = KINDS.find(([ending]) => ending.test(name.toLowerCase())) ?? [];
  if (!strings) return [];
  const text = textOf(file).replaceAll("\r\n", "\n");
  const breaks = Array.from(text.matchAll(/\n/g), ({ index }) => index);
  return [...text.matchAll(new RegExp(`${hiding}|(?<string>${strings})`, "gm"))].flatMap(({ index, groups }) => {
    const string = groups?.string;
    if (!string?.includes("\n")) return [];
    const [first, last] = [countBelow(breaks, index), countBelow(breaks, index + string.length)];
    const before = text.slice(Math.max(0, index - 200), index);
    const isDoc = /\.py[iw]?$/i.test(name) && /(?:^|:[ \t]*(?:#.*)?\n)\s*r?$/.test(before);
    return { start: first + 1, end: last + 1, isDoc };
  });
}

export function longStringsIn(draft: Draft): LongString[] {
  if (!known.has(draft)) known.set(draft, findIn(draft));
  return known.get(draft) ?? [];
}
