import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createDiskCache, digest } from "../../src/outline/disk-cache.ts";
import { createOutliner } from "../../src/outline/outliner.ts";
import { pack } from "../../src/outline/process/packed.ts";
import { makeProject } from "../support/project.ts";

const nameIn = async (outliner, options = {}) =>
  (await outliner.outline("a.js", "function real() {}", options)).symbols[0].name;

it("serves reads from the disk, but never an edit", async () => {
  const cacheDir = makeProject();
  await nameIn(createOutliner({ cacheDir }), { useDisk: false });
  expect(readdirSync(cacheDir)).toEqual([]);
  await nameIn(createOutliner({ cacheDir }));
  await createDiskCache(cacheDir).write(
    readdirSync(cacheDir)[0].replace(".outline", ""),
    pack({ outline: { symbols: [{ name: "planted", children: [] }] }, map: {} }),
  );
  const outliner = createOutliner({ cacheDir });
  expect(await nameIn(outliner)).toBe("planted");
  expect(await nameIn(outliner, { useDisk: false })).toBe("real");
});

it("takes a corrupt entry or an unusable folder as a miss", async () => {
  const cacheDir = makeProject();
  await nameIn(createOutliner({ cacheDir }));
  const entry = join(cacheDir, readdirSync(cacheDir)[0]);
  writeFileSync(entry, `${"0".repeat(64)}{"symbols":[]}`);
  expect(await nameIn(createOutliner({ cacheDir }))).toBe("real");
  expect(await nameIn(createOutliner({ cacheDir: join(entry, "below-a-file") }))).toBe("real");
});

it("prunes its own files and no others", async () => {
  const folder = makeProject({ "notes.map": "mine" });
  for (const key of "abcdef") await createDiskCache(folder, { maxFiles: 2 }).write(digest(key), Buffer.from(key));
  expect(readdirSync(folder)).toHaveLength(3);
  expect(readdirSync(folder)).toContain("notes.map");
});
