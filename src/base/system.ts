// Where this machine keeps things: the home folder, Pi's folder, programs.
import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => homedir());
}

/** Where Pi keeps its settings. */
export function piAgentFolder(env: Record<string, string | undefined> = process.env): string {
  return resolve(expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent"));
}

/** There while `pi-server start` runs. */
export const serverRecordPath = () => join(piAgentFolder(), "pi-server", "server.json");

/** Ours, and private to the user. bin/launch.js has the same rule, since it runs before any TypeScript can. */
export function cacheFolder(env: Record<string, string | undefined> = process.env): string {
  const cache = env.XDG_CACHE_HOME;
  return join(cache && isAbsolute(cache) ? cache : join(homedir(), ".cache"), "pi-hashline");
}

export function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A relative entry of PATH is skipped, since it would let a project supply the program. */
export function programsOnPath(file: string): string[] {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, file)).filter(isProgram);
}
