import type { Invocation } from "./command.ts";

/** The first and the last line of a run, by which it is found in the output of a chained command. */
export interface Frame {
  /** A tool with no such line has the banner of `npm test` for one. */
  opens?: RegExp;
  closes: RegExp;
}

/** Shortens the output of one tool. It removes only what it recognises, and adds no words of its own. */
export interface Filter {
  name: string;
  /** Whether this is a run of the tool, in a form whose output the filter knows. */
  claims(invocation: Invocation): boolean;
  /** A line that gives the tool away when a script runner such as `npm test` or `make` started it. */
  signature?: RegExp;
  frames?: Frame[];
  /** The tool prints nobody's text as a line of its own, so another part's filter cannot mistake its lines. */
  ownWordsOnly?: boolean;
  /** The output quotes files or responses, so it may hold anything, and its line endings stay. */
  quotesContent?: boolean;
  /** Runs on the whole text, before carriage returns are resolved. Must take linear time. */
  prepare?(text: string, invocations: Invocation[]): string;
  apply(lines: string[], invocations: Invocation[]): string[];
}

/** A regular expression, or anything else that can test a line. */
type Pattern = Pick<RegExp, "test">;

export interface NoiseRules {
  noise?: Pattern[];
  /** Lines that name a step. One stays only if the step, or a step within it, then printed something that stays. */
  labels?: Pattern[];
  /** Lines that say that a step went well. They end its label. */
  passes?: Pattern[];
  /** How deep the step of a label or a pass is nested. By default, none is. */
  depthOf?(line: string): number;
  /** Labels that hold until they are closed, and may overlap. Both patterns capture the name. */
  scopes?: { opens: RegExp; closes: RegExp };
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

interface Step {
  index: number;
  depth: number;
}

export const indentOf = (line: string) => line.length - line.trimStart().length;

/** The last line always stays: it shows how far a run got before it hung or was cut off. */
export function dropNoise(lines: string[], rules: NoiseRules): string[] {
  const { noise = [], labels = [], passes = [], quoted = [], scopes, depthOf = () => 0 } = rules;
  const last = lines.findLastIndex((line) => line.trim() !== "");
  const stays = lines.map(() => false);
  const steps: Step[] = [];
  /** The scopes that are open, by name, and those of them that have yet to print something. */
  const open = new Map<string, number[]>();
  const waiting = new Set<number>();
  /** The steps that a reader of the kept lines takes to be running, and the passes that have since ended some. */
  let shown: Step[] = [];
  const endings: Step[] = [];
  let quoteEnd: RegExp | undefined;
  let afterNoise = false;

  const keep = (index: number) => {
    // Without its ending, this line would seem to be an earlier step's, unless a new label takes that one's place.
    const newDepth = steps.find((step) => !stays[step.index])?.depth ?? Number.POSITIVE_INFINITY;
    const needed = endings.splice(0).filter(({ depth }) => depth < newDepth);
    for (const at of [index, ...waiting, ...[...needed, ...steps].map((step) => step.index)]) stays[at] = true;
    waiting.clear();
    [shown, afterNoise] = [[...steps], false];
  };
  const endSteps = (depth: number) => {
    const first = steps.findIndex((step) => step.depth >= depth);
    if (first !== -1) steps.length = first;
  };
  /** Whether the line is one that goes, for now. */
  const drops = (line: string, index: number) => {
    const [opened, closed] = [scopes?.opens.exec(line)?.[1], scopes?.closes.exec(line)?.[1]];
    if (opened !== undefined) {
      endSteps(0);
      open.set(opened, open.get(opened) ?? []);
      open.get(opened)?.push(index);
      waiting.add(index);
    } else if (closed !== undefined) {
      endSteps(0);
      const opening = open.get(closed)?.pop();
      stays[index] = opening === undefined || !waiting.delete(opening);
    } else if (matchesAny(labels, line)) {
      endSteps(depthOf(line));
      steps.push({ index, depth: depthOf(line) });
    } else if (matchesAny(passes, line)) {
      const depth = depthOf(line);
      endSteps(depth);
      if (shown.some((step) => step.depth >= depth)) endings.push({ index, depth });
      shown = shown.filter((step) => step.depth < depth);
    } else return matchesAny(noise, line);
    return true;
  };

  for (const [index, line] of lines.entries()) {
    if (quoteEnd?.test(line)) quoteEnd = undefined;
    if (!quoteEnd && drops(line, index) && index !== last) afterNoise = true;
    else if (line.trim() !== "") keep(index);
    else stays[index] = !afterNoise;
    quoteEnd ??= quoted.find(({ from }) => from.test(line))?.until;
  }
  return lines.filter((_, index) => stays[index]);
}

export interface PassRules extends NoiseRules {
  pass: Pattern;
  /** Captures a count of the lines that `pass` may match. */
  total: RegExp;
  /** How many tests a line stands for. By default, one. */
  weigh?(line: string): number;
}

/**
 * As `dropNoise`, for the lines of passing tests. Runners do not always set a test's own output apart,
 * so if more lines look like passes than the totals count, some are not, and all stay.
 */
export function dropPasses(lines: string[], rules: PassRules): string[] {
  const { pass, total, passes = [], weigh = () => 1 } = rules;
  const kept = dropNoise(lines, { ...rules, passes: [...passes, pass] });
  const passesIn = (some: string[]) => some.reduce((sum, line) => sum + (pass.test(line) ? weigh(line) : 0), 0);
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
