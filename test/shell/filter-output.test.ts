import { describe, expect, it } from "vitest";
import { filterOutput } from "../../src/shell/filter-output.ts";
import { FILTERS } from "../../src/shell/filters/index.ts";
import { stripTerminalCodes } from "../../src/text/terminal.ts";
import { loadCases, SETS } from "./cases.ts";

const PASS = " ✓ test/a.test.ts > adds 1ms";
const RUN = ` RUN  v3.2.7 /app\n${PASS}\n Test Files  1 passed (1)\n`;
const shown = (command, ...lines) => filterOutput(command, lines.join("\n")).text.split("\n");

describe("recognising commands", () => {
  it.each([
    "vitest",
    "./node_modules/.bin/vitest run",
    "cd app && TZ=UTC npx --yes vitest@3 run 2>&1 | tail -n 50",
    "pnpm exec vitest | tee log.txt",
    "timeout -s KILL 60 env CI=1 yarn vitest",
    "(cd app; time npm test) || echo failed",
    "npm --prefix app run check",
    "bash -lc 'make test'",
    "cat > a.ts <<'EOF'\ncat b\nEOF\nnpm test",
    "git diff && npm test",
    "sed -i s/a/b/ a.ts && npm t",
    "for n in 1 2; do npm test; done",
    "if [ -f a ]; then npm test; fi",
  ])("filters %j", (command) => {
    expect(filterOutput(command, RUN).text).toBe(RUN.replace(`${PASS}\n`, ""));
  });

  it.each([
    "cat vitest.log",
    'echo "npm test"',
    "npm test | grep adds",
    "cat old.log && npm test",
    "npm test > log; tail log",
    "npm test | cat - old.log",
    'echo "$(cat old.log)"; npm test',
    `echo "${PASS}"; npm test`,
    "curl -s localhost/log; npm test",
    "./run-vitest.sh",
    "vitest --reporter=json",
    "npm test -- --json",
    "npm test 'unclosed",
    "PI_RTK_BYPASS=1 npm test",
    "export PI_RTK_BYPASS='1'; npm test",
    "cd app && env PI_RTK_BYPASS=1 npm test",
    "",
  ])("leaves %j whole", (command) => {
    expect(filterOutput(command, RUN).text).toBe(RUN);
  });

  it("does not take a mention of the bypass for the bypass", () => {
    expect(filterOutput("npm test -- -t PI_RTK_BYPASS=1", RUN)).toMatchObject({ bypassed: false, filters: ["vitest"] });
  });
});

describe("lines that only look like noise", () => {
  it.each([
    ["a script's ticks, with no runner in sight", "npm run check", ["  ✔ database is up", "  ✓ cache is up", "done"]],
    ["more ticks than passes", "mocha", ["  ✔ connected", "    ✔ adds", "  1 passing (1ms)"]],
    ["a pass on a retry", "vitest", [" ✓ a.test.ts > adds 3ms (retry x2)", "done"]],
    ["a failing test whose output ends in ok", "cargo test", ["test reads ... connecting ... ok", "FAILED"]],
    ["a skipped TAP test", "tape", ["ok 1 adds # SKIP no network", "1..1"]],
    ["a library's stack frame", "jest", ["    at query (/app/node_modules/pg/lib/client.js:5:1)", "done"]],
    ["a go test's own verdicts", "go test -v", ["=== RUN   TestA", "PASS", "--- PASS: probe (0.1s)", "FAIL"]],
    ["more dots than passes", "pytest -s", ["..... [100%]", "1 passed in 0.1s"]],
    ["more ticks than passes under Node", "node --test", ["✔ warmed up (2ms)", "✔ adds (1ms)", "ℹ pass 1"]],
    ["an executable's mode", "git diff", ["diff --git a/x b/x", "index 1a..2b 100755", "@@ -1 +1 @@"]],
    ["the last step before a hang", "go test -v", ["=== RUN   TestHangs"]],
    ["a diff of a diff, with CRLF", "git diff", ["@@ -1 +1 @@", "--- a/x\r", "+++ b/x\r", " index 1a..2b", ""]],
    ["a file shown by git", "git show main:fix.patch", ["diff --git a/x b/x", "index 1a..2b", "--- a/x", "+++ b/x"]],
    ["a body that quotes curl", "curl -s localhost", ["{ [5 bytes data]", "* ALPN: offers h2", "end"]],
    ["the answer to who needs a package", "npm ls ms", ["app@1.0.0", "  └── ms@2.1.3 deduped"]],
  ])("keeps %s", (_, command, lines) => {
    const { text } = filterOutput(command, lines.join("\n"));
    for (const line of lines) expect(text).toContain(line.replace("  └── ", ""));
  });

  it("gives the unfiltered text when a filter throws", () => {
    const broken = { name: "broken", claims: () => true, apply: (lines) => lines.missing.length };
    expect(filterOutput("vitest", RUN, { filters: [...FILTERS, broken] })).toMatchObject({ text: RUN, filters: [] });
  });
});

it.each(["npm run dev", "npx vite --port 3000"])("the error of %s loses only the server's own frames", (command) => {
  const kept = ['6:29:26 AM [vite] Internal server error: Failed to resolve import "./a"', "    at f (/app/a.js:1:2)"];
  const frame = "      at normalizeUrl (file:///app/node_modules/vite/dist/node/chunks/dep.js:64307:23)";
  expect(shown(command, ...kept, frame, "      at async Promise.all (index 4)")).toEqual(kept);
});

describe("regrouping", () => {
  it("keeps every path that find printed, in order", () => {
    const { command, output } = loadCases("sample").find(({ name }) => name === "listing-find");
    const paths = `${output}./odd/a, b.txt\n./odd/{c}\n./odd/d e\n./odd/f\n`;
    const { text } = filterOutput(command, paths);
    const expand = (_, folder, names) => names.replace(/(?:^|, )([^,]+)/g, `\n${folder}$1`).slice(1);
    expect(text.length).toBeLessThan(paths.length);
    expect(text.replace(/^(\S*\/)\{(.+, .+)\}$/gm, expand)).toBe(paths);
  });

  it("never puts a diagnostic under another file's name", () => {
    const error = (file, line) => `${file}(${line},1): error TS1: bad`;
    expect(
      shown("tsc", error("a.ts", 1), "  why", error("a.ts", 2), error("b.ts", 3), "note", error("b.ts", 4)),
    ).toEqual([
      ...["a.ts", "1,1 error TS1: bad", "  why", "2,1 error TS1: bad"],
      ...[error("b.ts", 3), "note", error("b.ts", 4)],
    ]);
  });

  it("keeps every label that encloses a warning, though routine lines came between", () => {
    const [plugin, test] = ["[INFO] --- surefire:3:test @ app ---", "[INFO] Running app.CartTest"];
    const lines = [
      "[INFO] --- a:1:b @ app ---",
      plugin,
      "[INFO] Copying 1 resource",
      test,
      "slow",
      "[INFO] BUILD SUCCESS",
    ];
    expect(shown("mvn test", ...lines)).toEqual([plugin, test, "slow", "[INFO] BUILD SUCCESS"]);
  });

  it("keeps the shape of a tree", () => {
    const tree = [".", "├── a", "│   ├── b, c", "│   └── d", "├── e", "└── f"];
    expect(shown("tree", ...tree)).toEqual([".", " a:", '  "b, c", d', " e, f"]);
  });

  it("rejoins a body that curl's meter cut into", () => {
    const { command, output } = loadCases("other-projects").find(({ name }) => name === "http-curl-slow-body");
    const body = `${[0, 1, 2, 3].map((row) => `row ${row},`.repeat(250)).join("")}the end`;
    expect(output).not.toContain(body);
    expect(filterOutput(command, output).text).toContain(body);
  });
});

describe("cleaning", () => {
  it.each([
    ["\x1b[1;31mred\x1b[0m \x1b[?25l\x1b(Bx", "red x"],
    ["\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"],
    ["\x1bPq#0\x1b\\a\x9b31mb\x9d0;title\x9cc", "abc"],
    ["\x1b]0;no end\nnext\x07 line", "0;no end\nnext line"],
    ["cut \x1b[3\nnext\x1b", "cut \nnext"],
    ["é\t✓\r\n", "é\t✓\r\n"],
  ])("strips terminal codes from %j", (text, clean) => {
    expect(stripTerminalCodes(text)).toBe(clean);
  });

  it.each([
    ["10%\r50%\r100%\ndone", "100%\ndone"],
    ["10%\r100%\r\n", "100%\n"],
    ["10%\r100%\r    \r", "100%"],
    ["a\r\nb\r\n", "a\r\nb\r\n"],
    ["get a 10%\rget a 90%\rput b 5%\rput b 99%", "get a 90%\nput b 99%"],
    ["ann 10%\rbob 20%\rrow1 5%\rrow2 6%", "ann 10%\nbob 20%\nrow1 5%\nrow2 6%"],
    ["1;10%\r2;20%\r3\t30%\r4,40%\r5", "1;10%\n2;20%\n3\t30%\n4,40%\n5"],
    ["10%\rerror: disk full\r20%", "error: disk full\n20%"],
  ])("resolves the redraws in %j", (text, resolved) => {
    expect(filterOutput("./tool", text).text).toBe(resolved);
  });

  // A quadratic pattern would need hours here, and so run into the test's time limit.
  it.each([" ", "a", "1", "a/", ". ", "\x1b]", "\x1b[1"])("passes a 1 MB line of %j through every filter", (unit) => {
    const line = stripTerminalCodes(`x${unit.repeat(2 ** 20 / unit.length)}y`);
    const commands = new Map(SETS.flatMap(loadCases).map(({ command }) => [command.split(" ")[0], command]));
    for (const command of commands.values()) expect(filterOutput(command, `${line}\nend`).text).toMatch(/end$/);
  });

  it.each(["\r", "\r  0 ", "\r  0     0    0"])("resolves 1 MB of %j", (unit) => {
    expect(filterOutput("curl localhost", `${unit.repeat(2 ** 20 / unit.length)}\rend`).text).toMatch(
      /^(?:[ 0]+\n)?end$/,
    );
  });
});
