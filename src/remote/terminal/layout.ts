// Choices and tables as plain lines, for both the full screen and line mode.
import type { Choice } from "../client/commands.ts";

const LABEL_CHARACTERS = 70;

export function choiceLine({ label, detail }: Choice): string {
  const line = label.replace(/\s+/g, " ");
  const short = line.length > LABEL_CHARACTERS ? `${line.slice(0, LABEL_CHARACTERS)}…` : line;
  return detail ? `${short} (${detail})` : short;
}

export function tableText(rows: [string, string][]): string {
  const width = Math.min(18, Math.max(...rows.map(([label]) => label.length)));
  return rows.map(([label, text]) => `${label.padEnd(width)} ${text}`).join("\n");
}
