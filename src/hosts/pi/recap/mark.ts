// All that a session stores of a recap. Its text is made again from the real history for each request.
// Sessions store this: add fields, never change them.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../../base/guards.ts";

export const RECAP_ENTRY = "hashline-recap";

export interface RecapMark {
  /** For the person. */
  line: string;
  /** The entry of the first reply that stays whole. */
  firstKept: string;
  /** The request's tokens without this recap and with it, as estimated then. */
  before: number;
  after: number;
  /** The provider still had the request before. */
  wasWarm: boolean;
}

export function markIn(entry: SessionEntry): RecapMark | undefined {
  if (entry.type !== "custom" || entry.customType !== RECAP_ENTRY || !isRecord(entry.data)) return undefined;
  const { line, firstKept, before, after, wasWarm } = entry.data;
  return typeof firstKept === "string"
    ? { line: String(line), firstKept, before: Number(before), after: Number(after), wasWarm: wasWarm === true }
    : undefined;
}
