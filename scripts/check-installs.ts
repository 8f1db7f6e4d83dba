// Installs the package in each way that users do, and has real Pi use it there. Needs the npm registry.
// The git checks install the last commit, not the working tree.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { makeProject, piCliPath, repoRoot, writeFiles } from "../test/support/project.ts";
import { anchor, moveLines, setLine } from "../test/support/rows.ts";
import { npmCommand } from "./npm-command.mjs";

const OLDEST_PI = "0.99.1";

const scratch = makeProject();
const baseEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^PI_|^npm_(?:package|lifecycle|config_local_prefix)/.test(name)),
);

function run(command, args, cwd, env = {}) {
  return execFileSync(command, args, {
    cwd,
    env: { ...baseEnv, ...env },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: 2 ** 28,
  });
}

function npm(args, cwd) {
  const [command, ...prefix] = npmCommand();
  return run(command, [...prefix, ...args], cwd);
}

function folder(name, files = { "package.json": "{}" }) {
  writeFiles(join(scratch, name), files);
  return join(scratch, name);
}

function npmInstall(name, source) {
  const cwd = folder(name);
  npm(["install", "--no-audit", "--no-fund", "--loglevel=error", source], cwd);
  return cwd;
}

const piEnv = (name) => ({
  PI_CODING_AGENT_DIR: join(scratch, `${name}-agent`),
  XDG_CACHE_HOME: join(scratch, "cache"),
});

/** One call of every kind that needs a dependency or a recent part of Pi. */
function exercise(name, piArguments, cli = piCliPath) {
  const cwd = folder(`${name}-project`, {
    "a.ts": "function one() {\n  return 1;\n}\n",
    "b.py": "def two():\n    return 2\n",
    "c.txt": "// moved\n",
  });
  const moved = anchor(1, "// moved");
  const calls = [
    ["grep", { pattern: "return|moved" }],
    [
      "edit",
      {
        path: "a.ts",
        edits: [setLine(anchor(2, "  return 1;"), "  return 11;"), moveLines(moved, moved, "0", "c.txt")],
      },
    ],
    ["read", { path: "a.ts", symbol: "one" }],
    ["read", { path: "b.py", symbol: "two" }],
    ["ast_search", { pattern: "return $A", lang: "python" }],
    ["bash", { command: "printf '\\033[31mred\\033[0m'" }],
    ["edit", { path: "a.ts", edits: [setLine(anchor(2, "  return 1;"), "stale")] }],
  ];
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const script = JSON.stringify(calls.map((call) => ({ calls: [call] })));
  const output = run(process.execPath, [cli, ...piArguments, ...model, "--mode", "json", "-p", script], cwd, {
    ...piEnv(name),
    PI_OFFLINE: "1",
  });
  const results = output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter(({ type, parentToolCallId }) => type === "tool_execution_end" && !parentToolCallId);
  const report = JSON.stringify(results.map(({ result }) => result.content));
  assert.deepEqual(
    results.map(({ isError }) => isError),
    [false, false, false, false, false, false, true],
    report,
  );
  assert.deepEqual(
    [2, 3].map((index) => results[index].result.details.ptcValue.symbol?.name),
    ["one", "two"],
    report,
  );
  assert.equal(results[4].result.details.ptcValue.totalMatches, 1);
  assert.equal(results[5].result.content[0].text, "red");
  assert.equal(readFileSync(join(cwd, "a.ts"), "utf8"), "// moved\nfunction one() {\n  return 11;\n}\n");
  assert.equal(readFileSync(join(cwd, "c.txt"), "utf8"), "");
  console.log(`ok: ${name}`);
}

/** The server in the background, a prompt through it, and the page, which is bundled where it is installed. */
async function serve(name, installed, cli = piCliPath) {
  const cwd = folder(`${name}-served`);
  const bin = (program, ...args) =>
    run(process.execPath, [join(installed, "bin", `${program}.js`), ...args], cwd, { ...piEnv(name), PI_OFFLINE: "1" });
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const [address] = /http:\S+/.exec(bin("pi-server", "start", "--port", "0", "--pi-cli-path", cli, "--", ...model));
  try {
    assert.equal(bin("pi-client", "send", "hello"), "You said: hello\n");
    const script = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(address)).text())?.[1];
    assert.match((await fetch(new URL(script, address))).headers.get("content-type"), /javascript/);
  } finally {
    bin("pi-server", "stop");
  }
  console.log(`ok: the server and its page, ${name}`);
}

function piInstall(name, source, env = {}) {
  run(process.execPath, [piCliPath, "install", source], scratch, {
    ...piEnv(name),
    npm_config_loglevel: "error",
    ...env,
  });
  exercise(name, []);
}

try {
  const tarball = npm(["pack", "--silent", "--pack-destination", scratch], repoRoot).trim();
  const packed = npmInstall("packed", join(scratch, tarball));
  const installed = join(packed, "node_modules", "pi-hashline");
  assert.equal(existsSync(join(packed, "node_modules", "@earendil-works")), false, "Pi must stay an optional peer");
  exercise("packed", ["-e", installed]);
  for (const bin of ["hashline", "pi-server", "pi-client"])
    assert.match(npm(["exec", "--no", "--", bin, "--help"], packed), new RegExp(bin));
  run(process.execPath, [join(repoRoot, "scripts", "check-installed-mcp.ts"), packed], repoRoot);
  console.log("ok: commands and MCP with no Pi");
  await serve("packed", installed);

  const oldPi = join(
    npmInstall("old-pi", `@earendil-works/pi-coding-agent@${OLDEST_PI}`),
    "node_modules/@earendil-works/pi-coding-agent",
  );
  const oldCli = join(oldPi, JSON.parse(readFileSync(join(oldPi, "package.json"), "utf8")).bin.pi);
  exercise(`pi-${OLDEST_PI}`, ["-e", installed], oldCli);
  await serve(`pi-${OLDEST_PI}`, installed, oldCli);

  const cloned = join(npmInstall("git-file", `git+${pathToFileURL(repoRoot)}`), "node_modules", "pi-hashline");
  exercise("git-file", ["-e", cloned]);
  await serve("git-file", cloned);
  piInstall("pi-install-folder", repoRoot);
  // Pi takes only remote URLs as git sources, so git is told that this one means our checkout.
  const remote = "https://localhost/example/pi-hashline";
  piInstall("pi-install-git", remote, {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${repoRoot}.insteadOf`,
    GIT_CONFIG_VALUE_0: remote,
  });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
