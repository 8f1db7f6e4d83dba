// The package's entry points, and the hashline command.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFiles } from "../../support/project.ts";
import { moveLines, setLine } from "../../support/rows.ts";
import { A, B, LETTERS, makeSampleProject } from "../project.ts";

const WITH_JSON = [
  "read data/letters.txt --offset 2 --limit 2",
  "read src/price.js --symbol total --bundle local",
  "read src/price.js --map --limit 1",
  "read data/long.txt --offset 1 --char-offset 2090",
  "read gone.txt",
  "read data/letters.txt --limit=-1",
  "map src/cart.py",
  "map data/letters.txt",
  "map src",
  "grep tax. src -g *.js -i -C 1 --limit 1",
  "grep (NET) src --glob *.js --literal --ignore-case --context 0 --scope symbol",
  "grep (net) src -F --summary",
  "grep ( src",
  "ast-search $A*TAX src --lang js --limit 1",
  "ast-search a src --lang cobol",
];
/** Output that scripts read as it is. */
const PLAIN = ["read data/letters.txt", "grep TAX src", "nonsense", "read --nonsense x"];

const edits = [setLine(B, "B")];
const EDITS = {
  "an array": [["--json"], edits],
  "ops, as a dry run": [["--json", "--dry-run"], { ops: edits }],
  "edits, as a patch": [[], { edits }],
  "a move between files": [["--json"], [moveLines(A, B, "0", "data/letters.txt")]],
  "a wrong hash": [["--json"], [setLine("2:000", "B")]],
};

const flagsIn = (help) => [...new Set(help.match(/(?<=^ +(?:-\w, )?)--?[A-Za-z][\w-]*/gm))].sort();

export async function capture({ root, manifest, run }) {
  const cases = {};
  const { name, type, bin, exports } = manifest;
  cases.package = { name, type, names: [...Object.keys(bin), ...Object.keys(exports)] };
  for (const entry of [".", "./protocol"]) {
    const values = Object.entries(await import(pathToFileURL(join(root, exports[entry])).href));
    cases[`export ${entry}`] = Object.fromEntries(
      values.map(([key, value]) => [key, typeof value === "function" ? "function" : value]),
    );
  }

  const cwd = makeSampleProject();
  const hashline = async (args, input) => {
    const { exitCode, stdout } = await run("hashline", args, { cwd, input });
    return args.includes("--json") ? { exitCode, json: JSON.parse(stdout) } : { exitCode, stdout };
  };
  for (const line of [...WITH_JSON.map((command) => `${command} --json`), ...PLAIN]) {
    cases[`hashline ${line}`] = await hashline(line.split(" "));
  }
  for (const [title, [flags, input]] of Object.entries(EDITS)) {
    writeFiles(cwd, { "f.txt": LETTERS });
    const { stdout, ...result } = await hashline(["edit", "f.txt", ...flags], JSON.stringify(input));
    const patch = stdout?.slice(stdout.indexOf("--- "));
    cases[`hashline edit: ${title}`] = { ...result, patch, left: readFileSync(join(cwd, "f.txt"), "utf8") };
  }
  cases["hashline edit: no JSON"] = await hashline(["edit", "f.txt"], "{");
  cases["hashline doctor --json"] = await hashline(["doctor", "--json"]);

  for (const program of Object.keys(bin)) {
    const [version, help] = await Promise.all(["--version", "--help"].map((flag) => run(program, [flag])));
    cases[`${program} --version and --help`] = {
      printsVersion: version.stdout.trim() === manifest.version,
      exitCode: help.exitCode,
      flags: flagsIn(help.stdout),
    };
  }
  return cases;
}
