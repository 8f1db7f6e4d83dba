// Programs written against release 0.1.0 keep working: main may add fields and reword prose, and no more.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { repoRoot } from "../support/project.ts";
import { openCheckout } from "./checkout.ts";
import { AREAS, differences, normalise, readRecording } from "./recording.ts";

// The recordings hold POSIX paths, modes and pipes.
const onWindows = process.platform === "win32";

/** Arguments that the release declared, and that now work with no declaration. Other tests call each of them. */
const UNDECLARED = {
  read: /\.properties\.(bundle|charOffset): /,
  edit: /\.properties\.copy_lines: /,
  grep: /\.properties\.(literal|summary): /,
  ast_search: /\.properties\.limit: /,
};

describe.skipIf(onWindows).each(AREAS)("%s", (area) => {
  let captured;
  beforeAll(async () => {
    const { capture } = await import(`./capture/${area}.ts`);
    captured = await capture(openCheckout(repoRoot));
  }, 600_000);

  it.each(readRecording(area))("%s", (name, recorded) => {
    const undeclared = UNDECLARED[/^declaration of (\w+?)(?:_file)?$/.exec(name)?.[1]];
    expect(differences(recorded, normalise(captured[name])).filter((one) => !undeclared?.test(one))).toEqual([]);
  });
});

it.skipIf(onWindows)("still exports the protocol's types", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --allowImportingTsExtensions";
  const args = [...flags.split(" "), join(import.meta.dirname, "protocol-types.ts")];
  const { status, stdout } = spawnSync(join(repoRoot, "node_modules/.bin/tsc"), args, { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

it("allows added fields, new warnings and other prose, and nothing else", () => {
  const value = { ok: true, lines: [{ line: 1 }], warnings: [{ code: "a", message: "Old." }], symbol: null };
  const faults = (change) => differences(normalise(value), normalise({ ...value, ...change })).length;
  expect(faults({ more: 1, warnings: [{ code: "b" }, { code: "a", message: "New." }] })).toBe(0);
  const breaks = [
    { ok: 1 },
    { lines: [] },
    { lines: [{ line: 2 }] },
    { warnings: [{ code: "a" }] },
    { symbol: undefined },
  ];
  expect(breaks.map(faults)).toEqual([1, 1, 1, 1, 1]);
});
