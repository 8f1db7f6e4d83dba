import { TOOLS } from "../../tools/index.ts";
import { type AddCommands, collect, examples, JSON_OPTION } from "./command.ts";
import { joinGlobs, reportList, runOnce } from "./shell-host.ts";

export const addLists: AddCommands = (program, signal) => {
  program
    .command("ls")
    .summary("List a folder")
    .description("List a folder: folders first with /, dotfiles included. Remarks go to stderr.")
    .argument("[PATH]")
    .option("-g, --glob <GLOB>", "List only these names", collect)
    .option("--limit <N>", "Print at most N entries (default 500)")
    .option(...JSON_OPTION)
    .addHelpText("after", examples("hashline ls src -g '*.ts'"))
    .action(async (path, { json, glob, limit }) => {
      reportList(await runOnce(TOOLS.ls, { path, glob: joinGlobs(glob), limit }, signal), json);
    });

  program
    .command("find")
    .summary("Find files by name")
    .description("Find files by glob. Honours ignore files. Remarks go to stderr. Finding nothing is exit code 0.")
    .argument("<PATTERN>")
    .argument("[PATH]")
    .option("--regex", "Take the pattern as a regex on the name")
    .option("--type <file|dir|any>", "Find files (the default), folders or both")
    .option("--max-depth <N>", "Go at most N folders deep")
    .option("--modified-since <WHEN>", "An ISO date, or an age: 30m, 12h, 7d")
    .option("--min-size <SIZE>", "Bytes, or 10k, 2MB")
    .option("--max-size <SIZE>", "The same")
    .option("--sort-by <name|mtime|size>", "Order the paths")
    .option("--reverse", "Turn the order round")
    .option("--limit <N>", "Print at most N paths (default 1000)")
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples("hashline find '*.test.ts' src", "hashline find '*' --modified-since 1h --sort-by mtime"),
    )
    .action(async (pattern, path, { json, ...flags }) => {
      reportList(await runOnce(TOOLS.find, { pattern, path, ...flags }, signal), json);
    });
};
