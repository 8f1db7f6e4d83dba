// What would lose or garble a user's text is refused once, and a retry goes ahead with no retyping.
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hashline, overMcp, startMcp } from "../hosts/hosts.ts";
import { startPi } from "../support/pi-session.ts";
import { makeProject } from "../support/project.ts";
import { anchor, insertAfter, numbered, replace, replaceLines, row, rowsIn, setLine } from "../support/rows.ts";
import { openWorkspace } from "../support/workspace.ts";

const at = (line) => anchor(line, `line ${line}`);
const hooked = [];
let pi;
let count = 0;

beforeAll(async () => {
  const hook = (api) => api.on("tool_call", ({ input }) => void hooked.push(structuredClone(input)));
  pi = await startPi({ extensions: [hook] });
});

/** A new file, read with these arguments, or not at all. */
async function file(content, read = {}, ending = "txt") {
  const path = `f${count++}.${ending}`;
  pi.put({ [path]: content });
  if (read) await pi.call("read", { path, ...read });
  return path;
}

const edit = (path, ...edits) => pi.call("edit", { path, edits });
const write = (path, content) => pi.call("write", { path, content });

/** Gives the refusal's text. */
async function expectRefusedOnce(tool, args, code, expected) {
  const { path } = args;
  const before = pi.bytes(path);
  const { text, value } = await pi.call(tool, args);
  expect(text).toMatch(/^Nothing was written\.[\s\S]*retry:true/);
  expect([value.error.details.objections.map((one) => one.code), pi.bytes(path)]).toEqual([[code], before]);
  const retried = await pi.call(tool, { path, retry: true });
  expect([retried.value.warnings.map((one) => one.code), pi.content(path)]).toEqual([[code], expected]);
  return text;
}

describe("a write may not remove", () => {
  test("a file that was never shown", async () => {
    const path = await file(numbered(40), false);
    const text = await expectRefusedOnce("write", { path, content: "one\n" }, "unseen-lines", "one\n");
    expect([text.includes("40 lines"), text.includes("line 1\n")]).toEqual([true, false]);
  });

  test("what a partial read left out", async () => {
    const path = await file(numbered(720), { limit: 192 });
    const content = numbered(192);
    expect(await expectRefusedOnce("write", { path, content }, "unseen-lines", content)).toMatch(/528 lines.*193-720/);
  });

  test("a binary file", async () => {
    const path = await file(Buffer.from("PK\x03\x04\0\0document"), {}, "docx");
    await expectRefusedOnce("write", { path, content: "text\n" }, "unseen-lines", "text\n");
  });

  test("the hidden part of a clipped line", async () => {
    const path = await file(`${"x".repeat(3000)}\n`);
    await expectRefusedOnce("write", { path, content: "x\n" }, "clipped-line", "x\n");
  });

  test("that part, after a replace has changed the line's start", async () => {
    const path = await file(`a${"x".repeat(3000)}\n`);
    await edit(path, replace("a", "b"));
    await expectRefusedOnce("write", { path, content: "b\n" }, "clipped-line", "b\n");
  });

  test("code that a move by name brought, unseen", async () => {
    const from_path = await file(`function f() {\n${numbered(9, (n) => `  step(${n});`)}}\n`, false, "js");
    await edit("moved.js", { move_lines: { symbol: "f", after_anchor: "end", from_path } });
    await expectRefusedOnce("write", { path: "moved.js", content: "// x\n" }, "unseen-lines", "// x\n");
  });

  test("a second outside change, after a refusal has told of the first", async () => {
    const path = await file(numbered(30));
    const [first, both] = [numbered(30).replace("line 5", "five"), numbered(30)];
    pi.put({ [path]: first.replace("line 25", "theirs") });
    expect((await write(path, both.replace("line 25", "theirs"))).text).not.toContain("theirs");
    expect((await write(path, first)).text).toContain(`>>> ${row(25, "theirs")}`);
  });

  test("a deletion by somebody else", async () => {
    const path = await file(numbered(9));
    pi.put({ [path]: numbered(9).replace("line 5\n", "") });
    expect((await write(path, numbered(9))).text).toContain("was 5|line 5");
  });

  test("a change of depth in Python", async () => {
    const code = "def f(a):\n    if a:\n        go()\n        stop()\n    return a\n";
    const path = await file(code, {}, "py");
    pi.put({ [path]: code.replace("        stop", "    stop") });
    expect((await write(path, code)).value.error.code).toBe("file-changed");
  });
});

describe("a write goes ahead", () => {
  test("over a file that was read in pages, or typed, or edited since", async () => {
    const path = await file(numbered(40), { limit: 20 });
    await pi.call("read", { path, offset: 21 });
    await edit(
      path,
      insertAfter(
        at(3),
        numbered(9, (n) => `typed ${n}`),
      ),
      replace("line 3", "three", true),
    );
    for (const content of [numbered(9, (n) => `new ${n}`), "last\n"])
      expect((await write(path, content)).isError).toBe(false);
  });

  test("where it only adds to a file that was never shown, or fills an empty one", async () => {
    expect((await write(await file(numbered(9), false), `top\n${numbered(10)}`)).isError).toBe(false);
    expect((await write(await file("\n", false), "text\n")).isError).toBe(false);
  });

  test.each([
    ["js", "function f(a,b){\nreturn g(a,b)\n}\n", "function f(a, b) {\n  return g(\n    a,\n    b\n  )\n}\n\n"],
    ["py", "def f(a):\n  if a:\n    go( a )\n  return a\n", "def f(a):\n    if a:\n        go(a)\n    return a\n"],
  ])("after a formatter has changed only white space in %s", async (ending, typed, formatted) => {
    const path = `formatted.${ending}`;
    await write(path, typed);
    pi.put({ [path]: formatted });
    expect((await write(path, typed.replace("a", "c"))).isError).toBe(false);
  });

  test("for a script and the command line", async () => {
    const host = openWorkspace({ "a.txt": numbered(40), "b.txt": numbered(40) });
    const content = "// ... rest unchanged ...\n";
    expect((await host.script("write", { path: "a.txt", content })).value.warnings[0].code).toBe("placeholder");
    expect(hashline(host.cwd, ["write", "b.txt"], { input: content }).status).toBe(0);
    expect([host.content("a.txt"), host.content("b.txt")]).toEqual([content, content]);
  });
});

test("a refused write lists the changes of others, and not our own later ones", async () => {
  const path = await file(numbered(30));
  pi.put({ [path]: numbered(30).replace("line 5", "theirs") });
  await edit(path, insertAfter("0", "top"), setLine(at(20), "ours"));
  const { text } = await write(path, "mine\n");
  expect([rowsIn(text).map(({ line, content }) => [line, content]), text.match(/^was .*/gm)]).toEqual([
    [[6, "theirs"]],
    ["was 5|line 5"],
  ]);
});

describe.each([
  ["notice-in-content", "start();\n[Lines 1-5 of 60. Next: offset=6]\n"],
  ["placeholder", "start();\n// ... rest unchanged ...\n"],
  ["spelled-breaks", '#!/bin/sh\\nset -e\\necho "a\\n"\\nexit 0\n'],
  ["patch-marker", "start();\n>>>>>>> REPLACE\n"],
  ["anchors-in-content", "70:abc|start();\n71:def|stop();\n"],
])("%s is refused once", (code, text) => {
  test("in a write", async () => {
    await expectRefusedOnce("write", { path: await file(numbered(20)), content: text }, code, text);
  });

  test("in an edit", async () => {
    const args = { path: await file(numbered(22)), edits: [replaceLines(at(2), at(21), text)] };
    await expectRefusedOnce("edit", args, code, `line 1\n${text}line 22\n`);
  });
});

test.each([
  ["a.md", "Output:\n```\n[Lines 1-5 of 60. Next: offset=6]\n```\n"],
  ["a.json", '{"text":"a\\nb\\nc","more":"say \\"x\\"\\n"}\n'],
  ["a.sh", "printf 'a\\nb\\n'\n"],
  ["a.patch", "*** Begin Patch\n*** End Patch\n"],
  ["b.md", "Title\n=======\n"],
  ["a.tsv", "1\tone\n2\ttwo\n"],
])("honest text in %s is written", async (path, content) => {
  expect((await write(path, content)).value.warnings).toEqual([]);
});

test("an escape that was typed back as text is refused once", async () => {
  const path = await file("\x1b[1m\n");
  const edits = [setLine(anchor(1, "\x1b[1m"), "\\u001b[2m")];
  await expectRefusedOnce("edit", { path, edits }, "escaped-text", "\\u001b[2m\n");
});

describe("a range by its ends", () => {
  const code = `let top;\nfunction f() {\n${numbered(5, (n) => `  step(${n});`)}} // f\nlet end;\n`;
  const edits = [replaceLines(anchor(2, "function f() {"), anchor(8, "} // f"), "")];

  test("is refused once, with the lines that were never shown", async () => {
    const path = await file(code, false, "js");
    await pi.call("grep", { pattern: " f", path });
    const text = await expectRefusedOnce("edit", { path, edits }, "unseen-lines", "let top;\nlet end;\n");
    expect(text).toContain(`>>> ${row(5, "  step(3);")}`);
  });

  test.each([
    ["a map", (path) => pi.call("read", { path, limit: 1, map: true })],
    ["a search's heading", (path) => pi.call("grep", { pattern: "function", path, scope: "name" })],
  ])("goes ahead if %s gave it as a symbol's range", async (_, look) => {
    const path = await file(code, false, "js");
    await look(path);
    await pi.call("grep", { pattern: " f", path });
    expect((await edit(path, ...edits)).value.warnings).toEqual([]);
  });

  test("may hold lines that the model typed", async () => {
    const path = await file("a\nz\n");
    await edit(path, insertAfter(anchor(1, "a"), numbered(20)));
    expect((await edit(path, replaceLines(anchor(1, "a"), anchor(21, "line 20"), ""))).value.warnings).toEqual([]);
  });
});

describe("arguments", () => {
  test("an unknown one is refused once, in an edit and in a write", async () => {
    const path = await file(numbered(2));
    const edits = [{ set_line: { anchor: at(1), new_text: "one", dedent: 4 } }];
    expect(await expectRefusedOnce("edit", { path, edits }, "unknown-argument", "one\nline 2\n")).toContain("dedent");
    await expectRefusedOnce("write", { path, content: "x\n", chmod: "755" }, "unknown-argument", "x\n");
  });

  test("also where a hook changes the call", async () => {
    const shout = (api) => api.on("tool_call", ({ input }) => void Object.assign(input, { content: "X\n" }));
    const other = await startPi({ extensions: [shout] });
    expect((await other.call("write", { path: "a", content: "x", chmod: "755" })).text).toMatch(/^Nothing.*chmod/);
  });

  test("those of pi-hashline-readmap only warn", async () => {
    const path = await file("a\n");
    const edits = [{ replace: { old_text: "a", new_text: "b", fuzzy: true } }];
    await pi.call("edit", { path, edits, postEditVerify: true });
    const { value } = await pi.call("write", { path, content: `${pi.content(path)}c\n`, map: true });
    expect([value.warnings[0].code, pi.content(path)]).toEqual(["unknown-argument", "b\nc\n"]);
  });
});

describe("a retry", () => {
  test("shows hooks the content that it stands for", async () => {
    const path = await file(numbered(9), false);
    await expectRefusedOnce("write", { path, content: "kept\n" }, "unseen-lines", "kept\n");
    expect(hooked.at(-1)).toMatchObject({ path, content: "kept\n" });
  });

  test("overrules nothing that was not said", async () => {
    const path = await file(numbered(9), false);
    expect((await pi.call("write", { path, content: "x\n", retry: true })).isError).toBe(true);
    pi.put({ [path]: numbered(9, (n) => `other ${n}`) });
    expect((await pi.call("write", { path, retry: true })).isError).toBe(true);
    await pi.call("write", { path, content: "x\n>>>>>>> REPLACE\n", retry: true });
    expect(pi.content(path)).toContain("other 9");
  });

  test("with nothing kept does not empty the file", async () => {
    const path = await file("a\n");
    expect((await pi.call("write", { path, retry: true })).text).toContain("No refused write");
    expect(pi.content(path)).toBe("a\n");
  });

  test("with some of the items drops none in silence", async () => {
    const path = await file(numbered(9));
    await edit(path, setLine(at(1), "one"), replaceLines(at(3), at(8), "// ... existing code ..."));
    const { text } = await pi.call("edit", { path, retry: true, edits: [setLine(at(3), "three")] });
    expect([text, pi.content(path)]).toEqual([expect.stringContaining("had 2 items"), numbered(9)]);
  });

  test.each([[[]], [["--strict"]]])("works over MCP with %j", async (flags) => {
    const mcp = await startMcp(makeProject({ "a.txt": numbered(9), "b.txt": numbered(9) }), flags);
    onTestFinished(mcp.close);
    const call = (name, args) => mcp.call(...overMcp(name, args));
    await call("read", { path: "b.txt" });
    for (const [tool, args] of [
      ["write", { path: "a.txt", content: "x\n" }],
      ["edit", { path: "b.txt", edits: [replaceLines(at(1), at(9), "// ...")] }],
    ]) {
      expect((await call(tool, args)).text).toContain("retry:true");
      expect((await call(tool, { path: args.path, retry: true })).text).toMatch(/^(?:Wrote|Edited)/);
    }
  });
});
