// Repetitive code whose lines have an identity that the product cannot see: a line is an object, a file a list of them.
const STATEMENTS = ["  return null;", "  count++;", "  if (!item) {", "  }", "  log(item);", ""];

/** `shiftedAt` is when an outside change last shifted the line, or one of ours removed it. */
export const newLine = (text) => ({ text, shiftedAt: -1, removedByUs: false });
export const copiesOf = (lines) => lines.map(({ text }) => newLine(text));
export const textOf = (lines) => lines.map(({ text }) => `${text}\n`).join("");

export const uniqueLine = (random, name) => newLine(`  ${name}(${random.int(0, 1e6)});`);

export const statements = (random, count) =>
  Array.from({ length: count }, () =>
    random.chance(0.15) ? uniqueLine(random, "step") : newLine(random.pick(STATEMENTS)),
  );

const block = (random) => [
  newLine(`function f${random.int(1, 12)}() {`),
  ...statements(random, random.int(1, 5)),
  newLine("}"),
  newLine(""),
];

export const newFile = (random) => Array.from({ length: random.int(5, 12) }, () => block(random)).flat();

export function someRange(random, length, most) {
  const start = random.int(0, length - 1);
  return [start, Math.min(length, start + random.int(1, most))];
}

/** One change as a person or a formatter makes it. Gives the new `lines`, and those of them that were `moved`. */
export function reworked(random, lines) {
  const [start, end] = someRange(random, lines.length, 6);
  const at = random.int(0, lines.length);
  const [range, rest] = [lines.slice(start, end), lines.toSpliced(start, end - start)];
  return random.pick([
    () => ({ lines: lines.toSpliced(at, 0, ...statements(random, random.int(1, 3))) }),
    () => ({ lines: lines.toSpliced(at, 0, ...block(random)) }),
    () => ({ lines: lines.toSpliced(start, 1, uniqueLine(random, "edited")) }),
    () => ({ lines: lines.toSpliced(start, 1, newLine(`${lines[start].text} `)) }),
    () => ({ lines: lines.toSpliced(random.pick([start, end]), 0, ...copiesOf(range)) }),
    () => ({ lines: rest }),
    () => ({ lines: rest.toSpliced(random.int(0, rest.length), 0, ...range), moved: range }),
  ])();
}

/** Where `run` stands in `lines`, whole and in order, or -1. */
export function indexOfRun(lines, run) {
  const at = lines.indexOf(run[0]);
  return at !== -1 && run.every((line, offset) => lines[at + offset] === line) ? at : -1;
}
