#!/usr/bin/env node
import { launch } from "./launch.js";

await launch("../src/remote/terminal/main.ts");
