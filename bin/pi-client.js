#!/usr/bin/env node
import { loadSource } from "./load-source.js";

const { main } = await loadSource("../src/remote/terminal/main.ts");
await main();
