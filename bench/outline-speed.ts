// Times maps of 10,000 and 100,000 lines of installed code, each in a new process. Usage: node bench/outline-speed.ts
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOutliner } from "../src/outline/outliner.ts";
import { median } from "./support.ts";

const RUNS = 5;
const SCRIPT = "../node_modules/@earendil-works/pi-coding-agent/dist/modes/interactive/interactive-mode.js";

/** Whole copies of real files, padded with a small one to just over `lines`. */
function grow(sources, lines) {
  let text = "";
  let total = 0;
  for (const source of sources) {
    const length = source.split("\n").length - 1;
    for (; source === sources.at(-1) ? total < lines : total + length <= lines; total += length) text += source;
  }
  return text;
}

async function timeMaps(path, cacheDir) {
  const text = readFileSync(path, "utf8");
  async function time(outliner) {
    const start = performance.now();
    outliner.mapOf(await outliner.outline(path, text));
    return performance.now() - start;
  }
  const outliner = createOutliner({ cacheDir });
  return { cold: await time(outliner), memory: await time(outliner), disk: await time(createOutliner({ cacheDir })) };
}

/** Median milliseconds. `cold` includes loading the parser and writing the cache. */
export function measureOutlineSpeed() {
  const python = (name) =>
    execFileSync("python3", ["-c", `import inspect, ${name}; print(inspect.getsource(${name}))`]).toString();
  const script = (path) => `${readFileSync(join(import.meta.dirname, path), "utf8")}\n`;
  const sources = {
    js: [script(SCRIPT), script(join(SCRIPT, "../../../core/tools/read.js"))],
    py: [python("argparse"), python("heapq")],
  };
  const folder = mkdtempSync(join(tmpdir(), "outline-speed-"));
  try {
    return Object.entries(sources).flatMap(([language, texts]) =>
      [10_000, 100_000].map((lines) => {
        const path = join(folder, `sample.${language}`);
        writeFileSync(path, grow(texts, lines));
        const runs = Array.from({ length: RUNS }, () => {
          const args = [import.meta.filename, path, mkdtempSync(join(folder, "cache-"))];
          return JSON.parse(execFileSync(process.execPath, args).toString());
        });
        const of = (key) => median(runs.map((run) => run[key]));
        return { language, lines, coldMs: of("cold"), memoryMs: of("memory"), diskMs: of("disk") };
      }),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (import.meta.main) {
  const [path, cacheDir] = process.argv.slice(2);
  if (path) console.log(JSON.stringify(await timeMaps(path, cacheDir)));
  else console.table(measureOutlineSpeed());
}
