import type { Declaration } from "../findings.ts";
import { shorten } from "../signature.ts";

export interface Headings {
  declarations: Declaration[];
  /** Level 1 is the highest. `mark` stands before the title in a map. */
  add(level: number, title: string, start: number, mark?: string): void;
}

/** A heading's range is its whole section, up to the next heading of its level or above. */
export function collectHeadings(text: string): Headings {
  const declarations: Declaration[] = [];
  const open: { level: number; section: Declaration }[] = [];
  return {
    declarations,
    add(level, title, start, mark = "") {
      for (let top = open.at(-1); top && top.level >= level; top = open.at(-1)) {
        top.section.end = start;
        open.pop();
      }
      const name = shorten(title, 200);
      const section = { kind: "heading", name, signature: mark + name, start, end: text.length };
      open.push({ level, section });
      if (name) declarations.push(section);
    },
  };
}
