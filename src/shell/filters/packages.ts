import { dropNoise, type Filter, type NoiseRules, regroup, runs } from "../filter.ts";
import { indentTree } from "./paths.ts";

const NODE_NOISE = [
  /^npm (?:error|ERR!|warn|WARN|notice) ?$/,
  /^npm http (?:fetch (?:GET|POST) (?:200|304) |cache \S+ \d+ms \(cache hit\)$)/,
  /^npm (?:timing \S+ Completed in \d+ms$|notice (?:New \w+ version of npm|Changelog: |To update run: ))/,
  /^(?:\d+ packages? (?:is|are) looking for funding| {2}run `npm fund` for details)$/,
  /^Progress: resolved \d+, reused \d+, downloaded \d+, added \d+/,
  /^(?:[+↓]{8}[+↓-]*|Packages are (?:hard linked|cloned|copied) from the content-addressable store .*)$/,
  /^ {2}(?:Content-addressable|Virtual) store is at: /,
  /^\[\d\/\d\] (?:Resolving|Fetching|Linking|Building fresh|Rebuilding all|Validating) [\w.]+\.\.\.$/,
  /^➤ YN0000: [┌└] (?:\w[\w -]* step|Completed.*)$|^➤ YN0013: │ .* can't be found in the cache /,
];

const PIP_RULES = {
  noise: [
    /^ *(?:Downloading|Using cached) \S+ \([\d.]+ (?:bytes|[kMG]B)\)$/,
    /^ +[━╸╺ ]{10,}[\d.]+\/[\d.]+ [kMG]B /,
    /^ {2}Obtaining dependency information for \S+ from /,
    /^Requirement already satisfied: \S+ in \S+ \(from (?!-r )/,
    /^ {2}(?:Installing \w+ dependencies|Getting requirements to|Preparing \w+|Building \w+ for).*(?:started|'done'|\.\.\. done)$/,
    /^ {2}(?:Created wheel for \S+: filename=|Stored in directory: )/,
    /^\[notice\] (?:A new release of pip|To update, run: )/,
  ],
  labels: [/^Collecting \S+(?: \(from .*\))?$/, /^Installing collected packages: /],
} satisfies NoiseRules;

const APT_RULES = {
  noise: [
    /^(?:Reading package lists|Building dependency tree|Reading state information)\.\.\.(?: Done)?$/,
    /^(?:Get|Hit):\d+ \S+:\/\/?\S+ /,
    /^\(Reading database \.\.\. /,
    /^Selecting previously unselected package \S+\.$/,
    /^debconf: delaying package configuration, since apt-utils is not installed$/,
    /^update-alternatives: using \S+ to provide .* in auto mode$/,
    /^(?:Extracting templates from packages: \d+%|Preconfiguring packages \.\.\.)$/,
  ],
  labels: [/^(?:Preparing to unpack|Unpacking|Processing triggers for) \S+ (?:\(.*\) )?\.\.\.$/],
} satisfies NoiseRules;

/** For tools that relay an installer's output. */
export const INSTALLER_NOISE = [
  ...NODE_NOISE,
  ...[PIP_RULES, APT_RULES].flatMap(({ noise, labels }) => [...noise, ...labels]),
];

export const nodePackages: Filter = {
  name: "npm",
  ownWordsOnly: true,
  claims: runs("(?:npm|pnpm|yarn) (?:\\S+ ){0,3}?(?:install|i|ci|add|update|upgrade|uninstall|remove|dedupe)|yarn$"),
  signature: /^added \d+ packages?|^Progress: resolved \d+/,
  apply: (lines) =>
    regroup(dropNoise(lines, { noise: NODE_NOISE }), /^()[├└]─ (\S+@\S+)$/, (_, run) => [
      run.map((row) => row[2]).join(", "),
    ]),
};

const runsList = runs("npm (?:ls|list)", /^-[pl]$|^--long$/);

export const npmTree: Filter = {
  name: "npm-ls",
  ownWordsOnly: true,
  claims: runsList,
  apply(lines, invocations) {
    // Whoever names a package is asking who depends on it, and each repeat is part of the answer.
    const isQuery = invocations.some(({ args }) => args.slice(1).some((arg) => !/^-|^\d+$/.test(arg)));
    const repeat = /^[│| ]{2,}[├└+`][─-]{2} (?:\S+ deduped|UNMET OPTIONAL DEPENDENCY \S+)$/;
    const kept = isQuery ? lines : lines.filter((line) => !repeat.test(line));
    return indentTree(kept, /^((?:[│| ] )*[├└+`])[─-][─┬-] (.+)$/, 2);
  },
};

export const pip: Filter = {
  name: "pip",
  ownWordsOnly: true,
  claims: runs("pip[\\d.]* (?:install|download|wheel)"),
  signature: /^Successfully installed \S+-\d|^Requirement already satisfied: /,
  apply: (lines) => dropNoise(lines, PIP_RULES),
};

export const apt: Filter = {
  name: "apt",
  ownWordsOnly: true,
  claims: runs("apt(?:-get)? (?:-\\S+ )*(?:install|reinstall|update|(?:dist-|full-)?upgrade|(?:auto)?remove|purge)"),
  apply: (lines) =>
    regroup(dropNoise(lines, APT_RULES), /^(Setting up) (\S+ \(\S+\)) \.\.\.$/, (step, run) => [
      `${step} ${run.map((row) => row[2]).join(", ")} ...`,
    ]),
};
