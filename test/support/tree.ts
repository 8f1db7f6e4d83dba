import * as fs from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./project.ts";

/** All that is below a folder: each entry's mode with its bytes, or where it points. */
export function treeOf(folder, prefix = "") {
  const entries = fs
    .readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [path, stats] = [join(folder, name), fs.lstatSync(join(folder, name))];
      const content = stats.isFile()
        ? fs.readFileSync(path, "latin1")
        : stats.isSymbolicLink()
          ? fs.readlinkSync(path)
          : "";
      const below = stats.isDirectory() ? Object.entries(treeOf(path, `${prefix}${name}/`)) : [];
      return [[prefix + name, `${stats.mode.toString(8)} ${content}`], ...below];
    });
  return Object.fromEntries(entries);
}

/** Four files and a folder that a copy of the text alone would not give back. */
export function addOddities(folder) {
  writeFiles(folder, { "run.sh": "#!/bin/sh\r\n", "picture.bin": Buffer.from([0, 255, 10, 13]) });
  fs.chmodSync(join(folder, "run.sh"), 0o750);
  fs.mkdirSync(join(folder, "empty"), { mode: 0o700 });
  fs.symlinkSync("run.sh", join(folder, "link"));
  fs.symlinkSync("nowhere", join(folder, "dangling"));
}
