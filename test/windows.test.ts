// The logic for Windows, run on any system with the facts that differ there put in.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { npmCommand } from "../scripts/npm-command.mjs";
import { findNodeFor, findPi, piCommand } from "../src/base/find-pi.ts";
import { killTree } from "../src/shell/jobs/process-tree.ts";
import { readOriginal, saveOutput } from "../src/shell/output-files.ts";
import { needsPosix } from "./support/programs.ts";
import { makeProject, writeFiles } from "./support/project.ts";

afterEach(() => vi.unstubAllEnvs());

const PI = "node_modules/@earendil-works/pi-coding-agent";
const piFiles = (node, folder = PI) => ({
  [`${folder}/cli.js`]: "",
  [`${folder}/package.json`]: JSON.stringify({
    name: "@earendil-works/pi-coding-agent",
    version: "9.8.7",
    bin: { pi: "cli.js" },
    engines: { node },
  }),
});

function putScript(folder, path, body) {
  writeFiles(folder, { [path]: `#!/bin/sh\n${body}\n` });
  chmodSync(join(folder, path), 0o755);
}

describe("a .cmd shim", () => {
  it.each([
    ["npm", "node_modules/.bin/pi.cmd", '"%_prog%"  "%dp0%\\..\\@earendil-works\\pi-coding-agent\\cli.js" %*', PI],
    ["pnpm", "pi.CMD", '"%~dp0\\node.exe"  "%~dp0\\global\\5\\pi\\cli.js" %*', "global/5/pi"],
    ["a wrapper beside the package", "pi.cmd", "node %PI_HOME% %*", PI],
  ])("of %s gives way to Pi's script", (_, shim, line, folder) => {
    const root = makeProject({ [shim]: `@ECHO off\r\n${line}\r\n`, ...piFiles(">=1", folder) });
    expect(piCommand(findPi(join(root, shim)))).toEqual([process.execPath, join(root, folder, "cli.js")]);
  });

  it("that leads nowhere is named", () => {
    const pi = findPi(join(makeProject({ "pi.cmd": "other %*" }), "pi.cmd"));
    expect(() => piCommand(pi)).toThrow(/pi\.cmd is a batch file/);
  });

  it("of npm is never spawned", () => {
    const script = "node_modules/npm/bin/npm-cli.js";
    const [program, path] = npmCommand({ platform: "win32", env: { PATH: makeProject({ [script]: "" }) } });
    expect([program, path.endsWith(join(script))]).toEqual([process.execPath, true]);
  });
});

describe("where files have no owner", () => {
  const dropOwners = () => {
    const { getuid } = process;
    process.getuid = undefined;
    onTestFinished(() => void Object.assign(process, { getuid }));
  };

  it("a newer Node is taken from beside Pi or from home, and not from a folder that all may write", (context) => {
    needsPosix(context, "a script that stands in for Node");
    const drive = makeProject(piFiles(">=99", `work/${PI}`));
    const pi = findPi(join(drive, "work", PI));
    dropOwners();
    putScript(drive, "bin/node", "echo v100.0.0");
    expect(findNodeFor(pi)).toBeUndefined();
    putScript(drive, "work/node_modules/node/bin/node", "echo v100.0.0");
    expect(findNodeFor(pi)).toBe(join(drive, "work/node_modules/node/bin/node"));
    putScript(drive, "work/node_modules/node/bin/node", "echo v1.0.0");
    vi.stubEnv("HOME", drive);
    expect(findNodeFor(pi)).toBe(join(drive, "bin/node"));
  });

  it("output is still saved and read back", async () => {
    dropOwners();
    expect(await readOriginal((await saveOutput("text")).path)).toEqual({ text: "text", skippedBytes: 0 });
  });
});

it("with no signals, a script's tree is ended by the system's taskkill, or else the script itself", async (context) => {
  needsPosix(context, "a script that stands in for taskkill");
  const system = makeProject();
  putScript(system, "System32/taskkill.exe", `echo "$@" > '${system}/asked'; exit 1`);
  vi.stubEnv("SystemRoot", system);
  const child = spawn(process.execPath, ["-e", "setTimeout(() => {}, 100_000)"]);
  killTree(child, "win32");
  expect(readFileSync(join(system, "asked"), "utf8")).toBe(`/F /T /PID ${child.pid}\n`);
  expect((await once(child, "exit"))[0]).not.toBe(0);
});
