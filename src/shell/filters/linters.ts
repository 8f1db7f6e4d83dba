import { dropNoise, type Filter, runs } from "../filter.ts";
import { groupByFile } from "./diagnostics.ts";

const ESLINT_ROW = /^ +\d+:\d+ +(?:error|warning) {2}/;

export const eslint: Filter = {
  name: "eslint",
  ownWordsOnly: true,
  claims: runs("eslint", /^(?:-f|--print-config)$/),
  signature: /^✖ \d+ problems? \(\d+ errors?, /,
  apply: (lines) => lines.map((line) => (ESLINT_ROW.test(line) ? line.trim().replace(/ {2,}/g, " ") : line)),
};

const BIOME_HEADING = /^(\S.*?) ━{3,}$/;
/** Lines of source around the one at fault, the unchanged lines of a fix, and bare pointers. */
const BIOME_CONTEXT = /^ {4,}\d+ +\d+ │(?: |$)|^ {4,}│[ ^]*$|^ {2}$|^ {4,}·+ │ ?$/;

export const biome: Filter = {
  name: "biome",
  ownWordsOnly: true,
  claims: runs("biome (?:check|lint|format|ci)"),
  signature: /^Checked \d+ files? in \d+\S+ /,
  apply(lines) {
    const advice = new Set<string>();
    let [inDiagnostic, hasMessage] = [false, false];
    return lines.flatMap((line, index) => {
      const heading = BIOME_HEADING.exec(line)?.[1];
      if (heading) {
        [inDiagnostic, hasMessage] = [true, false];
        return heading.trimEnd();
      }
      if (/^\S/.test(line)) inDiagnostic = false;
      if (!inDiagnostic) return line;
      const isNeighbour = /^ {4,}\d+ │ ?(?![-+] )/.test(line) && !/^ {4,}\d+ │ [-+] /.test(line);
      const isMarked = /^ +│ +[-+]/.test(lines[index + 1] ?? "");
      if (line === "" || BIOME_CONTEXT.test(line) || (isNeighbour && !isMarked)) return [];
      if (/^ {2}[i!×] /.test(line)) {
        // A diagnostic's first message always stays. The advice after it is the same each time.
        const isRepeat = hasMessage && line.startsWith("  i ") && !line.includes(" fix: ") && advice.has(line);
        advice.add(line);
        hasMessage = true;
        if (isRepeat) return [];
      }
      return line;
    });
  },
};

const RUFF_PLACE = /^ +--> (\S.*:\d+:\d+)$/;
const RUFF_EXCERPT = /^ *\d* [|+-](?: |$)/;

export const ruff: Filter = {
  name: "ruff",
  ownWordsOnly: true,
  claims: runs("ruff(?! rule| config| linter)|flake8", /^--show-/),
  signature: /^ +--> \S+\.pyi?:\d+:\d+$|^\S+\.pyi?:\d+:\d+: [A-Z]+\d+ /,
  apply(lines) {
    const result: string[] = [];
    let inDiagnostic = false;
    for (const [index, line] of lines.entries()) {
      const place = RUFF_PLACE.exec(line)?.[1];
      const next = lines[index + 1] ?? "";
      if (place && /^(?:[A-Z]+\d+|[a-z-]+:) /.test(result.at(-1) ?? "")) {
        result.push(`${place}: ${result.pop()}`);
        inDiagnostic = true;
      } else if (inDiagnostic && line === "") inDiagnostic = false;
      else if (!inDiagnostic || !RUFF_EXCERPT.test(line)) result.push(line.replace(/^help: /, " help: "));
      // Of an excerpt, the line at fault and any label on it stay.
      else if (/^ +\| +[-^]/.test(next) || /^ +\|[ |_]+[-^]+ +[^\s|^-]/.test(line)) result.push(` ${line}`);
    }
    return groupByFile(result, /^(\S+\.(?:pyi?|ipynb)):(\d+:\d+): (.*)$/);
  },
};

export const mypy: Filter = {
  name: "mypy",
  ownWordsOnly: true,
  claims: runs("d?mypy"),
  signature: /^Found \d+ errors? in \d+ files? \(/,
  apply: (lines) => groupByFile(lines, /^(\S+\.pyi?):(\d+(?::\d+)?): ((?:error|warning|note): .*)$/),
};

export const shellcheck: Filter = {
  name: "shellcheck",
  claims: runs("shellcheck", /^-f/),
  signature: /^ *\^[-^]* SC\d{4}\b/,
  apply: (lines) =>
    dropNoise(lines, {
      noise: [/^For more information:$/, /^ {2}https:\/\/www\.shellcheck\.net\/wiki\/SC\d+ -- /],
    }).map((line) => line.replace(/^( *)\^[-^]* (?=SC\d{4})/, "$1^ ")),
};
