import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { createJiti } from "jiti";
import "./node20.js";

/** Runs the `main` of a TypeScript file. Node itself does not strip types under node_modules. */
export async function launch(entry) {
  // By default jiti keeps compiled code in the shared temp folder, where another user could swap it.
  const cache = process.env.XDG_CACHE_HOME;
  const fsCache = join(cache && isAbsolute(cache) ? cache : join(homedir(), ".cache"), "pi-hashline", "compiled");
  const { main } = await createJiti(import.meta.url, { fsCache }).import(entry);
  await main();
}
