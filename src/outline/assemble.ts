import type { Extent, Findings, Lead } from "../languages/findings.ts";
import { CALLABLE_KINDS } from "../languages/kinds.ts";
import { createLineFinder, lineStarts } from "../languages/line-index.ts";
import { signatureOf } from "../languages/signature.ts";
import { type Claim, weighProblems } from "./certainty.ts";
import type { Outline, OutlineSymbol } from "./types.ts";

/** Deeper symbols are dropped, which lets everything else recurse freely. */
const MAX_DEPTH = 100;
const MAX_PROBLEMS = 1000;
const TYPE_KINDS = new Set(["class", "struct", "interface", "trait", "impl", "enum", "extension", "object"]);
const NOTHING_MORE = /[ \t;,]*(?:\r?\n|\r?$|\/\/|\/\*|#|--)/y;
const BEFORE_BLOCK_COMMENT = /[ \t;,]*(?=\/\*)/y;

function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

function skipSpaceBack(text: string, offset: number): number {
  let at = offset;
  while (at > 0 && isSpace(text.charCodeAt(at - 1))) at--;
  return at;
}

/** Widens a declaration over its docs and attributes, and narrows it to its last token. */
function createRangeFinder(text: string, leads: Lead[], starts: number[], lineOf: (offset: number) => number) {
  // A decorator's node may take in the comment after it. Both then end together, and the decorator must win.
  const attributesLast = leads.toSorted((a, b) => Number(a.role === "attribute") - Number(b.role === "attribute"));
  const byEnd = new Map(attributesLast.map((lead) => [skipSpaceBack(text, lead.end), lead]));
  const byStart = new Map(leads.map((lead) => [lead.start, lead]));
  const startsLine = (offset: number) => skipSpaceBack(text, offset) <= (starts[lineOf(offset) - 1] ?? 0);

  /** Steps over words such as `typedef` or `local` that a grammar leaves outside the declaration's node. */
  function withKeywords(offset: number): number {
    const lineStart = starts[lineOf(offset) - 1] ?? 0;
    return offset - lineStart < 200 && /^[\w \t]*$/.test(text.slice(lineStart, offset)) ? lineStart : offset;
  }

  function firstOffset(start: number): number {
    let first = withKeywords(start);
    let cursor = first;
    let touching = true;
    for (;;) {
      const end = skipSpaceBack(text, cursor);
      const lead = byEnd.get(end);
      if (!lead || lead.start >= cursor) return first;
      // Some styles leave a blank line below a member's doc. With no indent it could be the file's header.
      const reach = /^[ \t]\/\*\*[^*]/.test(text.slice(lead.start - 1, lead.start + 4)) ? 2 : 1;
      touching = lead.role === "attribute" || (touching && lineOf(cursor) - lineOf(end - 1) <= reach);
      cursor = lead.role === "attribute" ? withKeywords(lead.start) : lead.start;
      if (lead.role === "attribute" || (lead.role === "doc" && touching && startsLine(cursor))) first = cursor;
    }
  }

  // Grammars of indented languages count the comments after a block as part of it.
  function lastOffset({ start, end }: Extent): number {
    let last = skipSpaceBack(text, end);
    for (let lead = byEnd.get(last); lead && lead.role !== "attribute" && lead.start > start; lead = byEnd.get(last)) {
      last = skipSpaceBack(text, lead.start);
    }
    return Math.max(last, start + 1);
  }

  /** A comment that opens on the last line may close on a later one, or have code after it. */
  function withBlockComment(offset: number): number {
    BEFORE_BLOCK_COMMENT.lastIndex = offset;
    const comment = BEFORE_BLOCK_COMMENT.test(text) ? byStart.get(BEFORE_BLOCK_COMMENT.lastIndex) : undefined;
    return comment ? skipSpaceBack(text, comment.end) : offset;
  }

  return (extent: Extent) => {
    const first = firstOffset(extent.start);
    const last = withBlockComment(lastOffset(extent));
    NOTHING_MORE.lastIndex = last;
    const alone = startsLine(first) && NOTHING_MORE.test(text);
    return { startLine: lineOf(first), endLine: lineOf(last - 1), ...(alone ? {} : { sharesLines: true as const }) };
  };
}

function kindWithin(kind: string, name: string, parent: OutlineSymbol | undefined, owner: string | undefined): string {
  if (!parent || !TYPE_KINDS.has(parent.kind)) return kind === "function" && owner ? "method" : kind;
  if (kind === "function") return name === parent.name ? "constructor" : "method";
  return kind === "variable" ? "field" : kind;
}

/** Nests a parser's findings by their extents and turns offsets into lines. */
export function assemble(language: string, text: string, findings: Findings): Outline {
  const starts = lineStarts(text);
  const lineOf = createLineFinder(starts);
  const rangeOf = createRangeFinder(text, findings.leads ?? [], starts, lineOf);
  const symbols: OutlineSymbol[] = [];
  const claims: Claim[] = [];
  const open: (Extent & { symbol: OutlineSymbol; membersOwner?: string })[] = [];

  const sorted = findings.declarations.toSorted(
    (a, b) => a.start - b.start || b.end - a.end || (a.nameAt ?? 0) - (b.nameAt ?? 0),
  );
  for (const declaration of sorted) {
    const { name, start, end } = declaration;
    // Names that share one statement, as in `int a, b`, are siblings.
    for (let top = open.at(-1); top && (end > top.end || (start === top.start && end === top.end)); top = open.at(-1)) {
      open.pop();
    }
    const parent = open.at(-1);
    const isLocal = parent && CALLABLE_KINDS.has(parent.symbol.kind) && /^(variable|constant)$/.test(declaration.kind);
    if (isLocal || open.length >= MAX_DEPTH) continue;

    // `impl Foo` and `extension Foo` name the owner of their members, and have none themselves.
    const lendsOwner = declaration.kind === "impl" || declaration.kind === "extension";
    const owner = lendsOwner ? undefined : (declaration.owner ?? parent?.membersOwner);
    const symbol: OutlineSymbol = {
      kind: kindWithin(declaration.kind, name, parent?.symbol, owner),
      name,
      signature: declaration.signature ?? signatureOf(text, declaration),
      ...rangeOf(declaration),
      children: [],
      ...(owner ? { owner } : {}),
      ...(declaration.unsure && { unsure: true }),
    };
    if (findings.problems?.length) claims.push({ symbol, declaration, headLine: lineOf(declaration.nameAt ?? start) });
    (parent?.symbol.children ?? symbols).push(symbol);
    open.push({ symbol, start, end, membersOwner: lendsOwner ? declaration.owner : undefined });
  }

  const lastOffset = Math.max(0, skipSpaceBack(text, text.length) - 1);
  const lineAt = (offset: number) => lineOf(Math.min(offset, lastOffset));
  const located = (findings.problems ?? [])
    .toSorted((a, b) => a.at - b.at)
    .map(({ at, end = at, ...problem }) => ({
      ...problem,
      startLine: lineAt(at),
      endLine: lineAt(Math.max(at, end - 1)),
    }));
  const doubtfulLines = weighProblems(
    text,
    claims,
    located.filter(({ harmless }) => !harmless),
  );
  return {
    language,
    symbols,
    partial: doubtfulLines.length > 0,
    ...(doubtfulLines.length > 0 && { doubtfulLines }),
    problems: located
      .slice(0, MAX_PROBLEMS)
      .map(({ startLine, endLine, confined, ...problem }) => ({ line: startLine, ...problem })),
    ...(findings.note ? { note: findings.note } : {}),
  };
}
