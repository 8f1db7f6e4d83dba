import * as fc from "fast-check";
import { expect, it } from "vitest";
import { CallRecord } from "../../src/recap/record.ts";
import { writeRecap } from "../../src/recap/write.ts";
import { startPi } from "../support/pi-session.ts";
import { shownRows } from "../support/shown-rows.ts";

const PIECES = [
  "a",
  " ",
  "\t",
  "\n",
  "\n",
  "\r",
  "\r\n",
  "\0",
  "\x1b[1m",
  "\\u0000",
  "\ud800",
  "é😀",
  "\u2028",
  '"',
  "=== x",
];
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));
const callWith = (text) => ({
  tool: "t",
  arguments: { items: [{ text }] },
  result: [{ type: "text", text }],
  isError: false,
});

it("a read of a call's lines gives its argument and its result exactly, whatever they hold", async () => {
  const samples = await fc.sample(texts, { seed: 1, numRuns: 150 });
  const record = new CallRecord();
  const places = samples.map((text) => record.add(callWith(text)));
  const pi = await startPi({ files: { "calls.txt": record.text() } });
  const read = await pi.call("read", { path: "calls.txt", offset: 1, limit: 2000 });
  const lines = shownRows(read.text).map(({ content }) => content);
  const decode = ([label, ...rest]) => {
    if (label.startsWith("--- items = ")) return JSON.parse(label.slice("--- items = ".length))[0].text;
    return (label.endsWith("JSON string:") ? rest.map((line) => JSON.parse(line)) : rest).join("\n");
  };
  const found = places.map((first, at) => {
    const own = lines.slice(first, (places[at + 1] ?? lines.length + 1) - 1);
    const resultAt = own.findIndex((line) => line.startsWith("--- result"));
    return [decode(own.slice(0, resultAt)), decode(own.slice(resultAt))];
  });
  expect(found).toEqual(samples.map((text) => [text, text]));
});

it("a call is one short line, whatever it holds", async () => {
  const check = (text, times) => {
    const long = text.repeat(times);
    const calls = [{ command: long }, { path: long }, { other: long }].map((given) => ({
      ...callWith(long),
      arguments: given,
    }));
    const [{ text: recap }] = writeRecap([{ by: "model", said: [], calls }], "file").parts;
    const lines = recap.slice(recap.indexOf("[You]\n") + 6, recap.lastIndexOf("\n</recap>")).split(/[\n\r\u2028]/);
    expect(lines.map((line) => line.startsWith("• t") && line.isWellFormed() && line.length < 2500)).toEqual([
      true,
      true,
      true,
    ]);
  };
  await fc.assert(fc.property(texts, fc.constantFrom(1, 5000), check), { seed: 1 });
});

it("a line names every file of a read, and both ends of a long command", () => {
  const given = [{ path: "a.ts", also: ["b.ts", "c.ts:1-9"] }, { command: `run ${"x".repeat(200)} | tail -60` }];
  const calls = given.map((one) => ({ ...callWith(""), arguments: one }));
  const [{ text }] = writeRecap([{ by: "model", said: [], calls }]).parts;
  expect(text).toMatch(/^• t a\.ts, b\.ts, c\.ts:1-9 → .*\n• t run x+…x+ \| tail -60 → /m);
});

it("a path is shortened only where the last one of that name is the same", () => {
  const paths = ["src/tools/a.ts", "src/tools/a.ts", "test/tools/a.ts", "src/tools/a.ts"];
  const calls = paths.map((path) => ({ ...callWith(""), arguments: { path } }));
  const [{ text }] = writeRecap([{ by: "model", said: [], calls }]).parts;
  expect(text.match(/\S+a\.ts/g)).toEqual(paths.with(1, "…/a.ts"));
});

it("a command's `cd` is shortened only where the last one went to the same folder", () => {
  const commands = ["packages/a", "packages/a", "packages/b", "packages/a"].map((folder) => `cd ${folder} && ls`);
  const calls = commands.map((command) => ({ ...callWith(""), arguments: { command } }));
  const [{ text }] = writeRecap([{ by: "model", said: [], calls }]).parts;
  expect(text.match(/cd .* ls/g)).toEqual(commands.with(1, "cd … && ls"));
});
