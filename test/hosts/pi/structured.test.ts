import { createCodemodeExtension } from "@earendil-works/pi-coding-agent";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { anchor, numbered, replace, setLine } from "../../support/rows.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("every value, failures included, fits its schema and is given twice alike", async () => {
  const pi = await startPi({
    tools: ["read", "edit", "write", "grep", "ast_search", "ls", "find"],
    files: {
      "a.ts": "const k = 1;\nclass A {\n  m() { return f(k); }\n}\n",
      "big.js": numbered(3000, (n) => `var v${n};`),
      "b.bin": "\0",
      "i.png": Buffer.from(PNG, "base64"),
      empty: "",
      "wide.txt": Buffer.from("\ufeffa", "utf16le"),
    },
  });
  const path = "a.ts";
  const cases = [
    ["edit", { path, edits: [setLine("1:000", "")] }, "file-not-read"],
    ...[path, "big.js", "b.bin", "i.png", "empty", "wide.txt", "."].map((one) => ["read", { path: one }]),
    ["read", { path, symbol: "m", bundle: "local", map: true }],
    ["read", { path, symbol: "none" }],
    ["read", { path: "gone" }, "file-not-found"],
    ["read", { path, offset: 99 }, "offset-past-end"],
    ["edit", { path, edits: [replace("1", "2")] }],
    ["edit", { path, edits: [replace("2", "2")] }],
    ["edit", { path, edits: [setLine(anchor(1, "const k = 1;"), "")] }, "hash-mismatch"],
    ["edit", { path, edits: [replace("k", "")] }, "ambiguous-match"],
    ["write", { path: "w.txt", content: "a\n" }],
    ["write", { path: ".", content: "" }, "path-is-directory"],
    ...[{ context: 1 }, { summary: true }, { scope: "symbol" }].map((args) => ["grep", { pattern: "k", ...args }]),
    ["grep", { pattern: "(" }, "invalid-pattern"],
    ["ast_search", { pattern: "f($A)" }],
    ["ast_search", { pattern: "f", path: "gone" }, "file-not-found"],
    ["ls", {}],
    ["ls", { path }, "not-a-directory"],
    ["find", { pattern: "*", type: "any" }],
    ["find", { pattern: "(", regex: true }, "invalid-pattern"],
  ];
  const ajv = new Ajv();
  for (const [name, args, code] of cases) {
    const { structuredContent, value, text, isError } = await pi.call(name, args);
    const validate = ajv.compile(pi.session.getToolDefinition(name).outputSchema);
    expect([validate(structuredContent), validate.errors]).toEqual([true, null]);
    expect(validate({ tool: name, ok: value.ok, text })).toBe(false);
    expect(JSON.parse(JSON.stringify(structuredContent))).toStrictEqual({ ...value, text });
    expect([value.tool, value.ok, isError, value.error?.code]).toEqual([name, !code, Boolean(code), code]);
  }
});

test("arguments that only pi-hashline-readmap declared fail no call", async () => {
  const pi = await startPi({ files: { "a.txt": "a\n" } });
  const old = {
    postEditVerify: true,
    errorMode: "result",
    charLimit: 10,
    strictSymbol: true,
    scopeContext: 2,
    literal: true,
    fuzzy: true,
    map: true,
  };
  for (const [name, args] of [
    ["read", {}],
    ["grep", { pattern: "a" }],
    ["edit", { edits: [{ replace: { old_text: "a", new_text: "b", fuzzy: true, literal: true } }] }],
    ["write", { content: "c" }],
  ]) {
    expect((await pi.call(name, { path: "a.txt", ...args, ...old })).isError, name).toBe(false);
  }
});

test("a codemode script edits several files from grep's records, and retries a stale anchor by its code", async () => {
  const pi = await startPi({
    files: {
      "a.js": "oldName(1);\nkeep();\noldName(2);\n",
      "lib/b.js": "keep();\noldName(3);\n",
      "i.png": Buffer.from(PNG, "base64"),
    },
    extensions: [createCodemodeExtension()],
    settings: { defaultTools: ["+codemode"] },
  });
  const code = `
    const { records } = await tools.grep({ pattern: "oldName" });
    await tools.bash({ command: "(echo '// a'; echo '// b'; tail -n 1 lib/b.js; echo '// c'; echo '// d') > t && mv t lib/b.js" });
    const outcomes = [];
    for (const { path, anchor, raw } of records) {
      const rename = (at) => tools.edit({ path, edits: [{ set_line: { anchor: at, new_text: raw.replace("oldName", "newName") } }] });
      const result = await rename(anchor);
      outcomes.push(result.ok ? "ok" : result.error.code);
      if (result.error?.code === "hash-mismatch") await rename(result.error.details.updatedAnchors.find((line) => line.raw === raw).anchor);
    }
    image(await tools.read({ path: "i.png" }));
    return [outcomes, (await tools.find({ pattern: "*.js" })).entries.map((entry) => entry.path), (await tools.ls({})).totalEntries];`;
  const { text, content } = await pi.call("codemode", { code });
  expect(text).toContain('[["ok","ok","hash-mismatch"],["a.js","lib/b.js"],3]');
  expect(content.some(({ type }) => type === "image")).toBe(true);
  expect([pi.content("a.js"), pi.content("lib/b.js")]).toEqual([
    "newName(1);\nkeep();\nnewName(2);\n",
    "// a\n// b\nnewName(3);\n// c\n// d\n",
  ]);
});

test("another extension reaches the tools by executeTool, and blocks one from its hook", async () => {
  const other = (api) => {
    api.on("tool_call", ({ toolName, input }) =>
      toolName === "edit" && input.path === "locked.txt" ? { block: true, reason: "locked" } : undefined,
    );
    api.registerTool({
      name: "shout",
      label: "shout",
      description: "Upper-case the first line",
      parameters: { type: "object", properties: { path: { type: "string" } } },
      async execute(_id, { path }, _signal, _onUpdate, context) {
        const [{ anchor, raw }] = (await context.executeTool("read", { path })).result.structuredContent.lines;
        return (await context.executeTool("edit", { path, edits: [setLine(anchor, raw.toUpperCase())] })).result;
      },
    });
  };
  const pi = await startPi({ files: { "open.txt": "a\n", "locked.txt": "a\n" }, extensions: [other] });
  await pi.call("shout", { path: "open.txt" });
  expect((await pi.call("shout", { path: "locked.txt" })).text).toBe("locked");
  expect([pi.content("open.txt"), pi.content("locked.txt")]).toEqual(["A\n", "a\n"]);
});
