import { tryEncodeText } from "../../../text/encoding.ts";
import type { TextFile } from "../../../text/text-file.ts";

/** This much of a text tells it from nearly all others. */
const KEY_BYTES = 96;
/** A text that is in more lines than this is searched for by itself. */
const MAX_LINES = 256;

interface State {
  next: Map<number, State>;
  /** The state of the longest key start that this one ends in. */
  back: State | undefined;
  /** The lines that hold the key that ends here, if one does. */
  lines: number[] | undefined;
  /** The nearest state on the way back where a key ends. */
  found: State | undefined;
}

const newState = (): State => ({ next: new Map(), back: undefined, lines: undefined, found: undefined });

/**
 * For each text, the lines where it can start, or undefined if it must be searched for everywhere. All are found in
 * one pass (Aho-Corasick), so that many replacements cost the file's size once and not once each.
 */
export function candidateLines(file: TextFile, texts: string[]): Map<string, number[] | undefined> {
  const root = newState();
  const keys = texts.map((text) => {
    const lines = text.split(/\r?\n/);
    const offset = lines.reduce((best, line, at) => (line.length > (lines[best]?.length ?? 0) ? at : best), 0);
    let state = root;
    for (const byte of tryEncodeText(lines[offset] ?? "", file.encoding)?.subarray(0, KEY_BYTES) ?? []) {
      if (!state.next.has(byte)) state.next.set(byte, newState());
      state = state.next.get(byte) ?? root;
    }
    if (state !== root) state.lines ??= [];
    return { text, offset, state };
  });

  const step = (from: State | undefined, byte: number): State => {
    for (let state = from; state; state = state.back) {
      const next = state.next.get(byte);
      if (next) return next;
    }
    return root;
  };
  const queue = [root];
  for (const state of queue) {
    for (const [byte, next] of state.next) {
      next.back = step(state.back, byte);
      next.found = next.back.lines ? next.back : next.back.found;
      queue.push(next);
    }
  }
  for (let line = 0; line < file.lineCount; line++) {
    for (let at = file.start(line), end = file.start(line + 1), state = root; at < end; at++) {
      state = step(state, file.bytes[at] as number);
      for (let key = state.lines ? state : state.found; key?.lines; key = key.found)
        if (key.lines.length <= MAX_LINES && key.lines.at(-1) !== line) key.lines.push(line);
    }
  }
  return new Map(
    keys.map(({ text, offset, state: { lines } }) => [
      text,
      lines && lines.length <= MAX_LINES ? lines.map((line) => line - offset).filter((line) => line >= 0) : undefined,
    ]),
  );
}
