import { applyPatch } from "diff";
import * as fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { copyLines, insertAfter, moveLines, replace, replaceLines } from "../../support/rows.ts";
import { openWorkspace } from "../../support/workspace.ts";

const ASCII = ["", "}", "\tindented", "trailing  ", "lone\rreturn", "x = 1;"];
const FORMATS = [
  { name: "utf-8", bom: "", words: ["naïve 😀", "\u2028"] },
  { name: "utf-8", bom: "efbbbf", words: ["naïve 😀"] },
  { name: "utf-8", bom: "", words: ["naïve déjà vu, über"], junk: "ff" },
  { name: "utf-16le", bom: "fffe", words: ["\u0a0d\u010a 😀", "\u0a00\u0a00"] },
  { name: "utf-16be", bom: "feff", words: ["\u0a0d\u010a 😀", "\u0a00\u0a00"] },
  { name: "windows-1252", bom: "", words: ["café €5 “quoted”"], junk: "81" },
  { name: "shift_jis", bom: "", words: ["これはソースの表です"] },
  { name: "gbk", bom: "", words: ["这是一个中文的说明"] },
];

const place = fc.nat(20);
const cases = fc.record({
  format: fc.constantFrom(...FORMATS),
  picks: fc.array(fc.tuple(fc.nat(20), fc.constantFrom("\n", "\r\n")), { minLength: 3, maxLength: 12 }),
  finalNewline: fc.boolean(),
  kind: fc.constantFrom("replace_lines", "insert_after", "move_lines", "copy_lines", "replace"),
  places: fc.tuple(place, place, place),
  typed: fc.nat(3),
});

test("bytes outside the edited lines never change, in any encoding and with any line endings", async () => {
  const pi = await startPi();
  let count = 0;
  const property = fc.asyncProperty(cases, async ({ format, picks, finalNewline, kind, places, typed }) => {
    const encode = (text) => iconv.encode(text, format.name);
    const vocabulary = [...ASCII, ...format.words];
    const texts = [format.words[0], ...picks.map(([pick]) => vocabulary[pick % vocabulary.length]), "the last"];
    const lines = texts.map((text, index) => ({ content: encode(text), ending: picks[index % picks.length][1] }));
    const junk = Buffer.from(format.junk ?? "", "hex");
    lines.splice(1, 0, { content: Buffer.concat([encode("odd "), junk, encode(" needle")]), ending: "\n" });
    if (!finalNewline) lines.at(-1).ending = lines.at(-2).ending;
    const assemble = (list) =>
      Buffer.concat([
        Buffer.from(format.bom, "hex"),
        ...list.flatMap(({ content, ending }, index) => [
          content,
          encode(index < list.length - 1 || finalNewline || content.length === 0 ? ending : ""),
        ]),
      ]);

    const path = `case-${count++}.txt`;
    pi.put({ [path]: assemble(lines) });
    const anchors = (await pi.call("read", { path })).value.lines.map(({ anchor }) => anchor);
    const [first, last] = [places[0] % lines.length, places[1] % lines.length].sort((a, b) => a - b);
    const after = places[2] % lines.length;
    fc.pre(kind !== "move_lines" || after < first - 1 || after > last);
    const fresh = Array.from({ length: typed }, (_, index) => `${format.words[0]} ${index}`);
    const made = (near) => fresh.map((text, index) => ({ content: encode(text), ending: lines[near(index)].ending }));
    const block = lines.slice(first, last + 1);
    const [operation, expected] = {
      replace_lines: () => [
        replaceLines(anchors[first], anchors[last], fresh.join("\n")),
        lines.toSpliced(first, block.length, ...made((index) => Math.min(first + index, last))),
      ],
      insert_after: () => [
        insertAfter(anchors[after], fresh.join("\n")),
        lines.toSpliced(after + 1, 0, ...made(() => after)),
      ],
      copy_lines: () => [
        copyLines(anchors[first], anchors[last], anchors[after]),
        lines.toSpliced(after + 1, 0, ...block),
      ],
      move_lines: () => [
        moveLines(anchors[first], anchors[last], anchors[after]),
        lines.flatMap((line, index) => (block.includes(line) ? [] : index === after ? [line, ...block] : [line])),
      ],
      replace: () => [
        replace("needle", "pin"),
        lines.with(1, { content: Buffer.concat([encode("odd "), junk, encode(" pin")]), ending: "\n" }),
      ],
    }[kind]();

    const result = await pi.call("edit", { path, edits: [operation] });
    expect(result.isError, result.text).toBe(false);
    expect(pi.bytes(path).toString("hex")).toBe(assemble(expected).toString("hex"));
    pi.dropHistory();
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("replace does what replacing in a string does, and its patch applies", async () => {
  const host = openWorkspace();
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom("a", "b", "\n", "\n"), minLength, maxLength });
  let count = 0;
  const property = fc.asyncProperty(
    text(1, 24),
    text(1, 3),
    text(0, 4),
    fc.boolean(),
    async (content, oldText, newText, crlf) => {
      fc.pre(content.includes(oldText) && (!crlf || content.includes("\n")));
      const inFile = (plain) => (crlf ? plain.replaceAll("\n", "\r\n") : plain);
      const path = `case-${count++}.txt`;
      host.put({ [path]: inFile(content) });
      const result = await host.call("edit", { path, edits: [replace(oldText, newText, true)] });
      const expected = inFile(content.replaceAll(oldText, newText));
      expect(host.content(path), result.text).toBe(expected);
      if (!result.value.noop)
        expect(applyPatch(inFile(content), result.changes[0].patch, { autoConvertLineEndings: false })).toBe(expected);
      const reread = await host.call("read", { path });
      expect(reread.value.lines.map(({ raw }) => raw)).toEqual(
        expected === "" ? [] : expected.replace(/\r?\n$/, "").split(/\r?\n/),
      );
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});

test("the patch of any batch of line operations turns the old file into the new one", async () => {
  const host = openWorkspace();
  const line = fc.constantFrom("a", "b", "");
  const step = fc.tuple(fc.constantFrom("keep", "keep", "set", "insert", "move"), fc.array(line, { maxLength: 2 }));
  let count = 0;
  const property = fc.asyncProperty(
    fc.array(fc.tuple(line, step), { minLength: 1, maxLength: 30 }),
    fc.boolean(),
    async (plan, ended) => {
      const content = plan.map(([text]) => text).join("\n") + (ended || plan.at(-1)[0] === "" ? "\n" : "");
      const path = `case-${count++}.txt`;
      host.put({ [path]: content });
      const edits = (await host.call("read", { path })).value.lines.flatMap(({ anchor }, index) => {
        const [kind, typed] = plan[index][1];
        const text = typed.map((one) => `${one}\n`).join("");
        return {
          keep: [],
          set: replaceLines(anchor, anchor, text),
          insert: insertAfter(anchor, text),
          move: moveLines(anchor, anchor, "0"),
        }[kind];
      });
      fc.pre(edits.length > 0);
      const result = await host.call("edit", { path, edits });
      expect(result.isError, result.text).toBe(false);
      expect(result.value.noop ? content : applyPatch(content, result.changes[0].patch)).toBe(host.content(path));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 500 });
});
