export const OVERVIEW = `Usage: hashline COMMAND [OPTION...]

Read, search and edit files by LINE:HASH anchors.

  read PATH...               Print files as LINE:HASH|text rows
  map PATH                   Print a file's symbols and their lines
  grep PATTERN [PATH...]     Search text
  ast-search PATTERN [PATH]  Search code by its syntax
  ls [PATH]                  List a folder
  find PATTERN [PATH]        Find files by name
  edit PATH                  Apply the operations on stdin, and print the diff
  write PATH                 Create or overwrite a file with stdin
  mcp                        Serve the tools to an agent over stdio
  doctor                     Check Node, Pi, the binaries and the settings

Examples:
  hashline grep -F 'retries = 3' src
  echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py

Exit codes: 0 done, 1 refused or failed, 2 wrong usage.
"hashline COMMAND --help" gives a command's options, and "hashline --version" the version.`;

export const HELP = {
  read: `Usage: hashline read PATH... [OPTION...]

Print files as LINE:HASH|text rows, or list a folder. Of a large file, print the start and a map.
A path may end in :10-40 or #symbol. The options hold for every path.

  --offset N        Start at line N; -N counts from the end
  --limit N         Print at most N lines
  --symbol NAMES    Print symbols: name, Class.method or 'parse_*, main'. In a folder, find their definitions
  --bundle local    With --symbol, add what it uses from the same file
  --map             Add the file's map. Of a folder, print its files and their main symbols
  --rev REVISION    Read the path as it is in a git commit. Its rows have no anchors
  --char-offset N   Go on within the clipped line at --offset
  --notebook cells  Show a Jupyter notebook as cells, and not as its JSON
  --json            Print the structured value, a line for each path

Examples:
  hashline read src/server.ts --offset 120 --limit 40
  hashline read src/server.ts#Server.listen README.md:1-20
  hashline read src/server.ts#Server.listen --rev HEAD~3`,

  map: `Usage: hashline map PATH [--json]

Print a file's symbols and their lines. Fails for a kind of file that has no map.

  --json  Print the structured value

Examples:
  hashline map src/server.ts
  hashline map src/server.ts --json | jq -r '.map.symbols[].name'`,

  grep: `Usage: hashline grep PATTERN [PATH...] [OPTION...]
       hashline grep -e PATTERN... [PATH...] [OPTION...]

Search files and folders by regex, and print anchored rows. Honours ignore files. Finding nothing is exit code 0.

  -e, --regexp PATTERN      Search for this. May be repeated, and may start with a dash
  -g, --glob GLOB           Search only these files; !GLOB leaves them out. May be repeated. Also --include
  -F, --literal             Take the pattern as plain text
  -i, --ignore-case         Ignore case
  -w, --word-regexp         Match only whole words
  -U, --multiline           Let a match span lines, and . match a line break. A pattern with \\n spans lines anyway
  -C, --context N           Add N lines around each match
  -A, --after-context N     Add N lines after each match
  -B, --before-context N    Add N lines before each match
  --scope symbol|name       Show the symbol around each match, or only its name and lines
  --notebook cells          Search Jupyter notebooks as cells, and not as their JSON
  -c, --summary             Print only a count for each file
  -l, --files-with-matches  Print only the files' paths
  --limit N                 Print at most N matches, or with -c and -l, files (default 100)
  --json                    Print the structured value

-n, -r, -H and -E are accepted, since what they ask for always holds.

Examples:
  hashline grep -rn 'TODO|FIXME' src test -g '*.ts' -A 2
  hashline grep -lF -e --force -e --yes`,

  "ast-search": `Usage: hashline ast-search PATTERN [PATH] [OPTION...]

Search code by ast-grep pattern, and print anchored rows. $A stands for one node, and $$$A for any number.
Put the pattern in single quotes, or the shell will replace these. Finding nothing is exit code 0.

  --lang NAME          Search only this language
  -g, --glob GLOB      Search only these files
  --scope symbol|name  Show the symbol around each match, or only its name and lines
  --notebook cells     Search the code of Jupyter notebooks, and not their JSON
  --limit N            Print at most N matches (default 100)
  --json               Print the structured value

Examples:
  hashline ast-search 'console.log($$$ARGS)' src
  hashline ast-search 'raise $E' --lang python`,

  ls: `Usage: hashline ls [PATH] [OPTION...]

List a folder: folders first with /, dotfiles included. Remarks go to stderr.

  -g, --glob GLOB  List only these names
  --limit N        Print at most N entries (default 500)
  --json           Print the structured value

Examples:
  hashline ls src -g '*.ts'`,

  find: `Usage: hashline find PATTERN [PATH] [OPTION...]

Find files by glob. Honours ignore files. Remarks go to stderr. Finding nothing is exit code 0.

  --regex                    Take the pattern as a regex on the name
  --type file|dir|any        Find files (the default), folders or both
  --max-depth N              Go at most N folders deep
  --modified-since WHEN      An ISO date, or an age: 30m, 12h, 7d
  --min-size SIZE            Bytes, or 10k, 2MB
  --max-size SIZE            The same
  --sort-by name|mtime|size  Order the paths
  --reverse                  Turn the order round
  --limit N                  Print at most N paths (default 1000)
  --json                     Print the structured value

Examples:
  hashline find '*.test.ts' src
  hashline find '*' --modified-since 1h --sort-by mtime`,

  edit: `Usage: hashline edit PATH [OPTION...] < OPERATIONS

Apply all the operations or none, and print the diff. Stdin holds a JSON array of them, bare or as {"ops": […]}.
Each refers to the file as it was before the call. new_text "" deletes, and the anchors "0" and "end" are the
top and the end. PATH may be a folder or a quoted glob if every operation is a replace with "all".

  {"set_line":       {"anchor", "new_text"}}
  {"replace_lines":  {"start_anchor", "end_anchor", "new_text"}}
  {"insert_after":   {"anchor", "new_text"}}
  {"replace":        {"old_text", "new_text", "all"?, "match"?: "word" | "regex" | "syntax"}}
                    With "symbol", or "start_anchor" and "end_anchor", only within those lines
  {"replace_symbol": {"symbol", "new_body"}}
  {"move_lines":     {"start_anchor", "end_anchor", "after_anchor", "from_path"?}}, or "symbol" for the first two
                    With "reindent": true or "levels", at another depth
  {"copy_lines":     as move_lines}
  {"indent_lines":   {"start_anchor", "end_anchor", "levels"}}, outwards if "levels" is negative
  {"move_file":      "NEW PATH"}, alone: moves the file or folder, and never overwrites
  {"delete_file":    true}, alone: deletes the file or folder for good

  --dry-run         Print the diff, but write nothing
  --notebook cells  Edit a Jupyter notebook as cells, and not as its JSON
  --json            Print the structured value

One invocation has no ledger of what you were shown, so an anchor is checked only by its hash at its line. That misses
a change inside a range, and a line that has come to stand in the place of its twin. Read just before you edit.

Examples:
  echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py
  hashline edit src/config.py --dry-run < operations.json`,

  write: `Usage: hashline write PATH [--json] < CONTENT

Create or overwrite a file, and any folders above it. An old file keeps its encoding, line endings and permissions.
Stdin is UTF-8, or UTF-16 with a byte order mark. Empty stdin is refused.

  --content TEXT  Write this, which may be empty, and do not read stdin
  --json          Print the structured value

Examples:
  generate-schema | hashline write src/schema.json`,

  mcp: `Usage: hashline mcp [--root DIR]... [--strict] [--max-tokens N]

Serve read_file, edit_file, write_file, grep, ast_search, ls and find to an MCP client, over stdin and stdout.

  --root DIR      Allow paths in this folder. May be repeated. Default: the working folder
  --strict        Accept only line edits by exact anchor, with a read between edits of a file
  --max-tokens N  Keep each result under N tokens, from 5000 to 250000 (default 10000). Stay within the client's own limit

Relative paths start at the working folder or, if that is in no root, at the first root.

Examples:
  claude mcp add hashline -- hashline mcp
  hashline mcp --root ~/app --root ~/shared-lib --strict`,

  doctor: `Usage: hashline doctor [--json]

Check Node, Pi, the binaries and the settings. Exit code 1 means that something needs mending.
Pi is optional: the command line and the MCP server run without it.

  --json  Print the checks as JSON

Examples:
  hashline doctor`,
};
