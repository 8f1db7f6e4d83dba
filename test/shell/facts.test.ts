// Output that looks like noise and is not.
import { beforeAll, expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { needs, needsPosix } from "../support/programs.ts";

let pi;
const run = async (command, more = {}) => (await pi.call("bash", { command, ...more })).text;
beforeAll(async () => {
  pi = await startPi();
});

test("lines that end in a carriage return are not taken for progress", async () => {
  pi.put({ "mac.csv": "id,name\r1,bob\r2,3\r4,al\r" });
  expect(await run("cat mac.csv")).toBe("id,name\n1,bob\n2,3\n4,al\n");
});

test.each(["cat t.csv", "PI_RTK_BYPASS=1 cat t.csv", `node -e 'fs.createReadStream("t.csv").pipe(process.stdout)'`])(
  "rows of shares that end in a carriage return stay whole under %s",
  async (command) => {
    const rows = ["name;share", ...Array.from({ length: 30 }, (_, n) => `item${n};${n}%`)];
    pi.put({ "t.csv": `${rows.join("\r")}\r` });
    expect(await run(command)).toBe(`${rows.join("\n")}\n`);
  },
);

test("progress is reduced to its last state with a notice, but not in a file, nor under the bypass", async () => {
  pi.put({ "p.log": Array.from({ length: 100 }, (_, n) => `Fetching ${n + 1}%`).join("\r") });
  const print = `node -p 'fs.readFileSync("p.log", "utf8")'`;
  expect(await run(print)).toMatch(/^Fetching 100%\n\[99 lines, 1KB filtered\. Full output: /);
  for (const command of ["cat p.log", `PI_RTK_BYPASS=1 ${print}`])
    expect((await run(command)).match(/^Fetching/gm)).toHaveLength(100);
});

test.for(["", "-j3 -O"])("a warning stands under its own directory in a recursive make %s", async (flags, context) => {
  needs(context, "make", "cc");
  const libraries = ["liba", "libb", "libc"];
  pi.put({ Makefile: `all: ${libraries.join(" ")}\n${libraries.join(" ")}: force\n\t$(MAKE) -C $@\nforce:\n` });
  for (const library of libraries) {
    const names = [...Array.from({ length: 11 }, (_, n) => `${library}${n}`), "util"];
    for (const name of names) pi.put({ [`${library}/${name}.c`]: "int x;\n" });
    pi.put({
      [`${library}/Makefile`]: `CFLAGS = -Wall -fsyntax-only\nall: ${names.map((name) => `${name}.o`).join(" ")}\n`,
    });
  }
  pi.put({ "libb/util.c": "static int unused;\n#warning look here\n" });
  const text = await run(`LC_ALL=C make ${flags} 2>&1`);
  expect(
    text
      .split(": warning:")[0]
      .match(/(?:Entering|Leaving) directory .*/g)
      .at(-1),
  ).toMatch(/^Entering .*libb'$/);
  expect(text).not.toContain("libb3.c");
});

test.each([
  "Aborted (core dumped)",
  "E: Package 'x' has no installation candidate",
  "make: *** No rule to make target 'x'.  Stop.",
  "free(): double free detected in tcache 2",
  "Speicherzugriffsfehler",
])("the guard keeps %j in the middle of 6,000 lines", async (line) => {
  expect(await run(`seq -f 'step %g' 3000; echo "${line}"; seq -f 'step %g' 3000`)).toContain(`\n3001: ${line}\n`);
});

test("the guard keeps a known failure among lines that all differ", async () => {
  const word = (n) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
  const failures = ["run.sh: line 3:   71 Bus error   ./a", "E: Broken packages", "make[1]: *** [all] Hangup"];
  const lines = Array.from({ length: 6000 }, (_, n) => failures[n / 1000 - 1] ?? word(n));
  pi.put({ "varied.log": lines.join("\n") });
  const text = await run("cat varied.log");
  for (const failure of failures) expect(text).toContain(failure);
});

test("a diff says that a file is a symlink", async (context) => {
  needsPosix(context, "symlinks");
  const links = "for n in 1 2 3 4 5 6; do ln -sf $to link$n; echo $to > plain$n; done";
  const text = await run(`mkdir g; cd g; git init -q; to=a; ${links}; git add .; to=b; ${links}`).then(() =>
    run("cd g; git diff"),
  );
  expect(text.match(/^index .*/gm)).toEqual(Array(6).fill(expect.stringMatching(/ 120000$/)));
});

test("what a test prints under pytest -s stays, though it looks like the header", async (context) => {
  needs(context, "pytest");
  const printed = "plugins: x\nrootdir: y\ntests/test_b.py::test_b\n.....  [ 50%]";
  const cases = "@pytest.mark.parametrize('n', range(40))\ndef test_b(n): pass";
  pi.put({ "py/test_a.py": `import pytest\ndef test_a(): print("""\n${printed}""")\n${cases}\n` });
  const text = await run("cd py; pytest -sv");
  expect(text).toContain(printed);
  expect(text).not.toMatch(/cachedir|test_b\[/);
});

test("a diff shows a change that lies in or beside a control character", async () => {
  pi.put({ a: "old 5%\rmid\n\x1b[31mred\n", b: "new 5%\rmid\n\x1b[32mred\n" });
  expect(await run("git diff --no-index a b")).toContain(
    "-old 5%\\u000dmid\n-\\u001b[31mred\n+new 5%\\u000dmid\n+\\u001b[32mred",
  );
});

test("a test's own output that looks like TAP stays", async () => {
  pi.put({
    "a.test.mjs":
      'import test from "node:test"; for (let n = 0; n < 40; n++) test(`case ${n}`, () => { if (n === 5) console.log("ok 5 rows deleted"); });',
  });
  expect(await run("node --test --test-reporter=spec")).toMatch(/^ok 5 rows deleted\nℹ tests 40/);
});

test("the guard keeps the frame that raised a Python error", async (context) => {
  needs(context, "python3");
  pi.put({ "a.py": "def inner():\n    return {}['key']\ndef outer():\n    inner()\nouter()\n" });
  expect(await run("seq 3000; python3 a.py 2>&1; seq 3000")).toMatch(
    /line 2, in inner\n.*return \{\}\['key'\][\s\S]*KeyError/,
  );
});

test("a command that times out keeps the top of its log", async () => {
  expect(await run("echo 'ERROR: top'; seq 5000; sleep 100", { timeout: 3 })).toMatch(/^ERROR: top\n[\s\S]*timed out/);
});
