import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createOutliner } from "../../src/outline/outliner.ts";
import { joinPath, pathOf, placesOf } from "../../src/outline/places.ts";
import { repoRoot } from "../support/project.ts";

export const fixtureFolder = join(repoRoot, "test/fixtures/outline");
export const outliner = createOutliner({ cacheDir: undefined });
export const fixture = (name) => readFileSync(join(fixtureFolder, name), "utf8");

/** One line a symbol: its range, kind and full name. */
export function rowsOf({ symbols }) {
  return placesOf(symbols).map((place) => {
    const { startLine, endLine, kind } = place.symbol;
    return `${startLine}-${endLine} ${kind} ${joinPath(pathOf(place))}`;
  });
}
