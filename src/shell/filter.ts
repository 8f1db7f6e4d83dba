import type { Invocation } from "./command.ts";

/** Shortens the output of one tool. It removes only what it recognises, and adds no words of its own. */
export interface Filter {
  name: string;
  /** Whether this is a run of the tool, in a form whose output the filter knows. */
  claims(invocation: Invocation): boolean;
  /** A line that gives the tool away when a script runner such as `npm test` or `make` started it. */
  signature?: RegExp;
  /** The output quotes files or responses, so no other filter may see it, and its line endings stay. */
  quotesContent?: boolean;
  /** Runs on the whole text, before carriage returns are resolved. Must take linear time. */
  prepare?(text: string, invocations: Invocation[]): string;
  apply(lines: string[], invocations: Invocation[]): string[];
}

/** A regular expression, or anything else that can test a line. */
type Pattern = Pick<RegExp, "test">;

export interface NoiseRules {
  noise?: Pattern[];
  /** Lines that name a step. One stays only if the step then printed something that stays. */
  labels?: Pattern[];
  /** Stretches in which the tool quotes someone else, such as a test's own output. Nothing in them is noise. */
  quoted?: { from: RegExp; until: RegExp }[];
}

export const matchesAny = (patterns: Pattern[], line: string) => patterns.some((pattern) => pattern.test(line));

/** Claims the runs whose program and arguments, joined by spaces, begin with words that match `start`. */
export function runs(start: string, unless?: RegExp): Filter["claims"] {
  const pattern = new RegExp(`^(?:${start})(?: |$)`);
  return ({ program, args }) =>
    pattern.test([program, ...args].join(" ").slice(0, 1000)) && !args.some((arg) => unless?.test(arg));
}

/** The last line always stays: it shows how far a run got before it hung or was cut off. */
export function dropNoise(lines: string[], { noise = [], labels = [], quoted = [] }: NoiseRules): string[] {
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const kept: string[] = [];
  let label: string | undefined;
  let quoteEnd: RegExp | undefined;
  let afterNoise = false;
  for (const [index, line] of lines.entries()) {
    if (quoteEnd?.test(line)) quoteEnd = undefined;
    const removable = !quoteEnd && index !== last;
    if (removable && matchesAny(labels, line)) [label, afterNoise] = [line, true];
    else if (removable && matchesAny(noise, line)) [label, afterNoise] = [undefined, true];
    else if (!afterNoise || line.trim() !== "") {
      if (label !== undefined) kept.push(label);
      kept.push(line);
      [label, afterNoise] = [undefined, false];
    }
    quoteEnd ??= quoted.find(({ from }) => from.test(line))?.until;
  }
  return kept;
}

/**
 * As `dropNoise`, with the lines of passing tests as noise too. Runners do not always set a test's own output apart,
 * so if more lines look like passes than the totals count, some are not, and all stay. `total` captures a count.
 */
export function dropPasses(lines: string[], rules: NoiseRules & { pass: RegExp; total: RegExp }): string[] {
  const { pass, total, noise = [] } = rules;
  const kept = dropNoise(lines, { ...rules, noise: [...noise, pass] });
  const passesIn = (some: string[]) => some.filter((line) => pass.test(line)).length;
  const counts = lines.flatMap((line) => total.exec(line)?.[1] ?? []);
  const counted = counts.reduce((sum, count) => sum + Number(count), 0);
  return counts.length > 0 && passesIn(lines) - passesIn(kept) > counted ? dropNoise(lines, rules) : kept;
}

/** Keeps regrouped lines short enough to read, and for the guard to show whole. */
export const MAX_GROUP = 40;

/**
 * Rewrites each run of at least `least` neighbouring lines that `pattern` matches with the same first group.
 * Any other line ends the run and stays where it is.
 */
export function regroup(
  lines: string[],
  pattern: RegExp,
  rewrite: (shared: string, run: RegExpExecArray[]) => string[],
  least = 2,
): string[] {
  const result: string[] = [];
  let run: RegExpExecArray[] = [];
  const endRun = () => {
    const rewritten = run.length >= least ? rewrite(run[0]?.[1] ?? "", run) : run.map(({ input }) => input);
    for (const line of rewritten) result.push(line);
    run = [];
  };
  for (const line of lines) {
    const match = pattern.exec(line);
    if (run.length === MAX_GROUP || (run.length > 0 && match?.[1] !== run[0]?.[1])) endRun();
    if (match) run.push(match);
    else result.push(line);
  }
  endRun();
  return result;
}
