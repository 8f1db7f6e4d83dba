// Output that looks like noise and is not.
import { beforeAll, expect, test } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { needs } from "../support/programs.ts";

let pi;
const run = async (command, more = {}) => (await pi.call("bash", { command, ...more })).text;
beforeAll(async () => {
  pi = await startPi();
});

test("lines that end in a carriage return are not taken for progress", async () => {
  pi.put({ "mac.csv": "id,name\r1,bob\r2,3\r4,al\r" });
  expect(await run("cat mac.csv")).toBe("id,name\n1,bob\n2,3\n4,al");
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
