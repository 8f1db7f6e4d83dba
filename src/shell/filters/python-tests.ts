import { dropNoise, dropPasses, type Filter, runs } from "../filter.ts";

export const pytest: Filter = {
  name: "pytest",
  claims: runs("py\\.?test", /^--(?:fixtures|markers|setup-)/),
  signature: /^=+ test session starts =+$|^(?:=+ )?\d+ (?:passed|failed)\b.* in [\d.]+s/,
  apply: (lines) =>
    dropPasses(lines, {
      pass: /^\S+\.py::[^\s[]+(?:\[.*\])? PASSED(?: +\[ *\d+%\])?$|^\[gw\d+\] \[ *\d+%\] PASSED \S+::/,
      total: /^=+ (?:\d+ failed, )?(\d+) passed.* in [\d.]+s/,
      noise: [
        /^=+ test session starts =+$/,
        /^(?:cachedir|rootdir|configfile|testpaths|plugins): \S/,
        /^(?:\S+\.py )?\.+ +\[ *\d+%\]$/,
      ],
      // Parallel runs announce each test as it starts.
      labels: [/^\S+\.py::\S+ ?$/],
      quoted: [{ from: /^=+ (?:FAILURES|ERRORS|PASSES) =+$/, until: /^(?:=+ )?\d+ \w+.* in [\d.]+s/ }],
    }).filter((line) => !line.startsWith("-- Docs: https://docs.pytest.org/")),
};

export const unittest: Filter = {
  name: "unittest",
  claims: runs("unittest|(?:python[\\d.]* (?:\\./)?)?manage\\.py test"),
  signature: /^Ran \d+ tests? in [\d.]+s$/,
  apply(lines) {
    // A test with a docstring takes two lines.
    const isDescribedPass = (index: number) =>
      /^test\w* \([\w.]+\)$/.test(lines[index] ?? "") && /^(?!test\w* \().* \.\.\. ok$/.test(lines[index + 1] ?? "");
    return dropNoise(
      lines.filter((_, index) => !isDescribedPass(index) && !isDescribedPass(index - 1)),
      { noise: [/^test\w* \([\w.]+\) \.\.\. ok$/], quoted: [{ from: /^={70}$/, until: /^Ran \d+ tests? in / }] },
    );
  },
};
