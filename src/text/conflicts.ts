import { encodeText } from "./encoding.ts";
import type { Span, TextFile } from "./text-file.ts";

const MARKER = /^(?:(<{7}|>{7}|\|{7})(?: |$)|(={7})$)/;

export interface ConflictMarkers {
  /** Each from its `<<<<<<<` to its `>>>>>>>`. */
  conflicts: Span[];
  /** The indexes of markers that belong to no whole conflict. */
  strays: number[];
}

/** Spares most files the slow search for "=======", whose sign stands in nearly every line of code. */
export function conflictsIn(file: TextFile): Span[] {
  return file.bytes.includes(encodeText("<".repeat(7), file.encoding)) ? findConflicts(file).conflicts : [];
}

export function findConflicts(file: TextFile): ConflictMarkers {
  const markers = new Map<number, string>();
  for (const sign of "<|=>") {
    const bytes = encodeText(sign.repeat(7), file.encoding);
    for (let at = file.bytes.indexOf(bytes); at !== -1; ) {
      const index = file.lineAt(at);
      if (at === file.start(index) && MARKER.test(file.text(index))) markers.set(index, sign);
      at = file.bytes.indexOf(bytes, file.start(index + 1));
    }
  }
  const found: ConflictMarkers = { conflicts: [], strays: [] };
  let open: number[] = [];
  for (const [index, sign] of [...markers].sort(([a], [b]) => a - b)) {
    if (sign === "<") found.strays.push(...open.splice(0));
    if (sign !== "<" && open.length === 0) found.strays.push(index);
    else open.push(index);
    if (sign !== ">" || open.length === 0) continue;
    if (open.some((at) => markers.get(at) === "=")) found.conflicts.push({ start: open[0] ?? index, end: index + 1 });
    else found.strays.push(...open);
    open = [];
  }
  found.strays.push(...open);
  return found;
}
