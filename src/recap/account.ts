// What a session's requests cost, and what they would have cost with text that was kept from them.
import type { Prices } from "./decide.ts";

/** One answered request, in tokens. */
export interface Request {
  /** A price may depend on the size of the request. */
  pricesAt(prompt: number): Prices;
  prompt: number;
  /** The part of the prompt that came from the cache. */
  cached: number;
  output: number;
  /** How much more would have been added since the request before. Negative if less. */
  spared: number;
  /** It is the first after a recap that shortened it by `left`. */
  recap?: { left: number; wasWarm: boolean };
  /** It is the first after the host's compaction. */
  isCompacted?: boolean;
}

/** When the host compacts, and how much it then keeps. */
export interface Room {
  limit: number;
  kept: number;
  /** False if the user has turned that off. */
  compacts: boolean;
}

/** The host's summariser is sent the history with its long results cut. */
const SUMMARY = { shareSent: 0.4, written: 1500 };

const costOf = ({ write, read, output }: Prices, prompt: number, cached: number, written: number) =>
  cached * read + (prompt - cached) * write + written * output;

/** The bill, and the bill with no recap and nothing spared. There the host would have compacted at its limit. */
export function account(requests: Request[], { limit, kept }: Room): { spent: number; spentWithout: number } {
  let [spent, spentWithout] = [0, 0];
  let last = { prompt: 0, without: 0 };
  for (const { pricesAt, prompt, cached, output, spared, recap, isCompacted } of requests) {
    const grown = last.without + prompt - last.prompt + (recap?.left ?? 0) + spared;
    let without = isCompacted ? prompt : Math.max(0, grown);
    const wasHit = recap ? recap.wasWarm : cached > last.prompt / 2;
    let cachedWithout = wasHit && !isCompacted ? last.without - (recap ? 0 : last.prompt - cached) : cached;
    if (without > limit && without > prompt) {
      spentWithout += costOf(pricesAt(0), without * SUMMARY.shareSent, 0, SUMMARY.written);
      [without, cachedWithout] = [(requests[0]?.prompt ?? 0) + SUMMARY.written + kept, 0];
    }
    spent += costOf(pricesAt(prompt), prompt, cached, output);
    spentWithout += costOf(pricesAt(without), without, Math.max(0, Math.min(cachedWithout, without)), output);
    last = { prompt, without };
  }
  return { spent, spentWithout };
}
