// Real folders and repositories, for the tests of checkpoints.
import { execFileSync } from "node:child_process";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

export const sh = (cwd, script) => execFileSync("bash", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });

export const COMMIT = "git add -A && git -c user.name=a -c user.email=a@example.com commit -qm work --allow-empty";
export const INIT = `git init -q --template= && ${COMMIT}`;

/** Every entry under `folder` with its kind, mode and bytes. `keeps` chooses among the paths. */
export function treeOf(folder, keeps = (_path) => true, under = "") {
  const entries = readdirSync(join(folder, under)).flatMap((name) => {
    const path = under + name;
    const [absolute, stats] = [join(folder, path), lstatSync(join(folder, path))];
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isDirectory()) return [[`${path}/`, mode], ...Object.entries(treeOf(folder, keeps, `${path}/`))];
    return [
      [path, stats.isSymbolicLink() ? `-> ${readlinkSync(absolute)}` : `${mode} ${readFileSync(absolute, "latin1")}`],
    ];
  });
  return Object.fromEntries(entries.filter(([path]) => keeps(path)));
}
