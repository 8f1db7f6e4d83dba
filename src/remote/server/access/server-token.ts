import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errnoOf, messageOf } from "../../../base/tool-error.ts";
import { serverFolder } from "../../running-server.ts";
import { generatedTokenPath, readTokenFile, tokenFromEnvironment } from "../../token.ts";

const SAFE_LENGTH = 16;

function fromFile(path: string, log: (line: string) => void): string {
  if (existsSync(path)) log(`Clients need the token in ${path}`);
  else {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flag: "wx" });
    } catch (error) {
      // Two starts at once: the other has made it.
      if (errnoOf(error) === "EEXIST") return readTokenFile(path);
      throw new Error(`Cannot create the token file (${messageOf(error)}). Choose another with --token-file.`);
    }
    log(`Generated the token that clients need in ${path}`);
  }
  const token = readTokenFile(path);
  if (process.platform !== "win32" && statSync(path).mode & 0o077) {
    log(`Warning: other users have access to ${path}. Run chmod 600 on it.`);
  }
  return token;
}

/** The token that clients must give, if any. One that is generated is kept, so that clients outlast a restart. */
export function serverToken(
  file: string | undefined,
  isNeeded: boolean,
  log: (line: string) => void,
): string | undefined {
  let token = file === undefined ? tokenFromEnvironment() : fromFile(file, log);
  if (token === undefined && isNeeded) token = fromFile(generatedTokenPath(), log);
  if (token !== undefined && token.length < SAFE_LENGTH) {
    log(`Warning: a token of fewer than ${SAFE_LENGTH} characters is easy to guess.`);
  }
  return token;
}

/** The secret by which the user's own programs get into the server that `start` runs. */
export const ownerToken = () => fromFile(join(serverFolder(), "token"), () => {});
