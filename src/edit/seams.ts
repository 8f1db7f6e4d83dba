import type { Span } from "../text/text-file.ts";

/**
 * Seam `i` is where line `i` follows line `i - 1`, and holds the time when it came to. So a range whose seams are all
 * older than its anchors has the inside that it had then.
 */
export class Seams {
  /** 0: as it always was. Negative: an outside change that has not been shown. Absent until the first change. */
  #times: Int32Array | undefined;
  #hasUnseen = false;

  get hasUnseen(): boolean {
    return this.#hasUnseen;
  }

  /** `destinations` holds each old line's new index, or a negative number if it is gone. */
  follow(destinations: Int32Array, lineCount: number, now: number, unseen: boolean): void {
    const old = this.#times;
    const times = new Int32Array(lineCount + 1).fill(unseen ? -now : now);
    for (let from = 0, expected = 0; from <= destinations.length; from++) {
      const to = from < destinations.length ? (destinations[from] as number) : lineCount;
      const time = old ? (old[from] as number) : 0;
      if (to >= 0 && (to === expected || time < 0)) times[to] = time;
      expected = to >= 0 ? to + 1 : -1;
    }
    this.#times = times;
    this.#hasUnseen = (unseen || this.#hasUnseen) && times.some((time) => time < 0);
  }

  markSeen(seams: number[]): void {
    const times = this.#times;
    if (!times || !this.#hasUnseen) return;
    for (const seam of seams) times[seam] = Math.abs(times[seam] ?? 0);
    this.#hasUnseen = times.some((time) => time < 0);
  }

  /** The seams inside `span` that are newer than `time`, or unseen. */
  disturbedSince({ start, end }: Span, time: number): number[] {
    const found: number[] = [];
    for (let seam = start + 1; this.#times && seam < end; seam++) {
      const at = this.#times[seam] ?? 0;
      if (at < 0 || at > time) found.push(seam);
    }
    return found;
  }

  /** Whether the line came with a change that the model made or was shown. */
  isKnownNew(index: number): boolean {
    return (this.#times?.[index] ?? 0) > 0 && (this.#times?.[index + 1] ?? 0) > 0;
  }
}
