export const OVERVIEW = `Usage: hashline COMMAND [OPTION...]

Read, search and edit files by LINE:HASH anchors.

  read PATH                  Print a file as LINE:HASH|text rows
  map PATH                   Print a file's symbols and their lines
  grep PATTERN [PATH]        Search text
  ast-search PATTERN [PATH]  Search code by its syntax
  edit PATH                  Apply the operations on stdin, and print the diff
  mcp                        Serve the tools to an agent over stdio
  doctor                     Check Node, Pi, the binaries and the settings

Examples:
  hashline grep -F 'retries = 3' src
  echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py

Exit codes: 0 done, 1 refused or failed, 2 wrong usage.
"hashline COMMAND --help" gives a command's options, and "hashline --version" the version.`;

export const HELP = {
  read: `Usage: hashline read PATH [OPTION...]

Print a file as LINE:HASH|text rows, or list a folder. Of a large file, print the start and a map.

  --offset N       Start at line N
  --limit N        Print at most N lines
  --symbol NAME    Print one symbol: name, or Class.method
  --bundle local   With --symbol, add what it uses from the same file
  --end-line N     Stop at line N
  --also PLACE     Read one more place, such as a.py:10-40 or b.py#name
  --map            Add the file's map
  --char-offset N  Go on within the clipped line at --offset
  --json           Print the structured value

Examples:
  hashline read src/server.ts --offset 120 --limit 40
  hashline read src/server.ts --symbol Server.listen`,

  map: `Usage: hashline map PATH [--json]

Print a file's symbols and their lines. Fails for a kind of file that has no map.

  --json  Print the structured value

Examples:
  hashline map src/server.ts
  hashline map src/server.ts --json | jq -r '.map.symbols[].name'`,

  grep: `Usage: hashline grep PATTERN [PATH] [OPTION...]

Search a file or folder by regex, and print anchored rows. Honours ignore files. Finding nothing is exit code 0.

  -g, --glob GLOB    Search only these files; !GLOB leaves them out
  -F, --literal      Take the pattern as plain text
  -i, --ignore-case  Ignore case
  -C, --context N    Add N lines around each match
  --scope symbol     Show the symbol around each match
  --summary          Print only a count for each file
  --limit N          Print at most N matches (default 100)
  --json             Print the structured value

Examples:
  hashline grep 'TODO|FIXME' src -g '*.ts' -C 2
  hashline grep -F -- --force`,

  "ast-search": `Usage: hashline ast-search PATTERN [PATH] [OPTION...]

Search code by ast-grep pattern, and print anchored rows. $A stands for one node, and $$$A for any number.
Put the pattern in single quotes, or the shell will replace these. Finding nothing is exit code 0.

  --lang NAME  Search only this language
  --glob GLOB  Search only these files
  --limit N    Print at most N matches (default 100)
  --json       Print the structured value

Examples:
  hashline ast-search 'console.log($$$ARGS)' src
  hashline ast-search 'raise $E' --lang python`,

  edit: `Usage: hashline edit PATH [--dry-run] [--json] < OPERATIONS

Apply all the operations or none, and print the diff. Stdin holds a JSON array of them, bare or as {"ops": […]}.
Each refers to the file as it was before the call. new_text "" deletes, and anchor "0" is the top.

  {"set_line":       {"anchor", "new_text"}}
  {"replace_lines":  {"start_anchor", "end_anchor", "new_text"}}
  {"insert_after":   {"anchor", "new_text"}}
  {"replace":        {"old_text", "new_text", "all"?}}
  {"replace_symbol": {"symbol", "new_body"}}
  {"move_lines":     {"start_anchor", "end_anchor", "after_anchor", "from_path"?}}
  {"copy_lines":     as move_lines}

  --dry-run  Print the diff, but write nothing
  --json     Print the structured value

One invocation has no ledger of what you were shown, so an anchor is checked only by its hash at its line. That misses
a change inside a range, and a line that has come to stand in the place of its twin. Read just before you edit.

Examples:
  echo '[{"set_line":{"anchor":"12:4f1","new_text":"retries = 5"}}]' | hashline edit src/config.py
  hashline edit src/config.py --dry-run < operations.json`,

  mcp: `Usage: hashline mcp [--root DIR]... [--strict]

Serve read_file, edit_file, write_file, grep, ast_search, ls and find to an MCP client, over stdin and stdout.

  --root DIR  Allow paths in this folder. May be repeated. Default: the working folder
  --strict    Accept only line edits by exact anchor, with a read between edits of a file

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
