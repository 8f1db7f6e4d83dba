// From what was printed to what the ledger is told.

import type { Version } from "../change/version.ts";
import { type Asked, type Audience, type Delivered, jsonOfSpan } from "../ledger/events.ts";
import type { Block, Delivery, Source } from "../report/blocks.ts";
import type { PrintedLine } from "../report/print.ts";
import { ledgerKeyOf } from "../text/paths.ts";
import { type Row, spansOf } from "../text/rows.ts";
import type { Workspace } from "./workspace.ts";

/** What one result gave of one version. */
export interface Parcel {
  key: string;
  version: Version;
  as: Delivered["as"];
  rows: Row[];
  asked?: Asked | undefined;
  symbols?: string[];
}

/** `lines` are those that arrived. A block's symbols count only if all of it did. */
export function parcelsOf(blocks: Block[], lines: PrintedLine[], delivery: Delivery, isIntact: boolean): Parcel[] {
  const parcels = new Map<string, Parcel>();
  const parcelFor = ({ path, version }: Source, as: Delivered["as"]) => {
    if (!version) return undefined;
    const key = ledgerKeyOf(path);
    const name = `${as} ${version.id} ${key}`;
    if (!parcels.has(name)) parcels.set(name, { key, version, as, rows: [] });
    return parcels.get(name);
  };
  const byBlock = new Map<Block, Parcel>();
  for (const block of blocks) {
    const about = block.kind === "rows" ? block : "of" in block ? block.of : undefined;
    const parcel = about && parcelFor(about.source, block.kind === "rows" ? block.as : "read");
    if (!parcel) continue;
    byBlock.set(block, parcel);
    if (block.kind === "rows" && isIntact) parcel.asked ??= block.asked;
    if (about.symbols && isIntact && !delivery.isCut(block))
      parcel.symbols = [...(parcel.symbols ?? []), ...about.symbols];
  }
  for (const { block, row } of lines) if (row) byBlock.get(block)?.rows.push(row);
  return [...parcels.values()].filter(
    ({ rows, asked, symbols, version }) => rows.length > 0 || asked || symbols || version.lineCount === 0,
  );
}

export function recordParcel(workspace: Workspace, parcel: Parcel, to: Audience, unprinted = false): void {
  const { key, version, as, asked, symbols } = parcel;
  const rows = [...new Map(parcel.rows.map((row) => [row.line, row])).values()].sort((a, b) => a.line - b.line);
  const parts = rows.flatMap(({ line, part }) =>
    part ? [{ line, from: part.from, ...(part.to < part.length && { to: part.to }) }] : [],
  );
  const event: Delivered = {
    type: "delivered",
    key,
    version: { id: version.id, lineCount: version.lineCount },
    to,
    as,
    ...(unprinted && { unprinted }),
    ...(workspace.options.blind && to === "model" && { blind: true }),
    spans: spansOf(rows.map(({ line }) => line - 1)).map(jsonOfSpan),
    hashes: rows.map(({ hash }) => hash).join(""),
    ...(parts.length > 0 && { parts }),
    ...(asked && { asked }),
    ...(symbols && { symbols }),
  };
  workspace.versions.put(key, version);
  workspace.record(event);
}
