// The outcomes that no observer of the file could tell from the right one.

const CONTEXT_LINES = 3;

const textsOf = (lines) => ["\0start", ...lines.map(({ text }) => text.trim()), "\0end"];

/** The lines of `after` that pass for `line`: with three of its neighbours it stood once, and that text now stands just there. */
function passingFor(line, before, after) {
  const [at, old, fresh] = [before.indexOf(line) + 1, textsOf(before), textsOf(after)];
  const placesOf = (run, texts) => [...texts.keys()].filter((from) => run.every((text, n) => texts[from + n] === text));
  return [...after.entries()].flatMap(([index, other]) => {
    if (at === 0 || other === line || other.text !== line.text) return [];
    let [above, below] = [0, 0];
    while (at - above > 0 && old[at - above - 1] === fresh[index - above]) above++;
    while (at + below + 1 < old.length && old[at + below + 1] === fresh[index + below + 2]) below++;
    const run = old.slice(at - above, at + below + 1);
    const isOnce = placesOf(run, old).length === 1 && placesOf(run, fresh).length === 1;
    const isAtEdge = at === above || at + below + 1 === old.length;
    return isOnce && (above + below >= CONTEXT_LINES || isAtEdge) ? [other] : [];
  });
}

/** `line` and its copies, through the changes of which the tools saw only the outcome. */
export function withCopies(line, unseenChanges) {
  const all = new Set([line]);
  for (const { before, after } of unseenChanges)
    for (const one of [...all]) for (const copy of passingFor(one, before, after)) all.add(copy);
  return [...all];
}

export const combinations = (lists) =>
  lists.reduce((all, list) => all.flatMap((some) => list.map((one) => [...some, one])), [[]]);
