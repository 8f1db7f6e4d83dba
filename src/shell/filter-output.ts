import { type CommandPart, type Invocation, parseCommandLine } from "./command.ts";
import { hasTooManyLines } from "./excerpt.ts";
import type { Filter } from "./filter.ts";
import { FILTERS } from "./filters/index.ts";
import { isScriptRunner, scriptFrames } from "./filters/scripts.ts";
import { breakAtReturns, printsFiles, resolveRedraws } from "./redraw.ts";
import { divide, type Section, type Speaker } from "./sections.ts";
import { markLines, shapeOf } from "./shapes.ts";

export interface FilteredOutput {
  /** The output with a line break for each lone carriage return, and nothing removed. */
  plain: string;
  text: string;
  /** The filters that changed something. */
  filters: string[];
  bypassed: boolean;
}

export interface FilterOptions {
  bypassed?: boolean;
  /** The output lacks a piece, or the command was stopped. */
  incomplete?: boolean;
  filters?: readonly Filter[];
}

/** No pattern sees a longer line, which bounds the time of them all. */
const MAX_MATCHED_LINE = 1000;
/** A command with more parts that print is not filtered. */
const MAX_PARTS = 64;

/** Whoever passes one of these wants the output as it is. */
const EXACT_FLAG =
  /^(?:--?json|--(?:porcelain|parseable|format|formatter|(?:output|message|error)-format|help|version|dry-run|diff|list\w*|collect-only|co)|-fdiagnostics-format)(?:[=-]|$)/;
const MACHINE_REPORTER =
  /(?:^| )(?:--(?:test-)?reporters?|-R|-f|--output)[= ](?:json|junit|xunit|xml|sarif|checkstyle)/;

const wantsExactOutput = ({ args }: Invocation) =>
  args.some((arg) => EXACT_FLAG.test(arg)) || MACHINE_REPORTER.test(args.join(" "));

function speakerFor(part: CommandPart, all: readonly Filter[]): Speaker {
  const filters = part.echoed || wantsExactOutput(part) ? [] : all.filter((filter) => filter.claims(part));
  const relays = filters.length > 0 && isScriptRunner(part);
  const frames = relays ? scriptFrames(part, all) : filters.flatMap((filter) => filter.frames ?? []);
  return { part, filters, shape: shapeOf(part), frames, relays };
}

/** Whether none of a speaker's lines can fall to another tool's filter. */
const isSafeBeside = ({ part, shape, filters }: Speaker) =>
  part.echoed || shape || (filters.length > 0 && filters.every((filter) => filter.ownWordsOnly));

/** The filters that every speaker of a section either calls for or is safe from. */
function chooseFilters({ speakers, lines }: Section, all: readonly Filter[]): Filter[] {
  const named = new Set(speakers.flatMap(({ filters }) => filters));
  const taken = speakers.some(({ relays }) => relays) ? markLines(lines, speakers) : undefined;
  const relayed = taken ? lines.flatMap((line, index) => (taken[index] ? [] : line.split("\r"))) : [];
  const appears = ({ signature }: Filter) =>
    signature && relayed.some((line) => line.length <= MAX_MATCHED_LINE && signature.test(line));
  const chosen = all.filter((filter) => {
    // A signature says that a script runner started the tool, unless another part explains it.
    const isRelayed = !named.has(filter) && appears(filter);
    const callsFor = (speaker: Speaker) => (isRelayed ? speaker.relays : speaker.filters.includes(filter));
    return speakers.some(callsFor) && speakers.every((speaker) => callsFor(speaker) || isSafeBeside(speaker));
  });
  // These go last, since they rewrite the lines by which the others know what to leave alone.
  return chosen.sort((a, b) => Number(a.quotesContent ?? false) - Number(b.quotesContent ?? false));
}

const claimedBy = (filter: Filter, speakers: Speaker[]) =>
  speakers.flatMap(({ part, filters }) => (filters.includes(filter) ? [part] : []));

function applyFilter(filter: Filter, lines: string[], speakers: Speaker[]): string[] | undefined {
  const others = speakers.filter(({ filters }) => !filters.includes(filter));
  const taken = markLines(lines, others);
  // The filter sees a stand-in for each line that must stay. It holds a NUL, which no filtered output does.
  const before = lines.map((line, index) => {
    if (taken[index] || line.length > MAX_MATCHED_LINE) return `\0 ${index}\0`;
    return !filter.quotesContent && line.endsWith("\r") ? line.slice(0, -1) : line;
  });
  const after = filter.apply(before, claimedBy(filter, speakers));
  if (after.length === before.length && after.every((line, index) => line === before[index])) return undefined;
  return after.map((line) => line.replace(/\0 (\d+)\0/g, (_, index) => lines[Number(index)] ?? ""));
}

function filterSection(section: Section, all: readonly Filter[], used: Set<Filter>): string[] {
  const { speakers } = section;
  const chosen = chooseFilters(section, all);
  let { lines } = section;
  for (const filter of chosen) {
    // It sees the text as a whole, so it could not leave another part's lines alone.
    if (!filter.prepare || speakers.some(({ shape }) => shape)) continue;
    const text = lines.join("\n");
    const prepared = filter.prepare(text, claimedBy(filter, speakers));
    if (prepared !== text) used.add(filter);
    lines = prepared.split("\n");
  }
  if (!speakers.some(({ part, shape }) => !shape && printsFiles(part))) {
    const taken = markLines(lines, speakers);
    lines = lines.flatMap((line, index) => (taken[index] ? line : resolveRedraws(line)));
  }
  for (const filter of chosen) {
    const changed = applyFilter(filter, lines, speakers);
    if (changed) used.add(filter);
    lines = changed ?? lines;
  }
  return lines;
}

/** Filters `output`, which is already free of terminal codes. */
export function filterOutput(
  command: string,
  output: string,
  { bypassed = false, incomplete = false, filters = FILTERS }: FilterOptions = {},
): FilteredOutput {
  const plain = breakAtReturns(output);
  const unfiltered = { plain, text: plain, filters: [], bypassed };
  try {
    const commandLine = parseCommandLine(command);
    if (bypassed || commandLine.bypassed) return { ...unfiltered, bypassed: true };
    if (output.includes("\0") || commandLine.parts.length > MAX_PARTS || hasTooManyLines(output)) return unfiltered;
    const parts = commandLine.parts.map((part) =>
      incomplete ? { ...part, certain: false, startIntact: false } : part,
    );
    const whole = { speakers: parts.map((part) => speakerFor(part, filters)), lines: output.split("\n") };
    const used = new Set<Filter>();
    const lines = divide(whole, commandLine, MAX_MATCHED_LINE).flatMap((one) => filterSection(one, filters, used));
    return { ...unfiltered, text: breakAtReturns(lines.join("\n")), filters: [...used].map(({ name }) => name) };
  } catch {
    // A fault in a filter may cost tokens, but never the output.
    return unfiltered;
  }
}
