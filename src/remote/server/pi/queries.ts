import type { SessionEntry, SessionStats } from "@earendil-works/pi-coding-agent";
import { branchOf } from "../../protocol/entries.ts";
import type { Snapshot } from "../../protocol/frames.ts";
import type { PiSource } from "./source.ts";

export type PiStatus = Pick<Snapshot, "sessionState" | "stats">;

/** Calls back with nothing if Pi dies first. */
export function fetchStatus(source: PiSource, onStatus: (status?: PiStatus) => void): void {
  let stats: SessionStats | undefined;
  source.request({ type: "get_session_stats" }, (response) => {
    if (response.success && response.command === "get_session_stats") stats = response.data;
  });
  source.request({ type: "get_state" }, (response) => {
    onStatus(response.success && response.command === "get_state" ? { sessionState: response.data, stats } : undefined);
  });
}

/** Calls back with an error, or at the point of Pi's stream that the branch reaches: no event is missed or doubled. */
export function fetchBranch(
  source: PiSource,
  onBranch: (branch: SessionEntry[] | string) => void,
  leafId?: string,
): void {
  source.request({ type: "get_entries" }, (response) => {
    if (!response.success) onBranch(response.error);
    else if (response.command === "get_entries")
      onBranch(branchOf(response.data.entries, leafId ?? response.data.leafId));
  });
}
