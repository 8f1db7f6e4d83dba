import { basename, relative, sep } from "node:path";
import { ToolError } from "../base/tool-error.ts";

// Compiled to a RegExp, `*a*a*a*a*a*a*b` backtracks for minutes on one long name. So globs are matched here directly,
// in time bounded by the pattern's length times the name's.

const MAX_ALTERNATIVES = 1000;
const MAX_LENGTH = 4096;
const STAR = Symbol("any run");
const PIECE = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\*+|./gsu;
const POSIX_CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \t",
  cntrl: "\x00-\x1f\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@[-`{-~",
  space: " \t-\r",
  upper: "A-Z",
  xdigit: "0-9a-fA-F",
};

type Test = (item: string) => boolean;
type Step = Test | typeof STAR;

/** Matches characters against a name's pattern, or names against a path's. Only the last star is ever retried. */
function matchSteps(steps: Step[], items: readonly string[]): boolean {
  let [step, item, star, resume] = [0, 0, -1, 0];
  while (item < items.length) {
    const current = steps[step];
    if (current === STAR) {
      star = step++;
      resume = item;
    } else if (current?.(items[item] ?? "")) {
      step++;
      item++;
    } else if (star >= 0) {
      step = star + 1;
      item = ++resume;
    } else return false;
  }
  while (steps[step] === STAR) step++;
  return step === steps.length;
}

function compileClass(piece: string): Test {
  const negated = /^\[[!^]/.test(piece);
  const body = piece.slice(negated ? 2 : 1, -1).replace(/\[:(\w+):\]/g, (all, name) => POSIX_CLASSES[name] ?? all);
  const ranges = [...body.matchAll(/\\?(.)(?:-\\?(.))?/gsu)].map(([, low = "", high = low]) => [low, high] as const);
  return (char) => ranges.some(([low, high]) => low <= char && char <= high) !== negated;
}

function compileName(glob: string): Test {
  if (!/[*?[\\]/.test(glob)) return (name) => name === glob;
  const pieces = glob.match(PIECE) ?? [];
  const steps = pieces.map((piece): Step => {
    if (piece[0] === "*") return STAR;
    if (piece === "?") return () => true;
    if (piece[0] === "[" && piece.length > 2) return compileClass(piece);
    const literal = piece.replace(/^\\(?=.)/s, "");
    return (char) => char === literal;
  });
  // Most names fail on the plain text at either end, which is far cheaper to test.
  const start = /^[^*?[\\]*/.exec(glob)?.[0] ?? "";
  const end = glob.split(/[*?\]\\]/).at(-1) ?? "";
  // `[id].tsx` is also a real file name.
  return (name) => name === glob || (name.startsWith(start) && name.endsWith(end) && matchSteps(steps, [...name]));
}

/** A test for a path given as its names. Without a slash the glob matches the last name; `**` spans folders. */
function compilePath(glob: string): (names: readonly string[]) => boolean {
  if (!glob.includes("/")) {
    const test = compileName(glob);
    return (names) => test(names.at(-1) ?? "");
  }
  const parts = glob.split("/").filter((part) => part !== "" && part !== ".");
  // `src/**` is what lies inside src, not src itself.
  if (parts.at(-1) === "**") parts.push("*");
  const steps = parts.map((part) => (part === "**" ? STAR : compileName(part)));
  return (names) => matchSteps(steps, names);
}

function expandBraces(glob: string): string[] {
  const done: string[] = [];
  const pending = [glob];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /(?<!\\)\{([^{},]*,[^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    for (const choice of group?.[1]?.split(",") ?? []) pending.push(next.replace(group?.[0] ?? "", () => choice));
    if (done.length + pending.length > MAX_ALTERNATIVES) {
      throw new ToolError("invalid-pattern", `The glob's braces give more than ${MAX_ALTERNATIVES} alternatives.`);
    }
  }
  return done;
}

/** Like `compilePath`, with `{a,b}` alternatives, and a leading `!` that inverts the test. `*` matches a leading dot. */
export function compileGlob(glob: string): (names: readonly string[]) => boolean {
  if (glob.length > MAX_LENGTH) throw new ToolError("invalid-pattern", `A glob may be ${MAX_LENGTH} characters long.`);
  const negated = glob.startsWith("!");
  const tests = expandBraces(glob.slice(negated ? 1 : 0).normalize()).map(compilePath);
  const hasAccents = /[^\x00-\x7f]/.test(glob);
  return (names) => {
    const composed = hasAccents ? names.map((name) => name.normalize()) : names;
    return tests.some((test) => test(composed)) !== negated;
  };
}

/**
 * A test for absolute paths. The glob is matched against the name or, if it has a slash, against the path from `root`,
 * from `cwd` or from the top. With a leading `!` or a final `/` it also stands for all that a folder holds.
 */
export function compileFileGlob(glob: string, root: string, cwd = root): (file: string) => boolean {
  const negated = glob.startsWith("!");
  const bare = glob.slice(negated ? 1 : 0);
  const test = compileGlob(bare.replace(/(?<=.)\/$/, ""));
  const takesFolders = negated || bare.endsWith("/");
  if (!takesFolders && !bare.includes("/")) return (file) => test([basename(file)]);
  return (file) => {
    const spellings = [relative(root, file), relative(cwd, file), file].map((path) => path.split(sep).filter(Boolean));
    const folders = takesFolders ? (spellings[0] ?? []).map((_, depth, names) => names.slice(0, depth + 1)) : [];
    return [...spellings, ...folders].some((names) => test(names)) !== negated;
  };
}
