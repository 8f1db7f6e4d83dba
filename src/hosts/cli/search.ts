import { Option } from "@commander-js/extra-typings";
import { UsageError } from "../../base/command-line.ts";
import { TOOLS } from "../../tools/index.ts";
import { type AddCommands, collect, examples, JSON_OPTION } from "./command.ts";
import { joinGlobs, reportList, reportLook, runOnce } from "./shell-host.ts";

const SCOPE = ["--scope <symbol|name>", "Show the symbol around each match, or only its name and lines"] as const;
const ALWAYS_ON = ["-n, --line-number", "-r, --recursive", "-H, --with-filename", "-E, --extended-regexp"];

export const addSearches: AddCommands = (program, signal) => {
  const grep = program
    .command("grep")
    .summary("Search text")
    .description(
      "Search files and folders by regex, and print anchored rows. Honours ignore files. Finding nothing is exit code 0.",
    )
    .argument("[PATTERN]")
    .argument("[PATH...]")
    .option("-e, --regexp <PATTERN>", "Search for this. May be repeated, and may start with a dash", collect)
    .option("-g, --glob <GLOB>", "Search only these files; !GLOB leaves them out. May be repeated", collect)
    .option("--include <GLOB>", "The same", collect)
    .option("-F, --literal", "Take the pattern as plain text")
    .option("-i, --ignore-case", "Ignore case")
    .option("-w, --word-regexp", "Match only whole words")
    .option(
      "-U, --multiline",
      "Let a match span lines, and . match a line break. A pattern with \\n spans lines anyway",
    )
    .option("-C, --context <N>", "Add N lines around each match")
    .option("-A, --after-context <N>", "Add N lines after each match")
    .option("-B, --before-context <N>", "Add N lines before each match")
    .option(...SCOPE)
    .option("--notebook <cells>", "Search Jupyter notebooks as cells, and not as their JSON")
    .option("-c, --summary", "Print only a count for each file")
    .option("-l, --files-with-matches", "Print only the files' paths")
    .option("--limit <N>", "Print at most N matches, or with -c and -l, files (default 100)")
    .option(...JSON_OPTION)
    .addHelpText("after", "\n-n, -r, -H and -E are accepted, since what they ask for always holds.")
    .addHelpText(
      "after",
      examples("hashline grep -rn 'TODO|FIXME' src test -g '*.ts' -A 2", "hashline grep -lF -e --force -e --yes"),
    )
    .action(async (first, rest, flags) => {
      const operands = first === undefined ? [] : [first, ...rest];
      const [pattern, ...patterns] = flags.regexp ?? operands.splice(0, 1);
      if (pattern === undefined) throw new UsageError("PATTERN is missing.");
      const [path, ...also] = operands;
      const { literal, multiline, ignoreCase, summary, scope, limit, notebook, filesWithMatches: namesOnly } = flags;
      // A side that is named overrides -C, even with 0, which the tool takes for no value.
      const [before, after] = [flags.beforeContext ?? flags.context, flags.afterContext ?? flags.context];
      const input = {
        ...{
          pattern,
          patterns,
          path,
          also,
          literal,
          multiline,
          ignoreCase,
          summary,
          scope,
          limit,
          notebook,
          namesOnly,
        },
        ...(before === after ? { context: before } : { before, after }),
        glob: joinGlobs([...(flags.glob ?? []), ...(flags.include ?? [])]),
        word: flags.wordRegexp,
      };
      (namesOnly ? reportList : reportLook)(await runOnce(TOOLS.grep, input, signal), flags.json);
    });
  for (const flags of ALWAYS_ON) grep.addOption(new Option(flags).hideHelp());

  program
    .command("ast-search")
    .summary("Search code by its syntax")
    .description(
      "Search code by ast-grep pattern, and print anchored rows. $A stands for one node, and $$$A for any number. Put the pattern in single quotes, or the shell will replace these. Finding nothing is exit code 0.",
    )
    .argument("<PATTERN>")
    .argument("[PATH]")
    .option("--lang <NAME>", "Search only this language")
    .option("-g, --glob <GLOB>", "Search only these files", collect)
    .option(...SCOPE)
    .option("--notebook <cells>", "Search the code of Jupyter notebooks, and not their JSON")
    .option("--limit <N>", "Print at most N matches (default 100)")
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      examples("hashline ast-search 'console.log($$$ARGS)' src", "hashline ast-search 'raise $E' --lang python"),
    )
    .action(async (pattern, path, { json, glob, ...flags }) => {
      reportLook(await runOnce(TOOLS.ast_search, { pattern, path, glob: joinGlobs(glob), ...flags }, signal), json);
    });
};
