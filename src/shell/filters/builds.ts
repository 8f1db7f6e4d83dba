import { dropNoise, type Filter, runs } from "../filter.ts";
import { BARE_POINTER, groupByFile } from "./diagnostics.ts";
import { dropNodeFrames } from "./stack-frames.ts";

const COMPILER = String.raw`(?:\S*[/-])?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d+)?`;
const COMPILE_COMMAND = new RegExp(`^(?:ccache )?${COMPILER} (?:.* )?-c `);
const runsMake = runs("g?make|ninja|cmake(?! -[ELP])", /^(?:-n|--just-print|--print-data-base|--trace|VERBOSE=1|V=1)$/);

export const MAKE_DIRECTORY = {
  opens: /^\S*make(?:\.exe)?(?:\[\d+\])?: Entering directory ['`‘](.*)['’]$/,
  closes: /^\S*make(?:\.exe)?(?:\[\d+\])?: Leaving directory ['`‘](.*)['’]$/,
};

export const make: Filter = {
  name: "make",
  claims: runsMake,
  signature: /^\[ *\d+(?:%|\/\d+)\] Building \w+ object /,
  apply(lines) {
    // The first command stays, as a sample of the flags in use.
    const sample = lines.find((line) => COMPILE_COMMAND.test(line));
    return dropNoise(lines, {
      noise: [
        /^-- Detecting \w+ compile(?:r ABI info| features)(?: - done)?$/,
        /^-- Check for working \w+ compiler: \S+(?: - (?:skipped|works))?$/,
        /^-- (?:Performing Test \w+(?: - Success)?|Looking for \S+(?: - found)?)$/,
        /^-- (?:Configuring|Generating) done(?: \([\d.]+s\))?$/,
        /^(?:Scanning|Consolidate compiler generated) dependencies of target \S+$/,
      ],
      labels: [
        /^\[ *\d+(?:%|\/\d+)\] (?:Building \w+ object|Linking \w+ (?:static|shared) library) \S+$/,
        /^ {2}(?:CC|CXX|AS) +\S+\.l?o$/,
        { test: (line) => line !== sample && COMPILE_COMMAND.test(line) },
      ],
      scopes: MAKE_DIRECTORY,
    });
  },
};

export const cCompiler: Filter = {
  name: "gcc",
  ownWordsOnly: true,
  claims: runs(COMPILER, /^-(?:E|M|MM|v|###)$/),
  signature: /^\S+\.(?:c|cc|cpp|cxx|h|hpp):\d+:\d+: (?:fatal error|error|warning): /,
  apply: (lines) =>
    lines.filter(
      (line, index) =>
        !(BARE_POINTER.test(line) && /^ *\d+ \| /.test(lines[index - 1] ?? "")) &&
        !line.endsWith(": note: each undeclared identifier is reported only once for each function it appears in"),
    ),
};

/** javac's carets stay, since it gives no column. */
export const javac: Filter = {
  name: "javac",
  claims: runs("javac"),
  signature: /^\S+\.java:\d+: (?:error|warning): /,
  apply: (lines) =>
    groupByFile(
      dropNoise(lines, { noise: [/^\[(?:parsing|loading|checking|wrote|search path for) .*\]$/] }),
      /^(\S+\.java):(\d+): ((?:error|warning): .*)$/,
    ),
};

export const tsc: Filter = {
  name: "tsc",
  ownWordsOnly: true,
  claims: runs("tsc|tsgo|vue-tsc"),
  signature: /^\S.*(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: /,
  apply: (lines) =>
    groupByFile(
      lines.filter((line, index) => !(/^ +~+$/.test(line) && /^ *\d+ /.test(lines[index - 1] ?? ""))),
      /^(\S[^(]*)\((\d+,\d+)\): (error TS\d+: .*)$/,
    ),
};

const BUNDLED_FILE = /^( *\S+\.\w+) +([\d.,]+ ?(?:[kmM]?[bB])\b.*)$/;

export const bundler: Filter = {
  name: "bundler",
  claims: runs("vite|esbuild .*--out(?:dir|file)\\S*"),
  signature: /^vite v\d\S* building |^[\d:.]+(?:\s[AP]M)? \[vite\] |^(?:✘ \[ERROR\]|▲ \[WARNING\]) /,
  apply: (lines) =>
    dropNoise(dropNodeFrames(lines), {
      noise: [/^(?:transforming|rendering chunks|computing gzip size)(?: \(\d+\))?\.\.\.$/, /^ +╵ +[~^]+$/],
    }).map((line) => (BUNDLED_FILE.test(line) ? line.replace(/ +│? */g, " ") : line)),
};
