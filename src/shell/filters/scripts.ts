import { dropNoise, type Filter, runs } from "../filter.ts";

/** Such a command does not say which tools it starts, so they are recognised by their signatures. */
export const isScriptRunner = runs(
  [
    "npm (?:\\S+ ){0,4}?(?:test|t|run|run-script)",
    "(?:pnpm|yarn|bun)(?! (?:info|view|list|ls|why|config|audit|outdated|licenses|node)\\b)",
    "g?make|ninja|cmake --build|just|task|tox|nox|turbo|nx",
  ].join("|"),
  /^(?:-n|--just-print|--print-data-base)$/,
);

export const script: Filter = { name: "script", claims: isScriptRunner, apply: (lines) => lines };

export const ctest: Filter = {
  name: "ctest",
  claims: runs("ctest", /^(?:-N|--show-only)/),
  signature: /^\d+% tests passed, \d+ tests? failed/,
  apply: (lines) =>
    dropNoise(lines, {
      noise: [/^ *\d+\/\d+ Test +#\d+: .*\. {3}Passed +[\d.]+ sec$/, /^Internal ctest changing into directory: /],
      labels: [/^ +Start +\d+: \S+$/],
    }),
};
