// What hashline, pi-server and pi-client share.
import { readFileSync } from "node:fs";

/** The command line is wrong: exit code 2. */
export class UsageError extends Error {}

export function packageVersion(): string {
  return JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")).version;
}
