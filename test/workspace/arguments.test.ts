// No argument is dropped in silence, whichever model or provider wrote the call.
import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { TOOLS } from "../../src/tools/index.ts";
import { startPi } from "../support/pi-session.ts";
import { anchor, insertAfter, numbered, replace, replaceLines, row, setLine } from "../support/rows.ts";

const files = { "f.txt": "a\nBb\nc\n", "src/x.js": "send(1);\n", "src/y.ts": "send(2);\n" };
const path = "f.txt";
const b = anchor(2, "Bb");
const half = (line, content) => row(line, content).replace(/^\d+:/, "");
let pi;
beforeAll(async () => {
  pi = await startPi({ files, tools: Object.keys(TOOLS) });
});

/** The text and the file that a call gives, from a clean start. */
async function outcome(name, args, content = files[path]) {
  pi.put({ [path]: content });
  await pi.call("read", { path });
  const { text, value, isError } = await pi.call(name, args);
  return { text, isError, file: pi.content(path), warnings: value?.warnings?.map(({ code }) => code) };
}

const CLEAN = [
  ["read", { path, offset: 2, limit: 1 }],
  ["edit", { path, edits: [setLine(b, "x")] }],
  ["edit", { path, edits: [replace("Bb", "")] }],
  ["write", { path, content: "" }],
  ["grep", { pattern: "bb", ignoreCase: true, glob: "*.txt" }],
  ["ast_search", { pattern: "send($A)", path: "src" }],
  ["ls", { path: "src" }],
  ["find", { pattern: "*.js" }],
];

const schemaOf = (name) => pi.session.getAllTools().find((tool) => tool.name === name).parameters;

/** What a provider that requires every field makes of `given`. A choice is blank unless it has one value or a default. */
function fill(schema, given, blank) {
  if (schema.type === "array")
    return given?.map((item) => fill(schema.items, item, blank)) ?? (blank === "null" ? null : []);
  if (schema.type === "object") {
    if (given === undefined && blank !== "typed") return blank === "null" ? null : {};
    return Object.fromEntries(
      Object.entries(schema.properties).map(([name, field]) => [name, fill(field, given?.[name], blank)]),
    );
  }
  if (given !== undefined || blank === "null") return given ?? null;
  return ["local", "text"].includes(schema.enum?.[0])
    ? schema.enum[0]
    : { string: "", integer: 0, boolean: false }[schema.type];
}

test.each(CLEAN)("%s with every declared field filled is the clean call", async (name, args) => {
  const clean = await outcome(name, args);
  expect(clean.isError).toBe(false);
  for (const blank of ["typed", "null", "empty"])
    expect(await outcome(name, fill(schemaOf(name), args, blank))).toEqual(clean);
});

test("a renamed, blank or extra argument gives the clean result, or is named", async () => {
  const names = fc.constantFrom(
    "file_path",
    "Limit",
    "ofset",
    "patern",
    "verbose",
    "new_string",
    "max_results",
    "-i",
    "description",
    "__proto__",
    "old_text",
  );
  const values = fc.constantFrom("", 0, false, null, {}, [], "zzz", 7, true, { a: 1 });
  const property = fc.asyncProperty(
    fc.constantFrom(...CLEAN),
    fc.boolean(),
    fc.nat(),
    names,
    values,
    fc.boolean(),
    async ([tool, args], inside, pick, name, value, renames) => {
      const changed = structuredClone(args);
      const fields = inside && changed.edits ? Object.values(changed.edits[0])[0] : changed;
      const known = Object.keys(fields)[pick % Object.keys(fields).length];
      const misspelt = pick % 2 ? known.toUpperCase() : `${known}x`;
      // An extra argument that the tool does have changes the call on purpose.
      fc.pre(renames || (!(name in fields) && (!value || !/Limit|max_results|-i|file_path|old_text/.test(name))));
      Object.defineProperty(fields, renames ? misspelt : name, {
        value: renames ? fields[known] : value,
        enumerable: true,
      });
      if (renames) delete fields[known];
      const [clean, result] = [await outcome(tool, args), await outcome(tool, changed)];
      if (!result.text.includes(renames ? misspelt : name)) expect(result, JSON.stringify(changed)).toEqual(clean);
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 120 });
});

test.each([
  ["read", { file_path: path, start_line: 2, end_line: 2 }, CLEAN[0]],
  ["edit", { file_path: path, old_string: "Bb", new_string: "", replace_all: true }, CLEAN[2]],
  ["edit", { path, edits: [{ old_string: "Bb", new_string: "", replace_all: false }] }, CLEAN[2]],
  ["edit", { path, edits: [{ replace: { old_str: "Bb", new_str: "" } }] }, CLEAN[2]],
  ["edit", { path, edits: [{}, setLine(b, "x"), { set_line: { anchor: "", new_text: "" } }] }, CLEAN[1]],
  ["edit", { path, edits: [{ path, oldText: "Bb", newText: "" }] }, CLEAN[2]],
  ["read", { paths: [path, "src/x.js"] }, ["read", { path, also: ["src/x.js"] }]],
  ["write", { file_path: path, file_text: "" }, CLEAN[3]],
  ...["-i", "ignore_case", "case_insensitive"].map((flag) => [
    "grep",
    { pattern: "bb", [flag]: true, include: "*.txt" },
    CLEAN[4],
  ]),
  ["grep", { query: "bb", case_sensitive: false, glob: "*.txt" }, CLEAN[4]],
])("%s %j is understood", async (name, args, [, clean]) =>
  expect(await outcome(name, args)).toEqual(await outcome(name, clean)),
);

test("an unknown argument gets one line with the nearest name, also when the call fails", async () => {
  const line = "Warning: ofset is no argument, and was ignored. Did you mean offset?";
  for (const file of [path, "gone"])
    expect((await pi.call("read", { path: file, ofset: 2 })).text.split("\n").at(-1)).toBe(line);
});

test.each([
  ["write", { path, content: null }, "content is missing"],
  ["write", { path, content: "x", append: true }, 'insert_after "end"'],
  ["write", { path, content: "x", mode: "append" }, 'insert_after "end"'],
  ["edit", { path, edits: [{ path: "other.txt", oldText: "Bb", newText: "x" }] }, "a call for each file"],
  ["edit", { path, edits: [{ insert_after: { anchor: b, new_text: "x", before: true } }] }, "the line above it"],
  ["write", { path, content: "a\0" }, "\\u0000"],
  ["edit", { path, edits: [setLine(b, "a\0")] }, "\\u0000"],
  ["edit", { path, edits: [{ set_line: { anchor: b, end_anchor: anchor(3, "c"), new_text: "x" } }] }, "replace_lines"],
  ["edit", { path, edits: [setLine(b, "x")], dry_run: true }, "every call writes"],
])("%s %j is refused", async (name, args, advice) => {
  const { text, file } = await outcome(name, args);
  expect([text.startsWith("Nothing was written."), text, file]).toEqual([
    true,
    expect.stringContaining(advice),
    files[path],
  ]);
});

test("an object as content is written as JSON", async () => {
  await pi.call("write", { path: "new.json", content: { a: [1, null] } });
  expect(JSON.parse(pi.content("new.json"))).toEqual({ a: [1, null] });
});

test("two replacements that both miss offer the rows of both", async () => {
  pi.put({ [path]: `alpha one\n${numbered(20)}omega two\n` });
  const { value } = await pi.call("edit", { path, edits: [replace("alpha  one", "x"), replace("omega  two", "y")] });
  expect(value.error.details.updatedAnchors.map(({ line }) => line)).toEqual([1, 22]);
});

describe("half a label", () => {
  test.each([
    ["as an anchor", [setLine(half(2, "Bb"), "p")], []],
    ["as old text", [replace(half(2, "Bb"), "p")], []],
    ["in new text", [setLine(b, half(2, "Bb").replace("Bb", "p"))], ["anchors-stripped"]],
    ["in both texts", [replace(half(2, "Bb"), half(2, "Bb").replace("Bb", "p"))], ["anchors-stripped"]],
    ["of a neighbour", [setLine(b, half(3, "c").replace(/c$/, "p"))], ["anchors-stripped"]],
  ])("%s is understood", async (_, edits, warnings) =>
    expect(await outcome("edit", { path, edits })).toMatchObject({ file: "a\np\nc\n", warnings }),
  );

  test("that names two lines is no anchor", async () => {
    expect((await outcome("edit", { path, edits: [setLine(half(1, "twin"), "p")] }, "twin\ntwin\n")).text).toContain(
      "is not an anchor",
    );
  });

  test("that is not this file's is refused", async () => {
    expect(await outcome("edit", { path, edits: [insertAfter(b, "fff|p")] })).toMatchObject({
      file: "a\nBb\nc\n",
      text: expect.stringContaining("start with the label of a row"),
    });
    expect((await outcome("write", { path, content: `${half(2, "Bb")}\n` })).text).toMatch(/^Nothing.*label of a row/);
  });
});

describe("a placeholder for removed code", () => {
  const content = `first\n${numbered(20)}last\n`;
  const shortened = (comment) => ({
    path,
    edits: [replaceLines(anchor(2, "line 1"), anchor(21, "line 20"), `start();\n${comment}`)],
  });

  test.each([
    "// ... rest of the code unchanged ...",
    "  # ... existing code ...",
    "/* ... */",
    "<!-- the rest remains the same -->",
  ])("%s is refused", async (comment) => {
    for (const call of [
      ["edit", shortened(comment)],
      ["write", { path, content: `first\nstart();\n${comment}\nlast\n` }],
    ])
      expect((await outcome(...call, content)).text).toMatch(
        /^Nothing was written. New line 3, .* looks like a placeholder.*old lines 2-21.*retry:true/,
      );
  });

  test.each(["// Wait for the rest of the body.", "...", "  ...others,", "call(...rest);"])(
    "%s is code",
    async (line) => {
      expect((await outcome("edit", shortened(line), content)).warnings).toEqual([]);
    },
  );
});
