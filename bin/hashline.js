#!/usr/bin/env node
import { loadSource } from "./load-source.js";

const { main } = await loadSource("../src/hosts/cli/main.ts");
await main();
