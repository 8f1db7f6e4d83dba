import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { ripgrepPath } from "../src/search/processes/binaries.ts";
import { repoRoot } from "../test/support/project.ts";

export const PI_DIST = join(repoRoot, "node_modules/@earendil-works/pi-coding-agent/dist");

/** Gives this process default settings, empty caches and a temp folder that goes with it; and stock Pi a ripgrep. */
export function isolate() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "b-")));
  for (const name of Object.keys(process.env)) if (/^PI_(?:HASHLINE|RTK|CONTEXT)/.test(name)) delete process.env[name];
  Object.assign(process.env, {
    TMPDIR: root,
    XDG_CACHE_HOME: join(root, "cache"),
    PI_CODING_AGENT_DIR: join(root, "agent"),
    PI_OFFLINE: "1",
    PATH: `${dirname(ripgrepPath())}${delimiter}${process.env.PATH}`,
  });
  mkdirSync(process.env.PI_CODING_AGENT_DIR);
  process.on("exit", () => rmSync(root, { recursive: true, force: true }));
}

/** A prompt's checkpoint is taken while the model thinks. A scripted model does not, so its call would be timed with it. */
export async function withoutCheckpoints(work) {
  process.env.PI_HASHLINE_CHECKPOINTS = "0";
  try {
    return await work();
  } finally {
    delete process.env.PI_HASHLINE_CHECKPOINTS;
  }
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median of what each side returns. Sides take turns to go first, after `warmUp` rounds that do not count. */
export async function alternate(sides, rounds, warmUp = 3) {
  const samples = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const name of round % 2 ? Object.keys(sides).reverse() : Object.keys(sides)) {
      const sample = await sides[name](round);
      if (round >= warmUp) samples[name].push(sample);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

/** One call in a real session. A failed call would make any figure meaningless. */
export async function succeed(pi, name, args) {
  const result = await pi.call(name, args);
  pi.dropHistory();
  if (result.isError) throw new Error(`${name} failed: ${result.text}`);
  return result;
}

const format = (cell) =>
  typeof cell === "number" ? cell.toLocaleString("en-US", { maximumFractionDigits: cell < 100 ? 1 : 0 }) : cell;

export const times = (ratio) => `${ratio.toFixed(2)}x`;

export function printTable(title, header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.map(format).join(" | ")} |`);
  console.log(`\n## ${title}\n\n${lines.join("\n")}`);
}

/** Plain source code of `lines` lines, each of them different. */
export const sourceLines = (lines) =>
  Array.from({ length: lines }, (_, n) => `export const value${n} = compute(${n}, "item");\n`).join("");
