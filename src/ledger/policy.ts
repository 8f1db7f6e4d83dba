import type { Settings } from "../settings/load.ts";

/** How much a host can know of what was shown, and how much it forgives. */
export interface Policy {
  /** Anchors are checked against the ledger. One that cannot remember checks only the hash at the line. */
  remembers: boolean;
  /** Slips are mended, all operations are offered, and every result gives anchors that are followed through edits. */
  lenient: boolean;
  rows: Settings["rows"];
}

/** Tracked by default; strict by the settings; stateless for a process that serves one call. */
export function policyOf({ edit, rows }: Settings, { stateless = false } = {}): Policy {
  return { remembers: !stateless, lenient: !edit.strict, rows: stateless || edit.strict ? "hashed" : rows };
}
