// In a large file most lines are as they were. Comparing bytes finds those much sooner than hashing each line does.
import type { Span, TextFile } from "../text/text-file.ts";
import type { Run } from "./change-set.ts";

const STRIDE = 1000;
const PROBE_LINES = 32;
const MAX_PROBES = 16;

/** Another copy of a run could lie only as far off as the file has room, and its probe with it. */
function standsOnce({ bytes, starts }: TextFile, probe: Buffer, probeLine: number, run: Span): boolean {
  const [at = 0, start = 0, end = 0] = [starts[probeLine], starts[run.start], starts[run.end]];
  const around = bytes.subarray(at - start, at + probe.length + bytes.length - end);
  return around.indexOf(probe) === start && !around.includes(probe, start + 1);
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
    const found = fresh.lineAt(fresh.bytes.indexOf(probe));
    let [from, to, length] = [at, found, PROBE_LINES];
    if (!isSame(from, to, length)) continue;
    for (let step = 1024; step >= 1; step /= 2) {
      while (isSame(from + length, to + length, step)) length += step;
      while (isSame(from - step, to - step, step)) [from, to, length] = [from - step, to - step, length + step];
    }
    const isOnce = (file: TextFile, line: number, start: number) =>
      standsOnce(file, probe, line, { start, end: start + length });
    if (length >= STRIDE && isOnce(old, at, from) && isOnce(fresh, found, to)) stretches.push({ from, to, length });
    at = from + length;
  }
  return stretches;
}
