import type { Block, Delivery, ListBlock, RowsBlock, ShownRow } from "./blocks.ts";
import { type PrintedLine, printBlock, printRow } from "./print.ts";
import type { RowFormat } from "./row-format.ts";

/** A bound on the sum of some measure over a result's lines. */
export interface Limit {
  most: number;
  /** `text` is the line as it is printed. */
  measure(text: string, line: PrintedLine): number;
}

export type Budget = Limit[];

export function budgetOf({ maxLines, maxBytes }: { maxLines: number; maxBytes: number }): Budget {
  return [
    { most: maxLines, measure: () => 1 },
    // The last line has no line break.
    { most: maxBytes + 1, measure: (line) => Buffer.byteLength(line) + 1 },
  ];
}

export interface Fitted {
  delivery: Delivery;
  lines: PrintedLine[];
}

/** A block that can be cut, and how much of it is in. */
interface Share {
  block: RowsBlock | ListBlock;
  rest: Iterator<ShownRow | string>;
  taken: (ShownRow | string)[];
  cut: boolean;
}

const CUT_NOTE = "[Cut here to fit the limit on results.]";

/** Counts lines against every limit at once. */
function createMeter(budget: Budget) {
  const room = budget.map(({ most }) => most);
  return {
    isOver: () => room.some((left) => left < 0),
    add(lines: PrintedLine[], sign = 1): void {
      budget.forEach(({ measure }, at) => {
        for (const line of lines) room[at] = (room[at] ?? 0) - sign * measure(line.label + line.text, line);
      });
    },
  };
}

/** For a budget that is too small even for the notes. */
function clip(lines: PrintedLine[], budget: Budget): PrintedLine[] {
  const meter = createMeter(budget);
  const kept: PrintedLine[] = [];
  for (const line of lines) {
    meter.add([line]);
    if (meter.isOver()) break;
    kept.push(line);
  }
  // The last line that is left ends in a sign of the cut, and shrinks until that fits.
  const last = kept.pop() ?? lines[0];
  for (let length = last?.text.length ?? 0; last && length > 0; length = Math.floor(length * 0.9)) {
    const ending = { ...last, text: `${last.text.slice(0, length - 1).toWellFormed()}…` };
    const all = createMeter(budget);
    all.add([...kept, ending]);
    if (!all.isOver()) return [...kept, ending];
  }
  return kept;
}

/**
 * Decides what of `blocks` is delivered. Notes and warnings stay whole. Rows and lists fill the rest, one after the
 * other or, with `evenly`, in turns. Whatever is cut is named, by a tally or else here.
 */
export function fit(blocks: Block[], budget: Budget, format: RowFormat, evenly = false): Fitted {
  const shares = new Map<Block, Share>();
  for (const block of blocks) {
    if (block.kind !== "rows" && block.kind !== "map" && block.kind !== "list") continue;
    const rest = (block.kind === "rows" ? block.rows : block.lines)[Symbol.iterator]();
    shares.set(block, { block, rest, taken: [], cut: false });
  }
  const delivery: Delivery = {
    rowsOf: (block) =>
      (shares.get(block)?.taken ?? []).filter((item) => typeof item !== "string").sort((a, b) => a.line - b.line),
    countOf: (block) => shares.get(block)?.taken.length ?? 0,
    isCut: (block) => shares.get(block)?.cut ?? false,
  };
  const linesOf = ({ block, taken }: Share, item: ShownRow | string): PrintedLine[] => {
    if (typeof item === "string" || block.kind !== "rows")
      return [{ kind: block.kind, label: "", text: String(item), block }];
    // Gaps are known only once all rows are in.
    return printRow(block, item, taken.length > 0 ? { ...item, line: item.line - 1 } : undefined, format);
  };

  const meter = createMeter(budget);
  for (const block of blocks)
    if (!shares.has(block) && block.kind !== "tally") meter.add(printBlock(block, delivery, format));
  const order: Share[] = [];
  const takeOne = (share: Share): boolean => {
    const { done, value } = share.rest.next();
    if (done) return false;
    if (budget.length > 0) meter.add(linesOf(share, value));
    share.cut = meter.isOver();
    if (share.cut) return false;
    share.taken.push(value);
    order.push(share);
    return true;
  };
  if (evenly) for (let open = [...shares.values()]; open.length > 0; ) open = open.filter(takeOne);
  else for (const share of shares.values()) while (takeOne(share));

  const told = new Set(blocks.flatMap((block) => (block.kind === "tally" ? block.about : [])));
  for (;;) {
    const lines = blocks.flatMap((block): PrintedLine[] => [
      ...printBlock(block, delivery, format),
      ...(delivery.isCut(block) && !told.has(block)
        ? [{ kind: "note" as const, label: "", text: CUT_NOTE, block }]
        : []),
    ]);
    const exact = createMeter(budget);
    exact.add(lines);
    if (!exact.isOver()) return { delivery, lines };
    if (order.length === 0) return { delivery, lines: clip(lines, budget) };
    for (let share = order.pop(); share; share = exact.isOver() ? order.pop() : undefined) {
      exact.add(linesOf(share, share.taken.pop() ?? ""), -1);
      share.cut = true;
    }
  }
}
