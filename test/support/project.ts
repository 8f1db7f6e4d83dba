import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repoRoot = join(dirname(fileURLToPath(import.meta.url)), "..", "..");
export const extensionPath = join(repoRoot, "extensions", "pi-hashline", "index.ts");
export const piCliPath = join(repoRoot, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

/** Writes `{ relative path: string or bytes }` under `folder`. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A new temporary folder that holds `files`. */
export function makeProject(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "project-")));
  writeFiles(folder, files);
  return folder;
}
