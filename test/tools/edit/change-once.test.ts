import { chmodSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { beforeAll, describe, expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { anchor, insertAfter, numbered, replace, replaceLines, setLine } from "../../support/rows.ts";

let pi;
let count = 0;
let hooked = [];
const by = (match, old_text, new_text, all = true) => ({ replace: { old_text, new_text, match, all } });
const at = (line) => anchor(line, `line ${line}`);

beforeAll(async () => {
  const guard = (api) =>
    api.on("tool_call", ({ toolName, input }) => {
      if (toolName !== "edit") return undefined;
      hooked.push(input.path);
      return input.path.includes("protected") ? { block: true, reason: "protected" } : undefined;
    });
  pi = await startPi({ extensions: [guard] });
});

async function open(content, ending = "txt") {
  const path = `f${count++}.${ending}`;
  pi.put({ [path]: content });
  await pi.call("read", { path });
  return { path, edit: (edits, rest) => pi.call("edit", { path, edits, ...rest }), content: () => pi.content(path) };
}

describe("replace with match", () => {
  test.each([
    ["word", "id idx é_id id.a\n", "id", "key", "key idx é_id key.a\n"],
    ["word", "a(b) ba(b)\n", "a(", "$&(", "$&(b) ba(b)\n"],
    ["regex", "é a=1\r\nb=22\r\n", String.raw`(\w)=(?<n>\d+)$`, "$<n>=\\1 $$ ${x}", "é 1=a $ ${x}\r\n22=b $ ${x}\r\n"],
    ["regex", "ab\n", "(?P<n>a)\\-?", "\\g<n>$0", "aab\n"],
    ["regex", "a😀b\n", "a.b", "x", "x\n"],
    ["regex", "a\r\nb\r\nc", "a\\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc"],
    ["regex", "a\n\nb", "^", "# ", "# a\n# \n# b"],
    ["regex", "a\nb", "$", ";", "a;\nb;"],
    ["regex", "Foo foo\n", "(?i)FOO", "x", "x x\n"],
    [
      "syntax",
      'log(a, 1); // log(b)\nx = "log(c)";\n',
      "log($$$A)",
      "note($$$A)",
      'note(a, 1); // log(b)\nx = "log(c)";\n',
    ],
  ])("%s in %j", async (match, content, pattern, text, expected) => {
    const file = await open(content, match === "syntax" ? "js" : "txt");
    const result = await file.edit([by(match, pattern, text)]);
    expect(file.content(), result.text).toBe(expected);
  });

  test.each([
    ["timeout", by("regex", "(a+)+$", "x")],
    ["invalid-pattern", by("regex", "(a", "x")],
    ["invalid-pattern", by("regex", "(!)", "$2")],
    ["ambiguous-match", by("regex", "a", "x", false)],
    ["text-not-found", by("word", "aa", "x")],
    ["unknown-language", by("syntax", "f($A)", "x")],
  ])("%s writes nothing", async (code, operation) => {
    const content = `${"a".repeat(60)}!\n`;
    const file = await open(content);
    expect([(await file.edit([operation])).value.error.code, file.content()]).toEqual([code, content]);
  });

  test("many texts in one call are each found as one alone is", async () => {
    const file = await open(numbered(400, (n) => `item(${n});\n}`));
    const edits = Array.from({ length: 100 }, (_, n) =>
      n % 2 ? replace(`item(${4 * n + 2})`, "odd()") : replace(`\n}\nitem(${4 * n + 2});`, "\n}\neven();"),
    );
    expect((await file.edit([...edits, replace("item(1", "x")])).value.error.code).toBe("ambiguous-match");
    await file.edit([...edits, replace("item(400)", "last()")]);
    expect(file.content()).toBe(
      numbered(
        400,
        (n) => `${n === 400 ? "last()" : n % 8 === 2 ? "even()" : n % 8 === 6 ? "odd()" : `item(${n})`};\n}`,
      ),
    );
  });
});

describe("a glob or a folder as path", () => {
  const rename = (path) => pi.call("edit", { path, edits: [by("word", "old", "nouveauté")] });
  function project(extra = {}) {
    const folder = `p${count++}`;
    const files = {
      ".gitignore": "built\n",
      "a.txt": "old old\n",
      "sub/b.txt": iconv.encode("old\r\n", "utf-16le", { addBOM: true }),
      "c.md": "old\n",
      "built/d.txt": "old\n",
      "e.txt": "older\n",
      ...extra,
    };
    pi.put(Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content])));
    hooked = [];
    return folder;
  }

  test("changes each file in its own encoding, counts, honours ignore files, shows each to hooks, and can be undone", async () => {
    const folder = project();
    const { text, value } = await rename(`${folder}/**/*.txt`);
    expect(text).toBe(
      `Made 3 replacements in 2 files:\n3× old → nouveauté\n${folder}/a.txt: 2\n${folder}/sub/b.txt: 1`,
    );
    expect([value.files.map(({ replacements }) => replacements), hooked.slice(1)]).toEqual([
      [2, 1],
      [`${folder}/a.txt`, `${folder}/sub/b.txt`],
    ]);
    expect(pi.bytes(`${folder}/sub/b.txt`)).toEqual(iconv.encode("nouveauté\r\n", "utf-16le", { addBOM: true }));
    expect(["c.md", "built/d.txt"].map((name) => pi.content(`${folder}/${name}`))).toEqual(["old\n", "old\n"]);
    await pi.call("edit", { path: folder, edits: [{ undo: true }] });
    expect((await rename(`${folder}/*.txt`)).value.files).toHaveLength(1);
    expect((await rename(folder)).value.files).toHaveLength(2);
  });

  test.each([
    ["blocked", { "sub/protected.txt": "old\n" }],
    ["permission-denied", { "z.txt": "old\n" }],
    ["invalid-argument", Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`many/${n}.txt`, "old\n"]))],
  ])("%s in one place stops all", async (code, extra) => {
    const folder = project(extra);
    if (extra["z.txt"]) chmodSync(join(pi.cwd, folder, "z.txt"), 0o444);
    expect([(await rename(folder)).value.error.code, pi.content(`${folder}/a.txt`)]).toEqual([code, "old old\n"]);
  });

  test("needs all, and a match", async () => {
    const folder = project();
    expect((await pi.call("edit", { path: `${folder}/*.txt`, edits: [replace("old", "x")] })).text).toContain(
      "all:true",
    );
    expect((await rename(`${folder}/*.rs`)).text).toMatch(/is no whole word in the 0 files/);
  });
});

test('"end" is the end of the file, for an insert and for a range', async () => {
  const file = await open(numbered(4));
  await file.edit([insertAfter("end", "last")]);
  expect(file.content()).toBe(`${numbered(4)}last\n`);
  const other = await open(numbered(4));
  pi.put({ [other.path]: `${numbered(4)}theirs\n` });
  expect((await other.edit([replaceLines(at(2), "end", "")])).text).toMatch(/>>> 5:\w+\|theirs/);
  await other.edit([replaceLines(at(2), "end", "")]);
  expect([other.content(), (await other.edit([setLine("end", "x")])).value.error.code]).toEqual([
    "line 1\n",
    "invalid-anchor",
  ]);
});

describe("a move by symbol", () => {
  const def = (name, body = "pass") => `def ${name}():\n    ${body}\n`;
  const move = (symbol, after_anchor, from_path, kind = "move_lines") => ({
    [kind]: { symbol, after_anchor, from_path },
  });

  test("splits a module in one call, and names what each file now lacks", async () => {
    const parts = [
      def("test_io_read", "os.stat(helper())"),
      def("helper"),
      `# Slow.\n${def("test_io_write", "Path(LIMIT)")}`,
      def("main", "test_io_read()"),
      def("test_io_last"),
    ];
    const head = "import os\nimport sys\nfrom pathlib import (\n    Path,\n)\n\nLIMIT = 1\n";
    pi.put({ "all.py": [head, ...parts].join("\n\n") });
    const { text } = await pi.call("edit", {
      path: "io/new.py",
      edits: [move("test_io_*", "end", "all.py"), insertAfter("0", "import os")],
    });
    expect(pi.content("io/new.py")).toBe(["import os\n", parts[0], parts[2], parts[4]].join("\n\n"));
    expect(pi.content("all.py")).toBe([head, parts[1], parts[3]].join("\n\n"));
    expect(text).toContain(
      "io/new.py lacks the imports of Path (from pathlib import ( Path, )). io/new.py uses helper, LIMIT of all.py. all.py still uses test_io_read. all.py no longer uses its imports of os, Path.",
    );
  });

  test.each([
    ["a", "end", "bca"],
    ["c", "0", "cab"],
    ["a, c", "end", "bac"],
    ["c", "end", "abc"],
  ])("within a file, %s to %s keeps the gaps", async (symbol, place, order) => {
    const module = (names) => [...names].map((name) => def(name)).join("\n\n");
    const file = await open(module("abc"), "py");
    const { text } = await file.edit([move(symbol, place)]);
    expect(file.content(), text).toBe(module(order));
  });

  test("two moves may take the last two declarations, and a bare wildcard leaves methods in their class", async () => {
    const holder = "class T:\n    def test_m(self):\n        pass\n";
    const source = await open([holder, def("test_b"), def("c")].join("\n\n"), "py");
    const { text } = await pi.call("edit", {
      path: "two.py",
      edits: [move("test_*", "end", source.path), move("c", "end", source.path)],
    });
    expect([source.content(), pi.content("two.py")]).toEqual([holder, `${def("test_b")}\n\n${def("c")}`]);
    expect(text).toContain("and not T.test_m.");
  });

  test.each([
    [
      "py",
      `try:\n    import json\nexcept ImportError:\n    pass\nA, B = 1, 2\n\n${def("f", "json.dumps(B)")}`,
      /imports of json .* uses B of/,
    ],
    ["js", "const [a, { b: c }] = make();\n\nfunction f() {\n  return a + c;\n}\n", /uses a, c of/],
    [
      "go",
      'package p\n\nimport (\n\t"gopkg.in/yaml.v3"\n)\n\nfunc g() {}\n\nfunc f() {\n\tyaml.Marshal(g)\n}\n',
      /imports of yaml \(.*\)\. \S+ no longer uses its imports of yaml\.\n/,
    ],
  ])("names what is lacking in .%s", async (ending, content, expected) => {
    const source = await open(content, ending);
    expect((await pi.call("edit", { path: `needs.${ending}`, edits: [move("f", "end", source.path)] })).text).toMatch(
      expected,
    );
  });

  test("a copied method takes the gaps of its new class", async () => {
    const method = (name) => `  ${name}() {\n  }\n`;
    const source = await open(`class A {\n${method("a")}${method("b")}}\n`, "js");
    const target = await open(`class B {\n${method("x")}\n${method("y")}}\n`, "js");
    await target.edit([move("A.b", anchor(6, "  }"), source.path, "copy_lines")]);
    expect(target.content()).toBe(`class B {\n${["x", "y", "b"].map(method).join("\n")}}\n`);
  });

  test.each([
    ["symbol-not-found", move("zebra_*", "end")],
    ["invalid-edit-variant", { move_lines: { symbol: "a", start_anchor: "1:000", after_anchor: "end" } }],
    ["overlapping-edit", move("a", anchor(1, "def a():"))],
  ])("%s writes nothing", async (code, operation) =>
    expect((await (await open(def("a"), "py")).edit([operation])).value.error.code).toBe(code),
  );
});

describe("retry", () => {
  const long = numbered(40, (n) => `typed ${n}`);

  test("keeps the sound operations, and the refusal says so", async () => {
    const file = await open(numbered(9));
    const { text } = await file.edit([insertAfter(at(1), long), setLine("5:000", "five"), replace("line 9", "nine")]);
    expect(text).toContain("[retry:true keeps the 2 sound items, so send only item 2, or edits:[] to drop it.]");
    await file.edit([setLine(at(5), "five")], { retry: true });
    expect(file.content()).toBe(
      numbered(9).replace("\n", `\n${long}`).replace("line 5", "five").replace("line 9", "nine"),
    );
    expect((await file.edit([setLine(at(6), "x")], { retry: true })).text).toContain("No refused call");
  });

  test("with no items drops the failed one, and says so if nothing is then left", async () => {
    const file = await open(numbered(3));
    await file.edit([insertAfter(at(1), long), replace("absent", "x")]);
    expect((await file.edit([], { retry: true })).text).toContain("Refused item 2 was dropped.");
    expect(file.content()).toBe(numbered(3).replace("\n", `\n${long}`));
    await file.edit([replace("absent", "x")]);
    expect((await file.edit([], { retry: true })).text).toMatch(/No item of the refused call on .* was sound/);
  });

  test("keeps the text of the one that failed", async () => {
    const file = await open(numbered(3));
    expect((await file.edit([setLine("2:000", long)])).text).toContain("leave out its new text");
    await file.edit([{ set_line: { anchor: at(2) } }], { retry: true });
    expect(file.content()).toBe(`line 1\n${long}line 3\n`);
  });

  test("a kept anchor stays with its line, though the refusal gives it to a twin", async () => {
    const file = await open("a\n}\nb\n}\n");
    await file.edit([insertAfter("0", "new\ntoo")]);
    await file.edit([setLine(anchor(4, "}"), "end of b"), setLine("4:000", "end of a")]);
    await file.edit([setLine(anchor(4, "}"), "end of a")], { retry: true });
    expect(file.content()).toBe("new\ntoo\na\nend of a\nb\nend of b\n");
  });

  test.each([
    ["in another order", [{ set_line: { anchor: at(5) } }, { set_line: { anchor: at(3) } }]],
    ["of another kind", [{ insert_after: { anchor: at(3) } }, { set_line: { anchor: at(5) } }]],
    ["of one of two", [{ set_line: { anchor: at(5) } }]],
    ["with a blank for the text", [setLine(at(3), ""), setLine(at(5), "")]],
  ])("never guesses whose text an item takes: %s", async (_, edits) => {
    const file = await open(numbered(9));
    await file.edit([setLine("3:000", "three"), setLine("5:000", "five")]);
    expect([(await file.edit(edits, { retry: true })).isError, file.content()]).toEqual([true, numbered(9)]);
    await file.edit([{ set_line: { anchor: at(3) } }, { set_line: { anchor: at(5) } }], { retry: true });
    expect(file.content()).toBe(numbered(9).replace("line 3", "three").replace("line 5", "five"));
  });

  test("keeps the last refused call, never an older one, and names what it drops", async () => {
    const file = await open(numbered(9));
    const abandoned = [setLine(at(1), "old plan"), setLine("2:000", "x")];
    await file.edit(abandoned);
    await file.edit([replaceLines(at(9), at(9), "nine"), replaceLines(at(3), at(4), "z"), setLine(at(4), "w")]);
    expect((await file.edit([replaceLines(at(3), at(4), "z")], { retry: true })).text).toContain(
      "Refused item 2, 3 was not kept",
    );
    expect(file.content()).toBe(numbered(9).replace("line 3\nline 4", "z").replace("line 9", "nine"));

    for (const malformed of [
      [setLine(at(5), { a: 1 })],
      [{ set_line: { anchor: at(5), end_anchor: at(6) } }],
      [{ undo: true }, setLine(at(5), "")],
    ]) {
      await file.edit(abandoned);
      await file.edit(malformed);
      expect((await file.edit([setLine(at(5), "x")], { retry: true })).text).toContain("No refused call");
    }
  });

  test("a kept operation is checked again", async () => {
    const file = await open(numbered(9));
    await file.edit([setLine(at(2), "two"), setLine("5:000", "five")]);
    pi.put({ [file.path]: numbered(9).replace("line 2", "theirs") });
    expect((await file.edit([setLine(at(5), "five")], { retry: true })).text).toContain("was changed or deleted");
  });
});
