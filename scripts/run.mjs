// Runs a development command on the Node that Pi needs, after installing whatever is missing.
// Usage: node scripts/run.mjs SCRIPT [ARGUMENT...], with SCRIPT relative to the repository.
// This file must run on Node 20 with no dependencies.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { npmCommand } from "./npm-command.mjs";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const modules = join(root, "node_modules");
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function npm(...args) {
  const [command, ...prefix] = npmCommand();
  // stdout belongs to the command that follows, which may speak a protocol.
  const { status } = spawnSync(command, [...prefix, ...args, "--loglevel=error"], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) fail(`"npm ${args.join(" ")}" failed. Fix the cause above, then run this command again.`);
}

function isInstalled([name, version]) {
  const manifest = join(modules, name, "package.json");
  return existsSync(manifest) && readJson(manifest).version === version;
}

const { dependencies, devDependencies } = readJson(join(root, "package.json"));
if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  console.error("Installing dependencies...");
  npm("ci", "--include=dev");
}

// The node package fetches its binary in an install script, which --ignore-scripts skips without a word.
const bundledNode = join(modules, "node", "bin", process.platform === "win32" ? "node.exe" : "node");
const ownNodeSuffices = Number.parseInt(process.versions.node, 10) >= 24;
if (!existsSync(bundledNode) && !ownNodeSuffices) {
  npm("rebuild", "node", "--ignore-scripts=false");
  if (!existsSync(bundledNode)) fail(`Node ${devDependencies.node} could not be installed. Use Node 24 or later.`);
}
const node = existsSync(bundledNode) ? bundledNode : process.execPath;

const [script, ...args] = process.argv.slice(2);
const child = spawn(node, [join(root, script), ...args], {
  stdio: "inherit",
  env: { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH ?? ""}` },
});
// The terminal sends Ctrl+C to the child itself.
process.on("SIGINT", () => {});
// Windows cannot send these: there the child hears of a closed console itself, and ends when this process is killed.
if (process.platform !== "win32")
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
