import { indexOfRun } from "./code.ts";

/** The places where a change took out `removed` and put in `added`, between the lines `above` and `below`. */
function hunksOf({ before, after, moved = [] }) {
  const kept = before.filter((line) => after.includes(line) && !moved.includes(line));
  const gap = (lines, above, below) => lines.slice(lines.indexOf(above) + 1, below ? lines.indexOf(below) : undefined);
  return [...kept, undefined]
    .map((below, at) => {
      const above = kept[at - 1];
      return { above, below, removed: gap(before, above, below), added: gap(after, above, below) };
    })
    .filter(({ removed, added }) => removed.length + added.length > 0);
}

/** Deleted lines may go back anywhere in the gap that has opened between their neighbours, or beside either. */
function placesFor({ above, below, added }, lines) {
  if (added.length > 0) return [indexOfRun(lines, added)].filter((at) => at !== -1);
  const afterAbove = above ? lines.indexOf(above) + 1 || -1 : 0;
  const beforeBelow = below ? lines.indexOf(below) : lines.length;
  return [...new Set([afterAbove, beforeBelow])].filter((at) => at !== -1);
}

function undoneBy(change, lines) {
  let choices = [[]];
  for (const hunk of hunksOf(change)) {
    choices = choices.flatMap((chosen) => placesFor(hunk, lines).map((at) => [...chosen, { ...hunk, at }]));
  }
  return choices.map((hunks) =>
    hunks
      .sort((one, other) => one.at - other.at || one.added.length - other.added.length)
      .reduceRight((file, { at, added, removed }) => file.toSpliced(at, added.length, ...removed), lines),
  );
}

/** Every file that taking back `change` may rightly leave, given that the file is now `lines`. */
export function undoneFiles(change, lines) {
  const { before, after, moved = [] } = change;
  // To move some lines down past others is to move the others up.
  const isAbove = (file, line, other) => file.indexOf(line) < file.indexOf(other);
  const passed = after.filter(
    (line) =>
      before.includes(line) &&
      !moved.includes(line) &&
      moved.some((other) => isAbove(before, line, other) !== isAbove(after, line, other)),
  );
  return [moved, passed].flatMap((reading) => undoneBy({ before, after, moved: reading }, lines));
}
