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

/** To move lines past others is to move the others past them: any choice of runs that leaves the rest in order will do. */
function readingsOf({ before, after }) {
  const kept = after.filter((line) => before.includes(line));
  const runs = [];
  for (const [at, line] of kept.entries()) {
    const goesOn = at > 0 && before.indexOf(line) === before.indexOf(kept[at - 1]) + 1;
    if (goesOn) runs.at(-1).push(line);
    else runs.push([line]);
  }
  const choices = runs.reduce((all, run) => all.flatMap((moved) => [moved, [...moved, ...run]]), [[]]);
  return choices.filter((moved) => {
    const places = kept.filter((line) => !moved.includes(line)).map((line) => before.indexOf(line));
    return places.every((place, at) => at === 0 || place > places[at - 1]);
  });
}

/** Every file that taking back `change` may rightly leave, given that the file is now `lines`. */
export function undoneFiles(change, lines) {
  const readings = change.moved?.length > 0 ? [change.moved, ...readingsOf(change)] : [[]];
  return readings.flatMap((moved) => undoneBy({ ...change, moved }, lines));
}
