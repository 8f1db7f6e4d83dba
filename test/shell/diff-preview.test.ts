import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { previewDiff } from "../../src/shell/diff-preview.ts";
import { exceeds } from "../../src/shell/guard.ts";
import { startPi } from "../support/pi-session.ts";

const body = (name, count, mark) =>
  Array.from({ length: count }, (_, n) => `${name} error line ${n}${n % 10 === 5 ? mark : ""}\n`).join("");

it("a large diff gives every file with its counts, then whole hunks, and says where the rest is", async () => {
  const sizes = Array.from({ length: 34 }, (_, n) => [`src/file ${n}.txt`, n === 0 ? 5000 : 20 * n]);
  const files = (mark) => Object.fromEntries(sizes.map(([name, count]) => [name, body(name, count, mark)]));
  const pi = await startPi({ files: files("") });
  await pi.call("bash", { command: "git init -q; git add ." });
  pi.put(files(" changed"));
  const { text, details } = await pi.call("bash", { command: "git diff; echo '--- FAIL: after'" });

  expect(exceeds(text, { maxLines: 2000, maxBytes: 51_200 })).toBe(false);
  expect(text).toMatch(/^\[Diff of 34 files, \+1622 -1622\./);
  for (const [name, count] of sizes) expect(text).toContain(`\n${name} +${count / 10} -${count / 10}`);
  expect(text).toContain("\nsrc/file 1.txt +2 -2\n");
  expect(text).toContain("\n--- FAIL: after\n");
  const hunks = text.match(/^@@ .*\n(?:[-+ ]src.*\n)*/gm);
  expect(hunks.length).toBeGreaterThan(100);
  for (const hunk of hunks) expect(hunk.split("\n")).toHaveLength(10);

  const [, first, last] = /file 0\.txt \+500 -500, at lines (\d+)-(\d+)/.exec(text).map(Number);
  const saved = readFileSync(details.bashContextGuard.filteredPath, "utf8").split("\n");
  expect([saved[first - 1], saved[last]]).toEqual(
    [0, 1].map((n) => `diff --git a/src/file ${n}.txt b/src/file ${n}.txt`),
  );
});

it("stays within any limits, and names or counts every file", async () => {
  const file = (n, lines) => `diff --git a/f${n} b/f${n}\n@@ -0,0 +1,${lines} @@\n${"+text\n".repeat(lines)}`;
  const limits = fc.record({ maxLines: fc.integer({ min: 1, max: 400 }), maxBytes: fc.integer({ min: 1, max: 8000 }) });
  let previews = 0;
  const check = (sizes, logLines, some) => {
    const within = { ...some, headLines: 80, tailLines: 120 };
    const shown = previewDiff("log\n".repeat(logLines) + sizes.map((lines, n) => file(n, lines)).join(""), within);
    if (shown === undefined) return;
    previews++;
    expect(exceeds(shown, within)).toBe(false);
    const more = Number(/^\[(\d+) more file/m.exec(shown)?.[1] ?? 0);
    expect((shown.match(/^f\d+ \+\d+ -0/gm)?.length ?? 0) + more).toBe(sizes.length);
  };
  const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1, maxLength: 300, size: "max" });
  await fc.assert(fc.property(sizes, fc.nat(500), limits, check), { seed: 1 });
  expect(previews).toBeGreaterThan(30);
});
