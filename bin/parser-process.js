// Not a command: a host starts it to parse files where a parser can do no harm.
import { launch } from "./launch.js";

await launch("../src/outline/parser-main.ts");
