// In a large file most lines are as they were. Comparing bytes finds those much sooner than hashing each line does.
import type { TextFile } from "../text/text-file.ts";
import type { Run } from "./change-set.ts";

const STRIDE = 1000;
const PROBE_LINES = 32;
const MAX_PROBES = 16;

function onlyLineOf(bytes: Buffer, file: TextFile): number | undefined {
  const at = file.bytes.indexOf(bytes);
  if (at === -1 || file.bytes.indexOf(bytes, at + 1) !== -1) return undefined;
  return file.start(file.lineAt(at)) === at ? file.lineAt(at) : undefined;
}

/** Some of the long runs that are the same to the byte, and stand once in each file. */
export function unchangedStretches(old: TextFile, fresh: TextFile): Run[] {
  const isSame = (from: number, to: number, length: number) =>
    Math.min(from, to) >= 0 &&
    from + length <= old.lineCount &&
    to + length <= fresh.lineCount &&
    old.slice({ start: from, end: from + length }).equals(fresh.slice({ start: to, end: to + length }));

  const stretches: Run[] = [];
  for (let [at, probes] = [STRIDE, 0]; at + STRIDE < old.lineCount && probes < MAX_PROBES; at += STRIDE, probes++) {
    const probe = old.slice({ start: at, end: at + PROBE_LINES });
    let [from, to, length] = [at, onlyLineOf(probe, fresh), PROBE_LINES];
    if (to === undefined || onlyLineOf(probe, old) !== at) continue;
    for (let step = 1024; step >= 1; step /= 2) {
      while (isSame(from + length, to + length, step)) length += step;
      while (isSame(from - step, to - step, step)) [from, to, length] = [from - step, to - step, length + step];
    }
    if (length >= STRIDE) stretches.push({ from, to, length });
    at = from + length;
  }
  return stretches;
}
