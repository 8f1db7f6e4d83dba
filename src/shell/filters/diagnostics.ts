/** A row under a line of source that only points at a column, which the diagnostic's location also gives. */
export const BARE_POINTER = /^ +[|│╵][ |/_^~+-]*$/;

/**
 * Puts neighbouring diagnostics of one file under its name. `pattern` captures the file, the position and the rest.
 * Indented lines continue a diagnostic; any other line ends the group.
 */
export function groupByFile(lines: string[], pattern: RegExp): string[] {
  const result: string[] = [];
  let first: { index: number; file: string; row: string } | undefined;
  for (const line of lines) {
    const [, file, position, rest] = pattern.exec(line) ?? [];
    if (file === undefined) {
      if (!/^\s/.test(line)) first = undefined;
      result.push(line);
    } else if (file === first?.file) {
      result[first.index] = `${file}\n${first.row}`;
      result.push(`${position} ${rest}`);
    } else {
      first = { index: result.length, file, row: `${position} ${rest}` };
      result.push(line);
    }
  }
  return result.flatMap((line) => line.split("\n"));
}
