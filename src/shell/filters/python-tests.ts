import { dropPasses, type Filter, runs } from "../filter.ts";

const SESSION_START = /^=+ test session starts =+$/;
const COUNTS = String.raw`(?:\d+ \w+(?:, \d+ \w+)*|no tests ran) in [\d.]+s(?: \([\d:]+\))?`;
const DOTS = /^(?:\S+\.py )?(\.+) +\[ *\d+%\]$/;
const PASSED = /^\S+\.py::[^\s[]+(?:\[.*\])? PASSED(?: +\[ *\d+%\])?$|^\[gw\d+\] \[ *\d+%\] PASSED \S+::/;

/** Only the header is searched for a header's lines: under `-s`, a test may print the like. */
function dropHeaders(lines: string[]): string[] {
  let place: "outside" | "header" | "tests" = "outside";
  const closes = new RegExp(`^=+ ${COUNTS} =+$`);
  return lines.filter((line, index) => {
    if (place === "outside" && SESSION_START.test(line) && /^platform \S+ -- /.test(lines[index + 1] ?? "")) {
      place = "header";
      return false;
    }
    if (place === "header" && /^(?:$|collect(?:ed|ing) )/.test(line)) place = "tests";
    if (closes.test(line)) place = "outside";
    return place !== "header" || !/^(?:cachedir|rootdir|configfile|testpaths|plugins): \S/.test(line);
  });
}

export const pytest: Filter = {
  name: "pytest",
  claims: runs("py\\.?test", /^--(?:fixtures|markers|setup-)/),
  signature: /^=+ test session starts =+$|^(?:=+ )?\d+ (?:passed|failed)\b.* in [\d.]+s/,
  frames: [
    { opens: SESSION_START, closes: new RegExp(`^=+ ${COUNTS} =+$`) },
    { opens: /^[.FEsxX]+ +\[ *\d+%\]$/, closes: new RegExp(`^${COUNTS}$`) },
  ],
  apply(lines) {
    const isParallel = lines.some((line) => /^\[gw\d+\] /.test(line));
    // Without capture pytest prints no percentages, so a row of dots that has one is a test's own, unless it ends the run.
    const showsProgress = lines.some(
      (line) => line.endsWith("[100%]") || /^!+ (?:stopping|Interrupted|Keyboard)/.test(line),
    );
    const isCut = !lines.some((line) => / in [\d.]+s/.test(line));
    return dropPasses(dropHeaders(lines), {
      pass: { test: (line) => PASSED.test(line) || ((showsProgress || isCut) && DOTS.test(line)) },
      weigh: (line) => DOTS.exec(line)?.[1]?.length ?? 1,
      total: /^(?:=+ )?(?:\d+ failed, )?(\d+) passed.* in [\d.]+s/,
      // Parallel runs announce each test as it starts.
      labels: isParallel ? [/^\S+\.py::\S+ ?$/] : [],
      quoted: [{ from: /^=+ (?:FAILURES|ERRORS|PASSES) =+$/, until: /^(?:=+ )?\d+ \w+.* in [\d.]+s/ }],
    }).filter((line) => line !== "-- Docs: https://docs.pytest.org/en/stable/how-to/capture-warnings.html");
  },
};

export const unittest: Filter = {
  name: "unittest",
  claims: runs("unittest|(?:python[\\d.]* (?:\\./)?)?manage\\.py test"),
  signature: /^Ran \d+ tests? in [\d.]+s$/,
  apply(lines) {
    // A test with a docstring takes two lines.
    const isDescribedPass = (index: number) =>
      /^test\w* \([\w.]+\)$/.test(lines[index] ?? "") && /^(?!test\w* \().* \.\.\. ok$/.test(lines[index + 1] ?? "");
    return dropPasses(
      lines.filter((_, index) => !isDescribedPass(index) && !isDescribedPass(index - 1)),
      {
        pass: /^test\w* \([\w.]+\) \.\.\. ok$/,
        total: /^Ran (\d+) tests? in /,
        quoted: [{ from: /^={70}$/, until: /^Ran \d+ tests? in / }],
      },
    );
  },
};
