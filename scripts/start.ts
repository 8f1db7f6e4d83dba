// `npm start`: Pi with this checkout's tools, in the folder where npm was called. Arguments pass through.
import { pathToFileURL } from "node:url";
import { extensionPath, piCliPath } from "../test/support/project.ts";

process.chdir(process.env.INIT_CWD ?? ".");
const args = process.argv.slice(2);
// Pi knows a subcommand only in first place, and its subcommands take no extension.
const isSubcommand = ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"].includes(args[0]);
process.argv = [process.execPath, piCliPath, ...(isSubcommand ? [] : ["--extension", extensionPath]), ...args];
await import(pathToFileURL(piCliPath).href);
