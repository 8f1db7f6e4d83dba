/** The anchor that a model writes for a numbered row: its number and its first word or sign, if it has one. */
export function numberedAnchor(line, content) {
  return `${line}|${/\w+|\S/.exec(content)?.[0] ?? ""}`;
}

/** The rows of either format in a tool's text, each with the anchor that a model would write for it. */
export function shownRows(text) {
  const rows = text.matchAll(/^(>>> )?(\d+)(?::([0-9a-f]{3})\||\t)(.*)$/gm);
  return Array.from(rows, ([, mark, line, hash, content]) => ({
    anchor: hash ? `${line}:${hash}` : numberedAnchor(line, content),
    line: Number(line),
    content,
    marked: mark !== undefined,
  }));
}
