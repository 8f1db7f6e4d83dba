import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import {
  anchor,
  copyLines,
  insertAfter,
  moveLines,
  numbered,
  replace,
  replaceLines,
  row,
  setLine,
} from "../support/rows.ts";
import { overMcp, startMcp } from "./hosts.ts";

const ABC = "a\nb\nc\n";
const [a, b, c] = [anchor(1, "a"), anchor(2, "b"), anchor(3, "c")];
const ANCHOR = /\d:[0-9a-f]{3}/;

const HOSTS = {
  async Pi() {
    const pi = await startPi({ files: { ".pi/hashline-readmap/settings.json": '{"edit":{"strict":true}}' } });
    return {
      ...pi,
      readTool: "read",
      schemaOf: (name) => pi.session.getAllTools().find((tool) => tool.name === name).parameters,
      forPerson: ({ details }) => details.patch,
      close() {},
    };
  },
  async MCP() {
    const mcp = await startMcp(makeProject(), ["--strict"]);
    const { tools } = await mcp.client.listTools();
    const call = (name, args) => mcp.call(...overMcp(name, args));
    return {
      ...mcp,
      call,
      callAll: (calls) => Promise.all(calls.map(([name, args]) => call(name, args))),
      readTool: "read_file",
      schemaOf: (name) => tools.find((tool) => tool.name === `${name}_file`).inputSchema,
      forPerson: ({ content }) => content.find(({ annotations }) => `${annotations?.audience}` === "user").text,
    };
  },
};

describe.each(Object.keys(HOSTS))("strict mode in %s", (name) => {
  let host;
  let path;
  let count = 0;
  const read = () => host.call("read", { path });
  const edit = (...edits) => host.call("edit", { path, edits });

  async function expectRefusal(attempt, reason = /./) {
    const before = host.content(path);
    const result = await attempt();
    expect(result.isError).toBe(true);
    expect(result.text).toMatch(/^Nothing was written\./);
    expect(result.text).toMatch(reason);
    expect(JSON.stringify(result)).not.toMatch(ANCHOR);
    expect(host.content(path)).toBe(before);
  }

  beforeAll(async () => {
    host = await HOSTS[name]();
  });
  afterAll(() => host.close());
  beforeEach(async () => {
    path = `file${count++}.txt`;
    host.put({ [path]: ABC });
    await read();
  });

  test("declares three operations, and asks for no file or context hash", () => {
    const { path: _, ...rest } = host.schemaOf("edit").properties;
    const [list, ...others] = Object.values(rest);
    const fields = Object.entries(list.items.properties).map(([kind, { properties }]) => [
      kind,
      Object.keys(properties),
    ]);
    expect(others).toEqual([]);
    expect(Object.fromEntries(fields)).toEqual({
      set_line: ["anchor", "new_text"],
      replace_lines: ["start_anchor", "end_anchor", "new_text"],
      insert_after: ["anchor", "new_text"],
    });
  });

  test("keeps the schema of write", () => {
    expect(host.schemaOf("write")).toEqual({
      type: "object",
      properties: { path: { type: "string" }, content: { type: "string" } },
      required: ["path", "content"],
    });
  });

  test.each([
    ["a text replace", [replace("b", "B")]],
    ["a symbol edit", [{ replace_symbol: { symbol: "f", new_body: "" } }]],
    ["a move", [moveLines(a, a, c)]],
    ["a copy", [copyLines(a, a, c)]],
    ["operations as a string", JSON.stringify([setLine(b, "B")])],
    ["an item as a string", [JSON.stringify(setLine(b, "B"))]],
    ["one operation with no array", setLine(b, "B")],
    ["a flat operation", [{ op: "set_line", anchor: b, new_text: "B" }]],
    ["the stock edit's shape", [{ oldText: "b", newText: "B" }]],
    ["a number for text", [setLine(b, 5)]],
    ["a row pasted as text", [setLine(b, row(2, "b"))]],
    ...[`${b}|b`, ` ${b}`, `0${b}`, b.toUpperCase(), "2", b.slice(2)].map((given) => [
      `the anchor "${given}"`,
      [setLine(given, "B")],
    ]),
  ])("refuses %s", (_, edits) => expectRefusal(() => host.call("edit", { path, edits })));

  test("does not follow a line that moved", async () => {
    host.put({ [path]: `new\n${ABC}` });
    await expectRefusal(() => edit(setLine(b, "B")), new RegExp(`line 2\\. Call ${host.readTool} `));
  });

  test("refuses a range whose inside changed, until it is read", async () => {
    host.put({ [path]: "a\ntheirs\nc\n" });
    await expectRefusal(() => edit(replaceLines(a, c, "mine")));
    await expectRefusal(() => edit(replaceLines(a, c, "mine")));
    await read();
    await edit(replaceLines(a, c, "mine"));
    expect(host.content(path)).toBe("mine\n");
  });

  test("refuses a file that was never read", async () => {
    path = "unread.txt";
    host.put({ [path]: ABC });
    await expectRefusal(() => edit(setLine(b, "B")), /has not been read/);
  });

  test("applies a call against one snapshot, in any order", async () => {
    await edit(insertAfter(a, "x\ny"), setLine(c, "C"), replaceLines(b, b, ""), insertAfter("0", "top"));
    expect(host.content(path)).toBe("top\na\nx\ny\nC\n");
  });

  test("applies nothing if one operation fails", async () => {
    await expectRefusal(() => edit(setLine(a, "A"), setLine(anchor(3, "other"), "C")));
    await expectRefusal(() => edit(replaceLines(a, c, "x"), setLine(b, "y")));
  });

  test("returns no anchors from an edit, a write or a refused write", async () => {
    const results = [await edit(setLine(b, "B")), await host.call("write", { path, content: ABC })];
    expect(results.map(({ isError }) => isError)).toEqual([false, false]);
    expect(JSON.stringify(results)).not.toMatch(ANCHOR);
    await read();
    host.put({ [path]: "a\ntheirs\nc\n" });
    await expectRefusal(() => host.call("write", { path, content: "mine\n" }), /theirs/);
  });

  test("wants a read, not a search, between edits", async () => {
    await edit(setLine(c, "C"));
    await expectRefusal(() => edit(setLine(a, "A")), new RegExp(`Call ${host.readTool} on it`));
    await host.call("grep", { pattern: "a", path });
    await expectRefusal(() => edit(setLine(a, "A")));
    await expectRefusal(() => edit(insertAfter("0", "top")));
    await read();
    await edit(setLine(a, "A"));
    expect(host.content(path)).toBe("A\nb\nC\n");
  });

  test("wants a read after a write", async () => {
    await host.call("write", { path, content: "a\n" });
    await expectRefusal(() => edit(setLine(a, "A")), /has not been read/);
  });

  test("runs calls one at a time", async () => {
    const [before, , after] = await host.callAll([
      ["grep", { pattern: "needle" }],
      ["write", { path: "late.txt", content: "needle\n" }],
      ["grep", { pattern: "needle" }],
    ]);
    expect(before.text).toBe("No matches.");
    expect(after.text).toContain("late.txt");
  });

  test("gives the person one plain diff of the file, and the model none", async () => {
    host.put({ [path]: numbered(20) });
    await read();
    const result = await edit(setLine(anchor(1, "line 1"), "first"), setLine(anchor(20, "line 20"), "last"));
    expect(result.text).toBe(`Edited ${path} (+2 -2)`);
    expect(host.forPerson(result)).toBe(
      `--- ${path}\n+++ ${path}\n@@ -1,5 +1,5 @@\n-line 1\n+first\n${numbered(4, (n) => ` line ${n + 1}`)}` +
        `@@ -16,5 +16,5 @@\n${numbered(4, (n) => ` line ${n + 15}`)}-line 20\n+last\n`,
    );
  });
});

test("PI_HASHLINE_STRICT=1 turns it on in Pi and over MCP", async () => {
  vi.stubEnv("PI_HASHLINE_STRICT", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const pi = await startPi({ files: { "a.txt": ABC } });
  const mcp = await startMcp(pi.cwd);
  onTestFinished(mcp.close);
  const call = ["edit", { path: "a.txt", edits: [replace("b", "B")] }];
  for (const { text } of [await pi.call(...call), await mcp.call(...overMcp(...call))]) {
    expect(text).toContain("The operations are set_line, replace_lines, insert_after.");
  }
});
