import { matchesAny } from "../filter.ts";

const TOOLING = "jest[\\w-]*|@jest|expect|vitest|@vitest|tinypool|mocha|tape|tap|rollup|rolldown|vite|esbuild";

const NODE_FRAMES = [
  /^\s+(?:at |❯ )(?:[^(]*[( ])?node:[\w/.-]+:\d+:\d+\)?$/,
  // TAP leaves out the "at".
  /^\s+(?:async |new )?[\w.<>]+ \(node:[\w/.-]+:\d+:\d+\)$/,
  /^\s+(?:at )?(?:async )?(?:new Promise|Promise\.all|Array\.\w+) \((?:<anonymous>|index \d+)\)$/,
  new RegExp(String.raw`^\s+(?:at|❯) .*node_modules/(?:${TOOLING})/(?:(?!node_modules/)\S)*:\d+:\d+\)?$`),
];

/** Drops the frames of Node, test runners and bundlers. Those of the project and of other libraries stay. */
export const dropNodeFrames = (lines: string[]) => lines.filter((line) => !matchesAny(NODE_FRAMES, line));

/** For runtimes that print a frame as two lines: a function, then its place. */
export function dropFramePairs(lines: string[], call: RegExp, place: RegExp): string[] {
  const startsPair = (index: number) => place.test(lines[index + 1] ?? "") && call.test(lines[index] ?? "");
  return lines.filter((_, index) => !startsPair(index) && !startsPair(index - 1));
}
