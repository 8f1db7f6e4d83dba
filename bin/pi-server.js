#!/usr/bin/env node
import { loadSource } from "./load-source.js";

const { main } = await loadSource("../src/remote/server/main.ts");
await main();
