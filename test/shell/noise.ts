// Every kind of line that a filter may remove, by filter and by name. It shares no code with the filters, so a filter
// that comes to remove anything else fails the property test until that is named here.
const blank = { "a blank line": /^\s*$/ };
const nodeFrames = {
  "a stack frame of Node": /^\s+.*(?:node:[\w/.-]+:\d+:\d+\)?|\((?:<anonymous>|index \d+)\))$/,
  "a stack frame of a runner or bundler":
    /^\s+(?:at|❯) .*node_modules\/@?(?:jest|expect|vite|tinypool|mocha|tap|roll|esbuild)/,
};
const pointer = { "a row that only points at a column": /^ +[|│╵]?[ |/_^~+-]*$/ };
const impliedFolder = { "a folder that its first entry names again": /^\S+\/$/ };
const npm = {
  "an empty log line": /^npm \S+ ?$/,
  "a request that succeeded": /^npm http (?:fetch \w+ (?:200|304)|cache) /,
  "a timing": /^npm timing /,
  "an advertisement": /^npm notice (?:New|Changelog|To update)|looking for funding$|^ {2}run `npm fund`/,
  "an installer's progress": /^Progress: resolved|^[+↓-]{8,}$|^\[\d\/\d\] .*\.\.\.$|^➤ YN00(?:00|13): /,
  "where the store is": /content-addressable store|^ {2}\S+ store is at: /,
};
const pip = {
  "a download": /^ *(?:Downloading|Using cached) |^ +[━╸╺ ]{10}|^ {2}Obtaining dependency information/,
  "a dependency that was there": /^Requirement already satisfied: .*\(from /,
  "a build step that went well": /^ {2}\w+ .*(?:started|done'?)$|^ {2}(?:Created wheel|Stored in directory)/,
  "an advertisement": /^\[notice\] /,
  "a step that printed nothing": /^Collecting |^Installing collected packages: /,
};
const apt = {
  "an installer's progress": /^\(?(?:Reading|Building|Extracting templates|Preconfiguring) |^(?:Get|Hit):\d+ /,
  "a step that printed nothing": /^(?:Selecting previously|Preparing to unpack|Unpacking|Processing triggers) /,
  "a routine notice": /^debconf: delaying |^update-alternatives: using /,
};

export const NOISE = {
  vitest: {
    ...nodeFrames,
    "a passing test": /^ +✓ /,
    "the time of day": /^ +Start at /,
    "a rule": /^⎯+(?:\[\d+\/\d+\]⎯)?$/,
  },
  jest: { ...nodeFrames, "a passing test": /^ +[✓√] |^ ?PASS /, "no snapshots": /^Snapshots: +0 total$/ },
  mocha: { ...nodeFrames, "a passing test": /^ +[✔✓√] / },
  "node-test": { ...nodeFrames, "a passing test": /^ *✔ .*ms\)$/, "a suite that printed nothing": /^ *▶ / },
  tap: {
    ...nodeFrames,
    "a passing test": /^ *ok \d+|^ *# Subtest: /,
    "a block that holds only a timing": /^ +(?:---|\.\.\.|duration_ms: [\d.]+|type: '\w+')$/,
    "a nested plan": /^ +1\.\.\d+$/,
  },
  pytest: {
    "the header": /^=+ test session starts =+$|^(?:cachedir|rootdir|configfile|testpaths|plugins): /,
    "a passing test": /\.py::.* PASSED| PASSED \S+::|^(?:\S+ )?\.+ +\[ *\d+%\]$/,
    "a test that starts": /^\S+\.py::\S+ ?$/,
    "a link to docs": /^-- Docs: /,
  },
  unittest: { "a passing test": / \.\.\. ok$|^test\w* \([\w.]+\)$/ },
  ctest: { "a passing test": /Test +#\d+: .* Passed |^ +Start +\d+: /, "a routine notice": /^Internal ctest changing/ },
  cargo: {
    ...pointer,
    "a step that printed nothing": /^ +(?:Compiling|Checking|Download\w+|Fresh|Documenting|Updating|Blocking) /,
    "a link to docs": /^ += help: (?:for further|to override)|^Some errors have detailed|^For more information about/,
    "a passing test": /^test .* \.\.\. ok$|^ +PASS \[/,
    "a stack frame of the runtime": /^ +\d+: \S|^ +at \/rustc\//,
  },
  go: {
    "a passing test": /^ *--- PASS: |^PASS$|^=== (?:RUN|PAUSE|CONT|NAME) /,
    "a package with no tests": /\[no test files\]$/,
    "a download": /^go: downloading /,
    "a stack frame of the runtime":
      /^(?:created by )?(?:testing\.|runtime[./]|panic\()|^\t\S*\/src\/(?:testing|runtime)\//,
  },
  maven: {
    "a rule": /^\[\w+\] ?-*$|^\[INFO\] -+[<[] .*-$|^\[INFO\] {2}T E S T S$/,
    "a download": /^(?:\[INFO\] )?(?:Download\w+ from|Progress \()/,
    "a step that printed nothing":
      /^\[INFO\] +(?:--- |Scanning|Results:|Finished at|from \S*pom|skip non|Copying|Compiling|Changes det|Recompiling|Nothing to|No sources|Using )/,
    "a passing test": /Failures: 0, Errors: 0, Skipped: 0, Time|^(?:\[INFO\] )?Running \S+$/,
    "a link to docs":
      /^\[ERROR\] (?:(?:-> )?\[Help \d|To see the full|Re-run Maven|For more information|Please refer to dump)/,
    "a stack frame of the runner": /^\tat (?:org\.junit|junit|org\.apache\.maven|org\.codehaus|\S*\.reflect)\./,
  },
  make: {
    "a probe that succeeded":
      /^-- (?:Detecting|Check for working|Performing Test|Looking for|\w+ done)(?!.*(?:Failed|not found))/,
    "a step that printed nothing":
      /^\[ *[\d%/]+\] (?:Building|Linking) |^ {2}(?:CC|CXX|AS) |dependencies of target|(?:cc|\+\+|clang)\S* (?:.* )?-c /,
    "a directory that printed nothing": /make(?:\[\d+\])?: (?:Entering|Leaving) directory /,
  },
  gcc: { ...pointer, "repeated advice": /note: each undeclared identifier/ },
  javac: { "a step that printed nothing": /^\[(?:parsing|loading|checking|wrote|search path) .*\]$/ },
  tsc: pointer,
  bundler: {
    ...nodeFrames,
    ...pointer,
    "a step that printed nothing": /^(?:transforming|rendering|computing).*\.\.\.$/,
  },
  eslint: {},
  biome: { "source around the line at fault": /^ {4,}[\d ·]*│/, "repeated advice": /^ {2}i / },
  ruff: { "source around the line at fault, or a fix's preview": /^ *\d* [|+-](?: |$)/ },
  mypy: {},
  shellcheck: { "a link to docs": /^For more information:$|^ {2}https:\/\/www\.shellcheck\.net\// },
  git: {
    "a transfer's progress":
      /^(?:remote: )?(?:\w+ (?:objects|deltas|files|connectivity): |Total \d+ \(delta|Delta compression)/,
    "a routine hint": /^ {2}\(use "git (?:add|restore|rm)/,
  },
  "git-history": { "a header that adds nothing to `diff --git`": /^index \w+\.\.\w+(?: 100644)?$|^(?:---|\+\+\+) / },
  docker: {
    "a layer's progress": /^ ?[0-9a-f]{12}:? [A-Z]|^#\d+ (?:extracting )?sha256:|^ ---> |^Removing intermediate/,
    "a step that printed nothing":
      /^#\d+ (?:DONE|\.\.\.|building with|transferring|resolve|exporting|\[.*(?:internal|auth)\])|^Sending build context/,
    "a state that a later one replaced": /^ (?:Container|Network|Volume|Image) \S+ +\w+(?:ing|ed) *$/,
    "an installer's noise in a step": {
      test: (line) =>
        [npm, pip, apt].flatMap(Object.values).some((kind) => kind.test(line.replace(/^#\d+ [\d.]+ /, ""))),
    },
  },
  npm,
  "npm-ls": { "a repeated or optional entry": / deduped$| UNMET OPTIONAL DEPENDENCY / },
  pip,
  apt,
  http: {
    "a transfer's progress":
      /^ +(?:% Total|Dload) |^[ \d]{2}\d +[\d.]+\w? .*[\d:-]{7}|^ *\d+K[ .,]{10}|^[{}] \[\d+ bytes data\]$/,
    "a handshake step":
      /^\* +(?:TLS|\(\d+\)|ALPN|[Uu]sing |h2|\[HTTP|old SSL|Connection #|Closing|Mark bundle|Request completely|CApath|Certificate level)/,
  },
  rsync: { ...impliedFolder, "a transfer's progress": /incremental file list$|\(xfe?r#\d+, / },
  scp: { "a handshake step": /^debug1: (?!Authenticat|Connect|Offering|Exit status|Server host key)/ },
  tar: impliedFolder,
  find: {},
  ls: {},
  tree: {},
  du: {},
  script: {},
};

/** The name of the kind of noise that `line` is, to one of `filters`. */
export function kindOfNoise(line, filters) {
  const kinds = [blank, ...filters.map((name) => NOISE[name])].flatMap(Object.entries);
  return kinds.find(([, pattern]) => pattern.test(line))?.[0];
}
