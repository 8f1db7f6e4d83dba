import { expect, test } from "vitest";
import { countDiff, readDiffLine, splitStatus, splitTruncation, wasStopped } from "../../src/base/pi-text.ts";
import { startPi } from "../support/pi-session.ts";
import { numbered } from "../support/rows.ts";

const stock = await startPi({ stock: true, files: { "a.txt": numbered(30) } });
const run = async (command, timeout) => (await stock.call("bash", { command, timeout })).text;

test("a command's exit code, with and without output", async () => {
  expect(splitStatus(await run("printf 'a\\n\\nb'; exit 3"))).toMatchObject({ output: "a\n\nb", exitCode: 3 });
  expect(splitStatus(await run("exit 4")).exitCode).toBe(4);
});

test("a timeout has no exit code", async () => {
  expect(splitStatus(await run("printf a; sleep 9", 0.5))).toEqual({ output: "a", status: expect.stringMatching(/./) });
});

test("a command that the user stops", async () => {
  const extensions = [(pi) => pi.on("tool_execution_start", (_event, context) => void setTimeout(context.abort, 200))];
  const { text } = await (await startPi({ stock: true, extensions })).call("bash", { command: "sleep 99" });
  expect([wasStopped(text), splitStatus(text).status !== ""]).toEqual([true, true]);
  expect(wasStopped(await run("exit 1"))).toBe(false);
});

test.each([
  ["lines", "seq 5000", /\n5000$/],
  ["bytes of one line", "head -c 99999 /dev/zero | tr '\\0' x", /^x+$/],
])("an output that is cut by %s", async (_by, command, ending) => {
  const { output, notice } = splitTruncation(splitStatus(await run(`${command}; exit 1`)).output);
  expect(output).toMatch(ending);
  expect(notice).toContain("Full output");
});

test("an edit's diff", async () => {
  const { details } = await stock.call("edit", { path: "a.txt", edits: [{ oldText: "line 15\n", newText: "a\nb\n" }] });
  const lines = details.diff.split("\n");
  expect(countDiff(lines)).toEqual({ added: 2, removed: 1 });
  expect(lines.map(readDiffLine)).toContainEqual({ sign: "-", number: "15", text: "line 15", isFileName: false });
  expect(readDiffLine(lines[0])).toMatchObject({ number: "", isFileName: false });
});
