import { type CommandLine, type Invocation, parseCommandLine } from "./command.ts";
import type { Filter } from "./filter.ts";
import { FILTERS } from "./filters/index.ts";
import { isScriptRunner } from "./filters/scripts.ts";
import { resolveRedraws } from "./redraw.ts";

export interface FilteredOutput {
  /** The output with its redrawn lines resolved, and nothing else done. */
  plain: string;
  text: string;
  /** The filters that changed something. */
  filters: string[];
  bypassed: boolean;
}

/** No pattern sees a longer line, which bounds the time of them all. */
const MAX_MATCHED_LINE = 1000;

/** Whoever passes one of these wants the output as it is. */
const EXACT_FLAG =
  /^(?:--?json|--(?:porcelain|parseable|format|formatter|(?:output|message|error)-format|help|version|dry-run|diff|list\w*|collect-only|co)|-fdiagnostics-format)(?:[=-]|$)/;
const MACHINE_REPORTER =
  /(?:^| )(?:--(?:test-)?reporters?|-R|-f|--output)[= ](?:json|junit|xunit|xml|sarif|checkstyle)/;

const wantsExactOutput = ({ args }: Invocation) =>
  args.some((arg) => EXACT_FLAG.test(arg)) || MACHINE_REPORTER.test(args.join(" "));

/**
 * Lines cannot be traced to the program that wrote them. So one unknown program in a command (`cat test.log`)
 * turns all filters off, and one that quotes content (`git diff`) turns the others off.
 */
function chooseFilters({ invocations }: CommandLine, text: string, filters: readonly Filter[]): Filter[] {
  const chosen = new Set<Filter>();
  for (const invocation of invocations) {
    const claiming = wantsExactOutput(invocation) ? [] : filters.filter((filter) => filter.claims(invocation));
    if (invocation.redirected && invocations.length > 1) continue;
    if (claiming.length === 0) return [];
    for (const filter of claiming) chosen.add(filter);
  }
  const quoting = [...chosen].filter((filter) => filter.quotesContent);
  if (quoting.length > 0) return quoting.length === 1 ? quoting : [];
  const lines = invocations.some(isScriptRunner) ? text.split(/[\r\n]/) : [];
  const appears = (signature: RegExp) => lines.some((line) => line.length <= MAX_MATCHED_LINE && signature.test(line));
  return filters.filter((filter) => chosen.has(filter) || (filter.signature && appears(filter.signature)));
}

function applyFilters(chosen: Filter[], output: string, plain: string, commandLine: CommandLine) {
  const { invocations, echoed } = commandLine;
  const claimedBy = (filter: Filter) => invocations.filter((invocation) => filter.claims(invocation));
  const prepared = chosen.reduce((text, filter) => filter.prepare?.(text, claimedBy(filter)) ?? text, output);

  // Filters see a stand-in for each line that must stay. It holds a NUL, which no filtered output does.
  const hidden: string[] = [];
  let lines = (prepared === output ? plain : resolveRedraws(prepared))
    .split(chosen.some((filter) => filter.quotesContent) ? "\n" : /\r?\n/)
    .map((line) => {
      const mustStay = line.length > MAX_MATCHED_LINE || echoed.some((start) => line.startsWith(start));
      return mustStay ? `\0 ${hidden.push(line) - 1}\0` : line;
    });

  const filters: string[] = [];
  for (const filter of chosen) {
    const before = lines;
    lines = filter.apply(before, claimedBy(filter));
    const changed = lines.length !== before.length || lines.some((line, index) => line !== before[index]);
    if (changed || (filter.prepare && prepared !== output)) filters.push(filter.name);
  }
  return { filters, text: lines.join("\n").replace(/\0 (\d+)\0/g, (_, index) => hidden[Number(index)] ?? "") };
}

/** Filters `output`, which is already free of terminal codes. */
export function filterOutput(
  command: string,
  output: string,
  { bypassed = false, filters = FILTERS }: { bypassed?: boolean; filters?: readonly Filter[] } = {},
): FilteredOutput {
  const plain = resolveRedraws(output);
  const unfiltered = { plain, text: plain, filters: [], bypassed };
  try {
    const commandLine = parseCommandLine(command);
    if (bypassed || commandLine.bypassed) return { ...unfiltered, bypassed: true };
    const chosen = output.includes("\0") ? [] : chooseFilters(commandLine, output, filters);
    return chosen.length > 0 ? { ...unfiltered, ...applyFilters(chosen, output, plain, commandLine) } : unfiltered;
  } catch {
    // A fault in a filter may cost tokens, but never the output.
    return unfiltered;
  }
}
