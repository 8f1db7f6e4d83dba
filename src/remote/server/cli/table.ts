import { homedir } from "node:os";
import { sep } from "node:path";
import { plainText } from "../../plain-text.ts";

/** Names come from sessions, and so from anyone: each cell becomes one line of plain text. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => plainText(cell).replace(/\s+/g, " ")));
  const widthOf = (column: number) => cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = cells[0]?.map((_, column) => widthOf(column)) ?? [];
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return cells.map((row) => line(row).trimEnd()).join("\n");
}

export function shortPath(path: string): string {
  return `${path}${sep}`.startsWith(`${homedir()}${sep}`) ? `~${path.slice(homedir().length)}` : path;
}

/** The end of a session's id. Pi's ids start with the time, so that many share their start. */
export const shortId = (id: string) => id.slice(-8);
