import { existsSync } from "node:fs";
import module from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ancestorsOf, manifestOf, PI_PACKAGE } from "../../base/find-pi.ts";

const BORROWED = [PI_PACKAGE, "@earendil-works/pi-tui", "@earendil-works/pi-ai"];

/** The entry of a package as the Pi in `root` resolves it. */
function entryOf(name: string, root: string): string {
  const folders =
    name === PI_PACKAGE ? [root] : [...ancestorsOf(root)].map((above) => join(above, "node_modules", name));
  const folder = folders.find((candidate) => existsSync(candidate));
  if (!folder) throw new Error(`${name} is missing from ${root}`);
  return pathToFileURL(join(folder, String(manifestOf(folder).main))).href;
}

/**
 * Loads the full-screen client with Pi's package names bound to the installed Pi. They may not resolve from this
 * package at all, and a second copy of pi-tui would have key bindings of its own.
 */
export function loadScreen(piRoot: string): Promise<typeof import("./tui/screen.ts")> {
  const entries = new Map(BORROWED.map((name) => [name, entryOf(name, piRoot)]));
  module.registerHooks({
    resolve: (name, context, next) => next((context.parentURL?.endsWith(".ts") && entries.get(name)) || name, context),
  });
  return import("./tui/screen.ts");
}
