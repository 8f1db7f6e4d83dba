import { describeOldNode, findNodeFor, findPi, isAtLeast, OLDEST_PI } from "../../base/find-pi.ts";
import { messageOf } from "../../base/tool-error.ts";
import { describeBinaries } from "../../search/processes/binaries.ts";
import { loadSettings } from "../../settings/load.ts";
import { escapeLine } from "../../text/escape.ts";
import { type AddCommands, EXIT, printJson } from "./command.ts";

interface Check {
  name: string;
  /** A note is worth knowing, but needs no mending. */
  status: "ok" | "note" | "problem";
  detail: string;
}

/** The first that oxc-parser runs on. */
const OLDEST_NODE = "20.19.0";

function check(name: string, found: string, problem?: string | false): Check {
  return { name, status: problem ? "problem" : "ok", detail: [found, problem].filter(Boolean).join(": ") };
}

function checkNode(): Check {
  const { node } = process.versions;
  const problem = !isAtLeast(node, OLDEST_NODE) && `too old. Install Node ${OLDEST_NODE} or later.`;
  return check("Node", `${node} at ${process.execPath}`, problem);
}

function checkPi(): Check {
  const pi = findPi();
  if (!pi) return { name: "Pi", status: "note", detail: "not found. The command line and MCP do not need it." };
  const found = `${pi.version} at ${pi.cli}`;
  if (!isAtLeast(pi.version ?? "0", OLDEST_PI)) return check("Pi", found, `too old. Install ${OLDEST_PI} or later.`);
  // A standalone executable has no package, and brings its own runtime.
  return check("Pi", found, pi.root !== undefined && !findNodeFor(pi) && describeOldNode(pi));
}

async function checkBinaries(): Promise<Check[]> {
  return (await describeBinaries()).map(({ name, path, version, problem }) =>
    check(name, [version, path].filter(Boolean).join(" at "), problem),
  );
}

async function checkParser(): Promise<Check> {
  try {
    (await import("oxc-parser")).parseSync("check.ts", "");
    return check("oxc-parser", "loads");
  } catch (error) {
    const [cause] = messageOf(error).split("\n");
    return check("oxc-parser", "", `${cause} Reinstall pi-hashline with its optional dependencies.`);
  }
}

function checkSettings(): Check[] {
  const { sources, warnings } = loadSettings({ cwd: process.cwd() });
  const changed = sources.filter(({ source }) => source !== "default");
  const checks = [
    ...changed.map(({ key, value, source }) => check("Settings", `${key} = ${JSON.stringify(value)} from ${source}`)),
    ...warnings.map((warning) => check("Settings", "", warning)),
  ];
  return checks.length > 0 ? checks : [check("Settings", "all at their defaults")];
}

async function examine({ json }: { json?: boolean }): Promise<void> {
  const checks = [checkNode(), checkPi(), ...(await checkBinaries()), await checkParser(), ...checkSettings()];
  const ok = checks.every(({ status }) => status !== "problem");
  const rows = checks.map(({ status, name, detail }) => escapeLine(`${status.padEnd(8)} ${name.padEnd(11)} ${detail}`));
  if (json) printJson({ ok, checks });
  else console.log(rows.join("\n"));
  if (!ok) process.exitCode = EXIT.failed;
}

export const addDoctor: AddCommands = (program) => {
  program
    .command("doctor")
    .summary("Check Node, Pi, the binaries and the settings")
    .description(
      "Check Node, Pi, the binaries and the settings. Exit code 1 means that something needs mending. Pi is optional: the command line and the MCP server run without it.",
    )
    .option("--json", "Print the checks as JSON")
    .action(examine);
};
