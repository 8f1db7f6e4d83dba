// Fails when a source file imports upward, or when files or folders import in a cycle. Usage: check-imports.ts [SOURCE_FOLDER]
import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { parseSync } from "oxc-parser";

const BASE = ["base", "text", "settings"];
const ENGINES = ["languages", "outline", "search", "shell", "notebook"];
const CORE = ["change", "ledger", "report", "workspace"];
const IN_BROWSER = ["base", "text/escape.ts", "text/terminal.ts", "remote/protocol", "remote/plain-text.ts"];

/** What each part of the source may import, beside itself. The first matching prefix decides. */
const MAY_IMPORT = {
  base: [],
  text: ["base"],
  settings: ["base", "text"],
  search: BASE,
  shell: BASE,
  languages: [...BASE, "search"],
  outline: [...BASE, "search", "languages"],
  notebook: ["base", "text"],
  recap: ["base", "text"],
  checkpoint: ["base", "text"],
  change: ["base", "text"],
  ledger: [...BASE, "change"],
  report: [...BASE, "change", "ledger"],
  workspace: [...BASE, ...CORE, "outline", "notebook"],
  upgrade: [...BASE, ...CORE],
  tools: [...BASE, ...CORE, ...ENGINES],
  // A remote client draws with these, so they must not reach an engine or the disk.
  render: [
    "base",
    "text/escape.ts",
    "text/terminal.ts",
    "report/stored.ts",
    "report/row-format.ts",
    "upgrade/results.ts",
    "tools/index.ts",
  ],
  "hosts/pi/remote": [...BASE, "hosts/pi", "remote"],
  "hosts/pi": [...BASE, ...CORE, ...ENGINES, "tools", "render", "recap", "checkpoint", "upgrade"],
  "hosts/mcp": [...BASE, ...CORE, "tools"],
  "hosts/cli": [...BASE, ...CORE, ...ENGINES, "tools", "hosts/mcp"],
  "remote/server/review": ["remote", "base", "text", "checkpoint"],
  // It lists a folder's files for `@file`.
  "remote/server": ["remote", "base", "search/processes/binaries.ts", "search/processes/process.ts"],
  // These run in a browser.
  "remote/client": IN_BROWSER,
  "remote/web/page": [
    ...IN_BROWSER,
    "remote/client",
    "render/diff-lines.ts",
    "render/fields.ts",
    "render/stored-blocks.ts",
    "report/stored.ts",
  ],
  remote: ["base", "text/escape.ts", "text/terminal.ts", "render"],
  "index.ts": ["hosts/pi"],
};

/** Only these may load Pi's packages: everything else must run where no Pi is installed. */
const MAY_LOAD_PI = ["hosts/pi", "render", "remote/terminal"];

const root = process.argv[2] ?? join(import.meta.dirname, "..", "src");
const within = (file, prefix) => file === prefix || file.startsWith(`${prefix}/`);

function importsOf(file) {
  const source = readFileSync(join(root, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const reExports = staticExports.flatMap(({ entries }) => entries).filter((entry) => entry.moduleRequest);
  return [
    ...staticImports.map(({ moduleRequest, start }) => ({
      name: moduleRequest.value,
      typeOnly: source.startsWith("import type", start),
    })),
    ...reExports.map((entry) => ({ name: entry.moduleRequest.value, typeOnly: entry.isType })),
    ...dynamicImports.map(({ moduleRequest }) => ({
      name: source.slice(moduleRequest.start + 1, moduleRequest.end - 1),
      typeOnly: false,
    })),
  ];
}

const problems = [];
const graph = new Map();
for (const file of globSync("**/*.{ts,tsx}", { cwd: root }).map((path) => path.replaceAll("\\", "/"))) {
  const part = Object.keys(MAY_IMPORT).find((prefix) => within(file, prefix));
  if (!part) problems.push(`${file} belongs to no layer`);
  graph.set(file, []);
  for (const { name, typeOnly } of importsOf(file)) {
    if (name.startsWith("@earendil-works/") && !typeOnly && !MAY_LOAD_PI.some((prefix) => within(file, prefix))) {
      problems.push(`${file} loads ${name}, which may not be installed`);
    }
    if (!name.startsWith(".")) continue;
    const target = posix.join(posix.dirname(file), name);
    graph.get(file).push(target);
    if (part && ![part, ...MAY_IMPORT[part]].some((prefix) => within(target, prefix))) {
      problems.push(`${file} imports upward: ${target}`);
    }
  }
}

/** Within each folder, between its files and its sub-folders. A cycle of files is one of these too. */
const between = new Map();
for (const [file, targets] of graph) {
  for (const target of targets) {
    const [from, to] = [file.split("/"), target.split("/")];
    const depth = from.findIndex((name, at) => name !== to[at]) + 1;
    const [a, b] = [from, to].map((path) => path.slice(0, depth).join("/"));
    between.set(a, (between.get(a) ?? new Map()).set(b, `${file} -> ${target}`));
  }
}

const cleared = new Set();
function findCycles(part, trail, steps) {
  if (trail.includes(part)) problems.push(`cycle: ${steps.slice(trail.indexOf(part)).join(", ")}`);
  if (trail.includes(part) || cleared.has(part)) return;
  for (const [target, step] of between.get(part) ?? []) findCycles(target, [...trail, part], [...steps, step]);
  cleared.add(part);
}
for (const part of between.keys()) findCycles(part, [], []);

console.log(problems.length > 0 ? problems.join("\n") : `Imports point one way in ${graph.size} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
