// This file must run on Node 20 with no dependencies.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** The argv that starts npm. On Windows `npm` is a .cmd shim, which Node cannot spawn, so its script is run. */
export function npmCommand({ env = process.env, platform = process.platform } = {}) {
  if (env.npm_execpath?.endsWith("npm-cli.js")) return [process.execPath, env.npm_execpath];
  if (platform !== "win32") return ["npm"];
  const script = [dirname(process.execPath), ...(env.PATH ?? "").split(delimiter).filter(Boolean)]
    .map((folder) => join(folder, "node_modules", "npm", "bin", "npm-cli.js"))
    .find(existsSync);
  if (!script) throw new Error("npm was not found beside Node or on PATH. Start this command with `npm run`.");
  return [process.execPath, script];
}
