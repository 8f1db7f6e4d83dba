import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isRecord } from "./guards.ts";
import { isProgram, piAgentFolder, programsOnPath } from "./system.ts";

export const PI_PACKAGE = "@earendil-works/pi-coding-agent";
export const INSTALL_PI = `npm install -g --ignore-scripts ${PI_PACKAGE}`;
/** The oldest Pi that this package is tested on. */
export const OLDEST_PI = "0.99.1";
const USUAL_NODE = "22.19.0";
const OWN_MODULES = join(dirname(fileURLToPath(import.meta.url)), "..", "..", "node_modules");
const WINDOWS = process.platform === "win32";

export interface PiInstall {
  /** The script or executable that starts Pi. */
  cli: string;
  /** The folder of Pi's npm package. A standalone executable has none. */
  root: string | undefined;
  version: string | undefined;
  /** The oldest Node that this Pi runs on. */
  minimumNode: string;
}

export function* ancestorsOf(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* ancestorsOf(dirname(folder));
}

/** The package.json in `folder`; empty if there is none that can be read. */
export function manifestOf(folder: string): Record<string, unknown> {
  try {
    const manifest: unknown = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return isRecord(manifest) ? manifest : {};
  } catch {
    return {};
  }
}

export function isAtLeast(version: string, minimum: string): boolean {
  return version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

function versionOf(program: string): string | undefined {
  return spawnSync(program, ["--version"], { encoding: "utf8", timeout: 10_000 }).stdout?.match(/\d+\.\d+\.\d+/)?.[0];
}

function fromPackage(folder: string): PiInstall | undefined {
  const { name, version, bin, engines } = manifestOf(folder);
  if (name !== PI_PACKAGE || !isRecord(bin) || typeof bin.pi !== "string") return undefined;
  const root = realpathSync(folder);
  const minimumNode = (isRecord(engines) && String(engines.node).match(/\d+(\.\d+)*/)?.[0]) || USUAL_NODE;
  return { cli: join(root, bin.pi), root, version: String(version), minimumNode };
}

function firstPackage(folders: Iterable<string>): PiInstall | undefined {
  for (const folder of folders) {
    const install = fromPackage(folder);
    if (install) return install;
  }
  return undefined;
}

/** The package in use under an install made by Pi's own installer. */
function managedPackages(root: string): string[] {
  const pointer = join(root, "current-version");
  if (!existsSync(pointer)) return [];
  return [join(root, "releases", readFileSync(pointer, "utf8").trim(), "node_modules", PI_PACKAGE)];
}

/** Where the package lies when `pi` is a shell wrapper, as made by Pi's installer, Nix, or npm on Windows. */
function packagesNear(folder: string): string[] {
  const prefixes = [folder, join(folder, "..", "lib")];
  return [
    ...managedPackages(join(folder, "..", "install")),
    ...prefixes.map((prefix) => join(prefix, "node_modules", PI_PACKAGE)),
  ];
}

const isShim = (path: string) => /\.(?:cmd|bat)$/i.test(path);

/** The script that a Windows shim of npm, pnpm or Yarn starts. Node cannot spawn the shim itself without a shell. */
function scriptBehind(shim: string): string | undefined {
  const relative = /"%(?:~dp0|dp0%)\\([^"%]+\.[cm]?js)"/i.exec(readFileSync(shim, "utf8"))?.[1];
  const script = relative && join(dirname(shim), ...relative.split("\\"));
  return script && existsSync(script) ? script : undefined;
}

function fromFile(path: string): PiInstall {
  const cli = realpathSync((isShim(path) && scriptBehind(path)) || path);
  const install = firstPackage([...ancestorsOf(dirname(cli)), ...packagesNear(dirname(cli))]);
  if (install) return isShim(cli) ? install : { ...install, cli };
  return { cli, root: undefined, version: isScript(cli) ? undefined : versionOf(cli), minimumNode: USUAL_NODE };
}

function isScript(path: string): boolean {
  return /\.[cm]?[jt]s$/.test(path);
}

function ownModuleFolders(): string[] {
  return [...ancestorsOf(dirname(fileURLToPath(import.meta.url)))].map((folder) => join(folder, "node_modules"));
}

/** The Pi at `cliPath`, or else the user's: on PATH, installed beside this package, or installed beside Node. */
export function findPi(cliPath?: string): PiInstall | undefined {
  if (cliPath !== undefined) {
    if (!existsSync(cliPath)) return undefined;
    return statSync(cliPath).isDirectory() ? fromPackage(cliPath) : fromFile(cliPath);
  }
  for (const launcher of WINDOWS ? [...programsOnPath("pi.exe"), ...programsOnPath("pi.cmd")] : programsOnPath("pi")) {
    const install = fromFile(launcher);
    if (install.version) return install;
  }
  return firstPackage([
    ...ownModuleFolders().map((modules) => join(modules, PI_PACKAGE)),
    ...packagesNear(dirname(process.execPath)),
    ...managedPackages(join(piAgentFolder(), "install")),
  ]);
}

/** A Node that is new enough for `pi`: this one if it is, or else another on this machine. */
export function findNodeFor(pi: PiInstall): string | undefined {
  if (isAtLeast(process.versions.node, pi.minimumNode)) return process.execPath;
  const node = WINDOWS ? "node.exe" : "node";
  const nvm = join(process.env.NVM_DIR ?? join(homedir(), ".nvm"), "versions", "node");
  const candidates = [
    // Above Pi lie a global install's prefix, or a project that has the `node` package.
    ...[...ancestorsOf(dirname(pi.cli))].flatMap((folder) => [join(folder, "bin"), join(folder, "node", "bin")]),
    ...ownModuleFolders().map((modules) => join(modules, "node", "bin")),
    ...(existsSync(nvm) ? readdirSync(nvm).map((version) => join(nvm, version, "bin")) : []),
  ].map((folder) => join(folder, node));
  const trusted = candidates.filter((path) => isProgram(path) && isTrusted(path, pi));
  return [...programsOnPath(node), ...trusted].find((path) => isAtLeast(versionOf(path) ?? "0", pi.minimumNode));
}

/** Folders above an install can be open to all, as /tmp and C:\ are, so another user may have put a program there. */
function isTrusted(path: string, pi: PiInstall): boolean {
  if (process.getuid) return [0, process.getuid()].includes(statSync(path).uid);
  // Windows gives every file the owner 0. Whoever can write where Pi or this package lies could change those too.
  const installs = [pi.cli, fileURLToPath(import.meta.url)].flatMap((file) => [...ancestorsOf(file)]);
  const folders = [homedir(), ...installs.filter((folder) => basename(folder) === "node_modules"), OWN_MODULES];
  return [...ancestorsOf(path)].some((folder) => folders.includes(folder));
}

export function describeOldNode(pi: PiInstall): string {
  return `Pi needs Node ${pi.minimumNode} or later, and this is Node ${process.versions.node}. Install a newer Node and put it on PATH.`;
}

/** The argv that starts `pi`. Throws when it needs a Node that this machine lacks. */
export function piCommand(pi: PiInstall): [program: string, ...args: string[]] {
  if (isShim(pi.cli))
    throw new Error(`${pi.cli} is a batch file, which needs a shell. Name the script or the program that it starts.`);
  if (!isScript(pi.cli)) return [pi.cli];
  const node = findNodeFor(pi);
  if (!node) throw new Error(describeOldNode(pi));
  return [node, pi.cli];
}

/** Whether a file belongs to this package, or to another copy of it. */
export function isOfThisPackage(file: string): boolean {
  const nameOf = (path: string) =>
    [...ancestorsOf(dirname(path))].map((folder) => manifestOf(folder).name).find(Boolean);
  return nameOf(file) === nameOf(fileURLToPath(import.meta.url));
}
