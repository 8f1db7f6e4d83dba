/** Counting stops at `most`. */
export function countLines(text: string, most = Number.POSITIVE_INFINITY): number {
  let count = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at !== -1 && count < most; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
