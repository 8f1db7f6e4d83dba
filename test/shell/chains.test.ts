// Chained commands, run for real. Each has a part whose lines look like another part's noise.
import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, it } from "vitest";
import { filterOutput } from "../../src/shell/filter-output.ts";
import { startPi } from "../support/pi-session.ts";
import { needs } from "../support/programs.ts";

const LIKE_NOISE = " ✔ quoted from a file (1.5ms)\n......                [ 50%]\n";
const NODE_TEST = "node --test --test-reporter=spec";
const TAP_TEST = "node --test --test-reporter=tap";
let pi;
const run = async (command) => (await pi.call("bash", { command })).text;

beforeAll(async () => {
  pi = await startPi({
    files: {
      "p/package.json": JSON.stringify({ name: "p", version: "1.0.0", scripts: { test: NODE_TEST } }),
      "p/a.test.mjs": 'import test from "node:test"; for (let n = 0; n < 40; n++) test(`case ${n}`, () => {});',
      "p/test_a.py": "import pytest\n@pytest.mark.parametrize('n', range(900))\ndef test_n(n): assert n != 3\n",
      "p/notes.txt": `${LIKE_NOISE}old\n`,
    },
  });
  for (const args of ["init -q", "add notes.txt"]) execFileSync("git", args.split(" "), { cwd: `${pi.cwd}/p` });
  pi.put({ "p/notes.txt": `${LIKE_NOISE}new\n` });
});

describe("a chained command", () => {
  const quoted = (prefix) => LIKE_NOISE.replace(/^(?=.)/gm, prefix);

  it("loses pytest's dots, and keeps those of grep and of the diff", async (context) => {
    needs(context, "pytest");
    const text = await run("cd p; grep -n % notes.txt; pytest -q --tb=line; git diff");
    expect(text).toMatch(/^2:\.{6} +\[ 50%\]\n\.{3}F\.+ +\[ +\d+%\]\n=+ FAILURES/);
    expect(text).toContain("1 failed, 899 passed");
    expect(text).toContain(`diff --git a/notes.txt b/notes.txt\n@@ -1,3 +1,3 @@\n${quoted(" ")}-old\n+new`);
  });

  it("is filtered before a diff that is past the guard's limits", async (context) => {
    needs(context, "pytest");
    const setUp = "git init -q big; cd big; cp ../p/test_a.py .; seq 3000 > a; git add a; seq 9000 > a";
    await run(setUp);
    const text = await run("cd big; pytest -q --tb=line; git diff");
    expect(text).toMatch(
      /^\.{3}F\.+ +\[ +\d+%\]\n=+ FAILURES[\s\S]*1 failed, 899 passed.*\n\[Diff of 1 file, \+6000 -0\./,
    );
  });

  it("is filtered beside an unknown program, where the run's first and last lines set it apart", async (context) => {
    needs(context, "pytest");
    const around = "tests/test_b.py::test_quoted PASSED [ 10%]";
    for (const command of [`cd p; node -p '"${around}"'\npytest -v`, `cd p && pytest -v; node -p '"${around}"'`]) {
      const text = await run(command);
      expect(text.match(/.* (?:PASSED|FAILED) /g).sort()).toEqual([
        "test_a.py::test_n[3] FAILED ",
        around.slice(0, -6),
      ]);
    }
  });

  it.each([
    [`git diff; ${NODE_TEST}`, quoted(" ")],
    [`${NODE_TEST} && git diff --stat && git diff`, quoted(" ")],
    [`cat notes.txt; echo ---; ${NODE_TEST}`, LIKE_NOISE],
    [`${NODE_TEST} && printf '\\n== notes ==\\n' && cat notes.txt`, LIKE_NOISE],
    ["cat notes.txt; npm test", LIKE_NOISE],
    ["git status --short; npm test; head -n 2 notes.txt", LIKE_NOISE],
  ])("%s loses only the passing tests", async (command, kept) => {
    const text = await run(`cd p; ${command}`);
    expect(text).toContain(kept);
    expect(text).toContain("ℹ pass 40");
    expect(text).not.toContain("✔ case");
  });

  it("loses the passing tests of two runs before an unknown program, if that cannot have run without them", async () => {
    const text = await run(`cd p; ${TAP_TEST} && ${TAP_TEST} && node -p '"ok 7 - mine"'`);
    expect(text.match(/^(?:ok .*|# pass 40)$/gm)).toEqual(["# pass 40", "# pass 40", "ok 7 - mine"]);
    const old = await run(`cd p; ${TAP_TEST} > tap.log; echo; false && ${TAP_TEST}; cat tap.log`);
    expect(old.match(/^ok \d+ - case/gm)).toHaveLength(40);
    const skipped = await run(`cd p; ${TAP_TEST} && false && ${TAP_TEST}; cat tap.log`);
    expect(skipped.match(/^ok \d+ - case/gm)).toHaveLength(40);
  });

  it.each([
    `cat notes.txt; ${NODE_TEST}`,
    "cat notes.txt; npm test; cat notes.txt",
    "npm test > old.log; cat old.log; false && npm test",
    "npm test > old.log; set -e; cat old.log; false; npm test",
    `for f in notes.txt; do cat $f; echo next; ${NODE_TEST}; done`,
  ])("%s is kept whole, since its parts cannot be told apart", async (command) => {
    const text = await run(`cd p; ${command}`);
    expect(text.match(/✔ case/g)).toHaveLength(40);
    expect(text).not.toContain("filtered");
  });
});

describe("parts that we know", () => {
  const shown = (command, ...lines) => filterOutput(command, lines.join("\n")).text.split("\n");
  const COMPILING = "   Compiling quoted v1.0.0";

  it("do not lend each other their filters", () => {
    expect(shown("cargo build && mocha", COMPILING, "done")).toEqual([COMPILING, "done"]);
    expect(shown("cargo build && cargo test", COMPILING, "done")).toEqual(["done"]);
    expect(shown("cargo build && git status && eslint .", COMPILING, "done")).toEqual(["done"]);
  });

  it("each get their own where a frame divides them", () => {
    const collecting = "Collecting a\nCollecting b\nSuccessfully installed a-1 b-1";
    const header = "=== test session starts ===\nplatform linux -- Python 3";
    expect(
      shown("pip install a && pytest -s", collecting, header, "Collecting c\nCollecting d\n=== 1 passed in 1s ==="),
    ).toEqual([
      ...["Collecting b", "Successfully installed a-1 b-1", "platform linux -- Python 3"],
      ...["Collecting c", "Collecting d", "=== 1 passed in 1s ==="],
    ]);
  });

  it("take no evidence from an output that lacks its start", () => {
    const output = "  ✔ in a hunk whose header was cut (1ms)\ndone";
    expect(filterOutput("git diff; node --test", output, { incomplete: true }).text).toBe(output);
  });
});
