// Node does not strip types under node_modules. oxc does it fast enough that no cache is needed.
import module from "node:module";
import "./node20.js";

/** Imports a TypeScript file as a native module. Bun reads TypeScript itself. */
export async function loadSource(entry) {
  if (process.versions.bun) return import(entry);
  if (module.registerHooks) module.registerHooks({ load: (await import("./strip-types.js")).load });
  else module.register("./strip-types.js", import.meta.url);
  return import(entry);
}
