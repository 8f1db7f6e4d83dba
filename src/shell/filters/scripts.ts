import type { Invocation } from "../command.ts";
import { dropNoise, type Filter, type Frame, runs } from "../filter.ts";

/** Such a command does not say which tools it starts, so they are recognised by their signatures. */
export const isScriptRunner = runs(
  [
    "npm (?:\\S+ ){0,4}?(?:test|t|run|run-script)",
    "(?:pnpm|yarn|bun)(?! (?:info|view|list|ls|why|config|audit|outdated|licenses|node)\\b)",
    "g?make|ninja|cmake --build|just|task|tox|nox|turbo|nx",
  ].join("|"),
  /^(?:-n|--just-print|--print-data-base)$/,
);

const BANNER = /^> (?:\S+@\S* \S+(?: \S.*)?|[\w:.-]+)$/;

/** npm and pnpm open with the script's name. The last line is that of a tool which the script starts. */
export function scriptFrames({ program }: Invocation, filters: readonly Filter[]): Frame[] {
  if (!/^p?npm$/.test(program)) return [];
  const closers = filters.flatMap(({ frames = [] }) => frames.map(({ closes }) => closes.source));
  return [{ opens: BANNER, closes: new RegExp(closers.join("|")) }];
}

export const script: Filter = { name: "script", claims: isScriptRunner, apply: (lines) => lines };

export const ctest: Filter = {
  name: "ctest",
  claims: runs("ctest", /^(?:-N|--show-only)/),
  signature: /^\d+% tests passed, \d+ tests? failed/,
  frames: [{ opens: /^Test project \S/, closes: /^Total Test time \(real\) = / }],
  apply: (lines) =>
    dropNoise(lines, {
      passes: [/^ *\d+\/\d+ Test +#\d+: .*\. {3}Passed +[\d.]+ sec$/],
      noise: [/^Internal ctest changing into directory: /],
      labels: [/^ +Start +\d+: \S+$/],
    }),
};
