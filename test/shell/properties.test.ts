import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { filterOutput } from "../../src/shell/filter-output.ts";
import { FILTERS } from "../../src/shell/filters/index.ts";
import { preview } from "../../src/shell/guard.ts";
import { stripTerminalCodes } from "../../src/text/terminal.ts";
import { loadCases, missingFacts, SETS } from "./cases.ts";
import { kindOfNoise, NOISE } from "./noise.ts";

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 13, numRuns });
const linesOf = (text) => text.replace(/\r?\n$/, "").split(/\r?\n/);
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

// Redrawn lines have tests of their own.
const runs = SETS.flatMap(loadCases)
  .map((run) => ({ ...run, lines: linesOf(stripTerminalCodes(run.output)) }))
  .map((run) => ({ ...run, lines: run.lines.map((line) => line.split("\r").findLast(Boolean) ?? "") }));
const anyRun = fc.constantFrom(...runs);

/** The lines of `before` that `after` lacks, counting repeats. */
function without(before, after) {
  const left = new Map();
  for (const line of after) left.set(line, (left.get(line) ?? 0) + 1);
  return before.filter((line) => left.set(line, (left.get(line) ?? 0) - 1).get(line) < 0);
}

/** The lines that are gone, but for those whose every word went into a regrouped line. */
function removedLines(before, after) {
  const wordsOf = (line) =>
    line.replace(/^commit ([0-9a-f]{12})\w+|^(?:Author|Date):/, "$1").match(/[\p{L}\d]+/gu) ?? [];
  const regrouped = new Set(without(after, before).flatMap(wordsOf));
  return without(before, after).filter(
    (line) => regrouped.size === 0 || wordsOf(line).some((word) => !regrouped.has(word)),
  );
}

describe("every line that is removed is of a named kind of noise", () => {
  it("for each filter there is", () => {
    expect(Object.keys(NOISE).sort()).toEqual(FILTERS.map(({ name }) => name).sort());
  });

  /** Cuts a stretch from a run, and puts in its place a stretch of the same run or of another. */
  const splice = fc.record({
    at: fc.nat(),
    cut: fc.nat(6),
    donor: fc.option(anyRun, { freq: 2 }),
    from: fc.nat(),
    length: fc.nat(6),
  });

  it.each(runs)("in $name, spliced with other output", ({ command, lines }) => {
    return check(15, fc.array(splice, { maxLength: 8 }), (splices) => {
      const before = splices.reduce((some, { at, cut, donor, from, length }) => {
        const source = donor?.lines ?? lines;
        return some.toSpliced(at % (some.length + 1), cut, ...source.slice(from % source.length).slice(0, length));
      }, lines);
      const { text, filters } = filterOutput(command, textOf(before));
      expect(removedLines(before, linesOf(text)).filter((line) => !kindOfNoise(line, filters))).toEqual([]);
    });
  });
});

describe("in a chained command", () => {
  const lastStage = ({ command }) => `{ ${command}\n}`;
  const quotations = {
    "cat old.log": (lines) => lines,
    "./show.sh": (lines) => lines.slice(0, 12),
    "tail -n 9 old.log": (lines) => lines.slice(-9),
    "grep -n . old.log": (lines) => lines.map((line, index) => `${index + 1}:${line}`),
    "grep -rn -C9 x logs": (lines) => lines.map((line, index) => `logs/a.log-${index + 1}-${line}`),
    "cat -n old.log": (lines) => lines.map((line, index) => `${String(index + 1).padStart(6)}\t${line}`),
    // As context, where the leading space makes a line look indented.
    "git diff": (lines) => [
      `@@ -1,${lines.length} +1,${lines.length + 1} @@`,
      ...lines.map((line) => ` ${line.replace(/^ /, "")}`),
      "+x",
    ],
  };
  const joint = fc.constantFrom("; ", " && ", "\n", "; echo ---; ", " && echo '== next ==' && ");
  const echoOf = (between) => /echo '?([^';]+)/.exec(between)?.slice(1) ?? [];

  it.each(Object.keys(quotations))("no line that `%s` prints is touched, though it quotes the same tool", (quoter) => {
    return check(250, anyRun, joint, fc.boolean(), fc.boolean(), (run, between, quotesFirst, ran) => {
      fc.pre(run.lines.length < 400 && !(quoter === "git diff" && run.command.includes("git ")));
      const quoted = quotations[quoter](run.lines);
      const own = ran ? run.lines : ["bash: line 1: tool: command not found"];
      const [commands, outputs] = [
        [lastStage(run), quoter],
        [own, quoted],
      ].map((pair) => (quotesFirst ? pair.reverse() : pair));
      const output = textOf([...outputs[0], ...echoOf(between), ...outputs[1]]);
      expect(filterOutput(commands.join(between), output).text).toContain(textOf(quoted));
    });
  });

  it("each tool keeps its facts, and loses only its own noise", () => {
    return check(600, anyRun, anyRun, joint, (first, second, between) => {
      const output = textOf([...first.lines, ...echoOf(between), ...second.lines]);
      const { text } = filterOutput([first, second].map(lastStage).join(between), output);
      const alone = [first, second].map((run) => ({ run, ...filterOutput(run.command, textOf(run.lines)) }));
      for (const { run, text: own } of alone)
        expect(missingFacts(text, run.keep)).toEqual(missingFacts(`${own}${text}`, run.keep));
      const isOwnNoise = (line) =>
        alone.some(({ run, filters }) => run.lines.includes(line) && kindOfNoise(line, filters));
      expect(removedLines(linesOf(output), linesOf(text)).filter((line) => !isOwnNoise(line))).toEqual([]);
    });
  });
});

describe("each diagnostic stays under its own labels", () => {
  /** A tree of steps. A number is a step of no interest, and `true` one that has something to say. */
  const { steps } = fc.letrec((tie) => ({
    steps: fc.array(fc.oneof({ maxDepth: 4 }, fc.nat(9), fc.nat(9), fc.constant(true), tie("steps")), { maxLength: 6 }),
  }));
  const render = (tree, form, path = "r") =>
    tree.flatMap((step, index) => {
      const [name, indent] = [`${path}_${index}`, " ".repeat(2 * (path.split("_").length - 1))];
      if (!Array.isArray(step)) return form.step(name, step === true, indent);
      return [form.open(name, indent), ...render(step, form, name), form.close(name, indent)];
    });
  /** For each diagnostic, the labels that a reader finds open above it. */
  const placesIn = (lines, { opens, closes }) => {
    const open = [];
    return lines.flatMap((line) => {
      const [opened, closed] = [opens.exec(line)?.[1], closes.exec(line)?.[1]];
      if (opened) open.push(opened);
      if (open.includes(closed)) open.splice(open.indexOf(closed));
      return line.includes("warning") ? [`${open.join(" > ")}: ${line}`] : [];
    });
  };
  const FORMS = {
    make: {
      open: (name) => `make[1]: Entering directory '/p/${name}'`,
      close: (name) => `make[1]: Leaving directory '/p/${name}'`,
      step: (name, warns) => [`cc -c ${name}.c`, warns ? `util.c:1:1: warning: ${name}` : "-- Configuring done"],
      opens: /Entering directory '(.*)'/,
      closes: /Leaving directory '(.*)'/,
    },
    "node --test": {
      open: (name, indent) => `${indent}▶ ${name}`,
      close: (name, indent) => `${indent}✔ ${name} (1ms)`,
      step: (name, warns, indent) => [warns ? `${indent}﹣ ${name} # warning` : `${indent}✔ ${name} (1ms)`],
      opens: /▶ (\S+)/,
      closes: /✔ (\S+)/,
    },
    tap: {
      open: (name, indent) => `${indent}# Subtest: ${name}`,
      close: (name, indent) => `${indent}ok 1 - ${name}`,
      step: (name, warns, indent) => [
        `${indent}# Subtest: ${name}`,
        ...(warns ? [`# warning ${name}`] : []),
        `${indent}ok 1 - ${name}`,
      ],
      opens: /Subtest: (\S+)/,
      closes: /ok 1 - (\S+)/,
    },
  };

  it.each(Object.keys(FORMS))("in nested steps of %s", (command) => {
    const form = FORMS[command];
    // A label also ends where one that is indented no further begins.
    const endsByIndent = (lines) => {
      const open = [];
      return lines.flatMap((line) => {
        const [name, indent] = [form.opens.exec(line)?.[1], line.search(/\S/)];
        if (!name || command === "make") return line;
        const ended = open.splice(open.findLastIndex((step) => step.indent < indent) + 1);
        open.push({ name, indent });
        return [...ended.map((step) => form.close(step.name, "")), line];
      });
    };
    return check(300, steps, (tree) => {
      const lines = [...render(tree, form), "done"];
      const shown = linesOf(filterOutput(command, textOf(lines)).text);
      expect(placesIn(endsByIndent(shown), form)).toEqual(placesIn(lines, form));
    });
  });

  const files = fc.array(fc.tuple(fc.constantFrom("a.ts", "lib/a.ts", "b c.ts"), fc.integer({ min: 1, max: 150 })), {
    maxLength: 9,
  });

  it("when it is grouped by file, and when the guard then cuts the middle", () => {
    const limits = { maxLines: 120, maxBytes: 50_000, headLines: 10, tailLines: 10 };
    return check(100, files, (counts) => {
      const lines = counts.flatMap(([file, count], nth) => [
        `make[1]: Entering directory '/p/${nth}'`,
        ...Array.from({ length: count }, (_, line) => `${file}(${line + 1},1): error TS1: of ${nth} ${file}`),
        `make[1]: Leaving directory '/p/${nth}'`,
      ]);
      const { text } = filterOutput("make", textOf(lines));
      for (const shown of [text, preview(text, limits)]) {
        let [directory, heading] = [];
        for (const line of linesOf(shown).map((row) => row.replace(/^\d+: /, ""))) {
          directory = /Entering directory '\/p\/(\d+)/.exec(line)?.[1] ?? directory;
          heading = /^([^(:]+\.ts)(?:$|\()/.exec(line)?.[1] ?? heading;
          if (line.includes("error TS1")) expect(line).toMatch(new RegExp(` of ${directory} ${heading}$`));
        }
      }
    });
  });
});
