// Not a command: a host starts it to parse files where a parser can do no harm.
import { loadSource } from "./load-source.js";

const { main } = await loadSource("../src/outline/process/main.ts");
main();
