#!/usr/bin/env node
// An MCP client may wait only a second for the server, and jiti needs longer than that to fill its cache.
import module from "node:module";
import "./node20.js";

if (module.registerHooks) module.registerHooks({ load: (await import("./strip-types.js")).load });
else module.register("./strip-types.js", import.meta.url);

const { main } = await import("../src/hosts/cli/main.ts");
await main();
