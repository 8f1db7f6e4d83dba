// Gives each test file its own home, temp folder and cache, so that no test sees the developer's settings or keys.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { repoRoot } from "./project.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "hl-")));
for (const name of Object.keys(process.env)) {
  if (/^PI_|^XDG_|_API_KEY$|_AUTH_TOKEN$/.test(name)) delete process.env[name];
}
// Windows reads the later names.
for (const [folder, names] of Object.entries({ home: ["HOME", "USERPROFILE"], tmp: ["TMPDIR", "TEMP", "TMP"] })) {
  mkdirSync(join(root, folder));
  for (const name of names) process.env[name] = join(root, folder);
}
// Pi compiles extensions into the temp folder, by content. Shared, that spares each test file some seconds.
const compiled = join(repoRoot, "node_modules/.cache/test-jiti");
mkdirSync(compiled, { recursive: true });
symlinkSync(compiled, join(root, "tmp", "jiti"), "junction");
process.env.PI_OFFLINE = "1";
// These try the tools with thousands of prompts, each of which would run git several times. Jobs signal by files.
const WITHOUT_CHECKPOINTS =
  /\/test\/(?:languages|ledger|notebook|outline|text|tools|hosts\/(?:pi\/(?:jobs|recap)|same-bytes|strict)|workspace\/(?!save\/secrets))/;
if (WITHOUT_CHECKPOINTS.test(expect.getState().testPath?.replaceAll("\\", "/")))
  process.env.PI_HASHLINE_CHECKPOINTS = "0";

afterAll(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
