import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { hashline, overMcp, startMcp } from "../hosts/hosts.ts";
import { startPi } from "../support/pi-session.ts";
import { repoRoot } from "../support/project.ts";
import { countTokens } from "../support/provider-view.ts";
import { anchor, insertAfter, numbered, replaceLines, row, setLine } from "../support/rows.ts";

const CODE = "def a():\n    return 1\ndef b():\n    return 2\n";
let pi;
let path;
let count = 0;
const edit = (...edits) => pi.call("edit", { path, edits });

beforeAll(async () => {
  pi = await startPi({ files: { ".pi/hashline-readmap/settings.json": '{"rows":"numbered"}' } });
});
beforeEach(async () => {
  path = `f${count++}.txt`;
  pi.put({ [path]: CODE });
  await pi.call("read", { path });
});
afterEach(() => vi.unstubAllEnvs());

test("a row is the number, a tab and the text, and values keep their hashes", async () => {
  const { text, value } = await pi.call("read", { path, limit: 1 });
  expect([text.split("\n")[0], value.lines[0].anchor]).toEqual(["1\tdef a():", anchor(1, "def a():")]);
  expect((await edit(setLine(value.lines[0].anchor, "def c():"))).text).toBe(`Edited ${path} (+1 -1)\n1\tdef c():`);
});

test("rows cost at most 1.22x the tokens of plain code", async () => {
  const code = readFileSync(join(repoRoot, "src/text/text-file.ts"), "utf8");
  pi.put({ "code.txt": code });
  expect(countTokens((await pi.call("read", { path: "code.txt" })).text) / countTokens(code)).toBeLessThanOrEqual(1.22);
});

test.each(["4|return", "4", 4, "4|    return 2", "4\t    return 2", "4:    return 2", "4|ret"])(
  "%j names line 4",
  async (given) => {
    await edit(setLine(given, "    return 3"));
    expect(pi.content(path)).toBe(CODE.replace("2", "3"));
  },
);

test("a wrong word is refused, with the rows", async () => {
  expect((await edit(setLine("3|return", "x"))).text).toMatch(
    /line 3 does not start like 3\|return.*\n[\s\S]*>>> 3\tdef b/,
  );
});

test("after our own edit, the word tells an old number from a new one", async () => {
  await edit(insertAfter("0", "import x"));
  await edit(setLine("3|def", "def old():"), setLine("3|return", "    return 0"));
  expect(pi.content(path)).toBe("import x\ndef a():\n    return 0\ndef old():\n    return 2\n");
});

test("a number with two meanings is refused with both, and then means the line that bears it", async () => {
  await edit(insertAfter("0", "import x\nimport y"));
  expect((await edit(setLine("4|return", "x"))).text).toContain("4|return could mean line 6 or line 4");
  await edit(setLine("4|return", "    return 0"));
  expect(pi.content(path)).toContain("return 0\ndef b():\n    return 2");
});

test("a line that an outside change shifted is found by its old number, and by its new one", async () => {
  pi.put({ [path]: `theirs\n${CODE}` });
  await edit(setLine("5|return", "x"), setLine("1|def", "y"));
  expect(pi.content(path)).toBe("theirs\ny\n    return 1\ndef b():\nx\n");
});

test("a line that was never shown needs its whole text, unique in the file", async () => {
  path = "unread.txt";
  pi.put({ [path]: `${numbered(30)}twin\n${numbered(9, (n) => `pad ${n}`)}twin\n` });
  expect((await edit(setLine("20|line 20", "x"))).isError).toBe(false);
  for (const given of ["5|line", "12", "31|twin"]) expect((await edit(setLine(given, "y"))).isError).toBe(true);
});

test("an insert may name the unshown line above a search hit, unless that place has changed", async () => {
  path = "hit.txt";
  pi.put({ [path]: numbered(40) });
  await pi.call("grep", { pattern: "line [123]0", path });
  pi.put({ [path]: numbered(40).replace("line 29", "line of theirs") });
  await edit(insertAfter("19|line", "\nbefore 20\n\n")).then(({ text }) => expect(text).toMatch(/\)\n21\tbefore 20$/));
  expect(pi.content(path)).toContain("line 19\n\nbefore 20\n\nline 20");
  for (const operation of [insertAfter("29|line", "x"), setLine("9|line", "x")])
    expect((await edit(operation)).isError).toBe(true);
});

test("pasted numbers are taken off, and a table's are not", async () => {
  const { value } = await edit(replaceLines("3", "4", "3\tdef c():\n4\t    return 4"));
  expect([pi.content(path), value.warnings[0].code]).toEqual([
    "def a():\n    return 1\ndef c():\n    return 4\n",
    "anchors-stripped",
  ]);
  pi.put({ [path]: "1\tone\n2\ttwo\n" });
  await pi.call("read", { path });
  await edit(setLine("2", "2\tdeux"));
  expect(pi.content(path)).toBe("1\tone\n2\tdeux\n");
});

test("MCP follows the setting, while strict mode and the command line stay hashed", async () => {
  vi.stubEnv("PI_HASHLINE_ROWS", "numbered");
  const [mcp, strict] = await Promise.all([startMcp(pi.cwd), startMcp(pi.cwd, ["--strict"])]);
  onTestFinished(() => Promise.all([mcp.close(), strict.close()]));
  const first = async (host) => (await host.call("read_file", { path })).text.split("\n")[0];
  const hashed = row(1, "def a():");
  expect([await first(mcp), await first(strict), hashline(pi.cwd, ["read", path]).stdout.split("\n")[0]]).toEqual([
    "1\tdef a():",
    hashed,
    hashed,
  ]);
  await mcp.call(...overMcp("edit", { path, edits: [setLine("2|return", "    pass")] }));
  expect(pi.content(path)).toContain("a():\n    pass\n");
});
