import { listSome } from "../../base/quote.ts";
import type { ListBlock, Source } from "../../report/blocks.ts";
import type { Hit } from "../../search/text/find-lines.ts";
import type { ToolContext } from "../../workspace/tool.ts";
import { symbolsOfHits } from "../shared/match-rows.ts";
import { describeSymbol, symbolRef } from "../shared/structure.ts";

const MAX_LINES_NAMED = 10;

/** A file's path, then a line for each symbol that holds matches. `groups` has an entry for each of those lines. */
export async function namesOfMatches(source: Source, hits: Hit[], context: ToolContext) {
  const enclosing = await symbolsOfHits(source, hits, context);
  const placed = hits.map((hit, at) => ({ hit, match: enclosing?.[at] }));
  const groups = [...Map.groupBy(placed, ({ match }) => match?.symbol).values()].map((same) => {
    const match = same[0]?.match;
    const title = match ? describeSymbol(match) : enclosing ? "top level" : "no symbols known";
    const starts = [...new Set(same.map(({ hit }) => String(hit.line)))];
    const line = `[${title}] at ${listSome(starts, MAX_LINES_NAMED)}`;
    return { line, hits: same.map(({ hit }) => hit), symbol: match && symbolRef(match) };
  });
  const block: ListBlock = {
    kind: "list",
    lines: [source.path.shown, ...groups.map(({ line }) => line)],
    of: { source, symbols: [...new Set(groups.flatMap(({ symbol }) => symbol?.name ?? []))] },
  };
  return { block, groups };
}
