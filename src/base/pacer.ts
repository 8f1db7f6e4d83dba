import { setImmediate as nextTurn } from "node:timers/promises";
import { throwIfAborted } from "./tool-error.ts";

const SLICE_MS = 10;

/**
 * Synchronous file calls are several times faster than promised ones. Awaiting the returned function between them
 * gives the event loop a turn every few milliseconds, and is where an abort takes effect.
 */
export function createPacer(signal: AbortSignal | undefined): () => Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  return async () => {
    if (performance.now() > sliceEnd) {
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    throwIfAborted(signal);
  };
}
