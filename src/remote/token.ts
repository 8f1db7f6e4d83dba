import { readFileSync } from "node:fs";
import { join } from "node:path";
import { byteOrderMarkOf } from "../base/byte-order-mark.ts";
import { piAgentFolder } from "../base/system.ts";
import { messageOf } from "../base/tool-error.ts";

export const TOKEN_VARIABLE = "PI_SERVER_TOKEN";
const MAX_LENGTH = 4096;

/** Where a server that needs a token, and is given none, keeps one. */
export const generatedTokenPath = () => join(piAgentFolder(), "pi-server-token");

function checked(text: string, source: string): string {
  const token = text.trim();
  if (token === "") throw new Error(`${source} is empty. Put a token in it, such as "openssl rand -hex 32" prints.`);
  if (token.length > MAX_LENGTH || /[\x00-\x1f]/.test(token)) {
    throw new Error(`${source} must hold only the token: one line of at most ${MAX_LENGTH} characters.`);
  }
  return token;
}

export function readTokenFile(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new Error(`Cannot read the token file (${messageOf(error)}). Check --token-file.`);
  }
  // Windows PowerShell's `>` writes UTF-16.
  return checked(new TextDecoder(byteOrderMarkOf(bytes)?.name).decode(bytes), `The token file ${path}`);
}

export function tokenFromEnvironment(): string | undefined {
  const value = process.env[TOKEN_VARIABLE];
  return value === undefined ? undefined : checked(value, TOKEN_VARIABLE);
}
