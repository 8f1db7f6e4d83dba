/** The anchor of a line, computed apart from the product. */
export function anchor(line, content) {
  let hash = 0x811c9dc5n;
  for (const byte of Buffer.from(content)) hash = ((hash ^ BigInt(byte)) * 0x01000193n) & 0xffffffffn;
  return `${line}:${(hash & 0xfffn).toString(16).padStart(3, "0")}`;
}

export const row = (line, content) => `${anchor(line, content)}|${content}`;

/** The rows in a tool's text. */
export function rowsIn(text) {
  return [...text.matchAll(/^(>>> )?((\d+):[0-9a-f]{3})\|(.*)$/gm)].map(([, mark, anchor, line, content]) => ({
    anchor,
    line: Number(line),
    content,
    marked: mark !== undefined,
  }));
}

export const setLine = (anchor, new_text) => ({ set_line: { anchor, new_text } });
export const insertAfter = (anchor, new_text) => ({ insert_after: { anchor, new_text } });
export const replaceLines = (start_anchor, end_anchor, new_text) => ({
  replace_lines: { start_anchor, end_anchor, new_text },
});
export const replace = (old_text, new_text, all = false) => ({ replace: { old_text, new_text, ...(all && { all }) } });

const transfer =
  (kind) =>
  (start_anchor, end_anchor, after_anchor, from_path = "") => ({
    [kind]: { start_anchor, end_anchor, after_anchor, ...(from_path && { from_path }) },
  });
export const moveLines = transfer("move_lines");
export const copyLines = transfer("copy_lines");

export const numbered = (count, make = (line) => `line ${line}`) =>
  Array.from({ length: count }, (_, index) => `${make(index + 1)}\n`).join("");
