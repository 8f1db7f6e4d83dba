#!/usr/bin/env node
// An MCP client may wait only a second for the server.
import { loadSource } from "./load-source.js";

const { main } = await loadSource("../src/hosts/cli/main.ts");
await main();
