import { isRecord } from "../../base/guards.ts";
import { plural } from "../../base/plural.ts";
import type { Findings, Parser } from "../findings.ts";
import { linesWithOffsets } from "../line-index.ts";
import { shorten } from "../signature.ts";

const MAX_KEYS = 100;
/** Records are parsed up to this offset, and only counted after it. */
const MAX_PARSED = 2 * 1024 * 1024;

export const parse: Parser = ({ text }) => {
  const keys = new Set<string>();
  const problems: NonNullable<Findings["problems"]> = [];
  let records = 0;
  for (const { line, start } of linesWithOffsets(text)) {
    if (!line.trim()) continue;
    records++;
    if (start > MAX_PARSED || problems.length >= 100) continue;
    try {
      const value: unknown = JSON.parse(line);
      if (isRecord(value)) for (const key of Object.keys(value)) if (keys.size < MAX_KEYS) keys.add(key);
    } catch {
      problems.push({ at: start, message: "this line is not one JSON value" });
    }
  }
  const fields = keys.size > 0 ? `; keys include ${shorten([...keys].join(", "), 1000)}` : "";
  return { declarations: [], problems, note: `${plural(records, "record")}${fields}` };
};
