// Records what a release gives: node scripts/run.mjs test/released/record.ts CHECKOUT [AREA...]
// CHECKOUT is a folder that holds the release, with its dependencies installed. Never record from a later commit.
// The area `ledger` is from 213d32f, and is recorded only by name. The others are from 79e8bb4.
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { storeLedger } from "./capture/ledger.ts";
import { storeSession } from "./capture/session.ts";
import { openCheckout } from "./checkout.ts";
import { AREAS, recordedPath, toLine } from "./recording.ts";

const [root, ...chosen] = process.argv.slice(2);
if (!root) throw new Error("Name the folder that holds the release.");
const checkout = openCheckout(resolve(root));

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "record-")));
for (const name of Object.keys(process.env)) if (/^PI_|^XDG_/.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: mkdtempSync(join(scratch, "home-")), PI_OFFLINE: "1" });
process.env.TMPDIR = mkdtempSync(join(scratch, "tmp-"));

async function record(area) {
  if (area === "session") return storeSession(checkout);
  if (area === "ledger") return storeLedger(checkout);
  const { capture } = await import(`./capture/${area}.ts`);
  return Object.entries(await capture(checkout))
    .map(toLine)
    .join("");
}

try {
  for (const area of chosen.length > 0 ? chosen : [...AREAS, "session"]) {
    writeFileSync(recordedPath(area), await record(area));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
