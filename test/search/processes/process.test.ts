import { expect, it } from "vitest";
import { describeBinaries } from "../../../src/search/processes/binaries.ts";
import { fitsWindowsCommandLine, streamProcess } from "../../../src/search/processes/process.ts";

const FOREVER = "console.log('up'); setInterval(() => {}, 1000)";
const run = (script, options) =>
  streamProcess({ command: process.execPath, args: ["-e", script], onRecord() {}, ...options });

it("delivers whole records across chunks, and the last without its separator", async () => {
  const lengths = [];
  const input = `${"a".repeat(300_000)}\0\0bc`;
  await run("process.stdin.pipe(process.stdout)", {
    input,
    separator: 0,
    onRecord: (record) => lengths.push(record.length),
  });
  expect(lengths).toEqual([300_000, 0, 2]);
});

it("ends the process on request, abort and timeout", async () => {
  const controller = new AbortController();
  expect(await run(FOREVER, { onRecord: () => false })).toMatchObject({ stopped: true });
  await expect(run(FOREVER, { signal: controller.signal, onRecord: () => controller.abort() })).rejects.toMatchObject({
    code: "aborted",
  });
  await expect(run(FOREVER, { timeoutMs: 20 })).rejects.toMatchObject({ code: "timeout" });
});

it("runs both bundled programs, and names one that is missing", async () => {
  expect((await describeBinaries()).map(({ version }) => typeof version)).toEqual(["string", "string"]);
  await expect(run("", { command: "/no/such/program" })).rejects.toMatchObject({ code: "binary-missing" });
});

it("knows what fits a Windows command line, and names one that the system refuses", async () => {
  const fits = (argument) => fitsWindowsCommandLine("C:\\rg.exe", [argument]);
  expect(["a".repeat(32_000), "a".repeat(32_767), '"'.repeat(17_000), "\\".repeat(17_000)].map(fits)).toEqual([
    true,
    false,
    false,
    false,
  ]);
  await expect(run("", { args: ["a".repeat(3_000_000)] })).rejects.toMatchObject({
    code: "invalid-argument",
    message: expect.stringContaining("too long"),
  });
});
