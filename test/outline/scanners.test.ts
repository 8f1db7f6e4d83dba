import { it } from "vitest";
import { fuzz, SCANNERS } from "./fuzz.ts";

it.each(Object.keys(SCANNERS))("gives a sound outline of any damage to %s", (name) =>
  fuzz(name, { seed: 14, numRuns: 400 }),
);
