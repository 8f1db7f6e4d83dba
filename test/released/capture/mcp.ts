// The MCP server, through the official client.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { replace, rowsIn, setLine } from "../../support/rows.ts";
import { B, C, makeSampleProject } from "../project.ts";

const path = "data/letters.txt";
const EDITING = [
  ["read_file", { path }],
  ["edit_file", { path, ops: [setLine(B, "B")] }],
  ["edit_file", { path, ops: [setLine(C, "C")] }],
  ["edit_file", { path, ops: [setLine("4:000", "D")] }],
  ["edit_file", { path, edits: [replace("e", "E")] }],
  ["write_file", { path, content: "new\n" }],
  ["read_file", { path: "src/price.js", symbol: "total" }],
];
const LOOKING = [
  ["read_file", { path: "data/pixel.png" }],
  ["read_file", { path: "gone.txt" }],
  ["read_file", { path: ".." }],
  ["read_file", { path: 7, offset: "x" }],
  ["grep", { pattern: "TAX", path: "src" }],
  ["grep", { pattern: "function", path: "src", context: 1 }],
  ["grep", { pattern: "return", path: "src", summary: true }],
  ["grep", { pattern: "return", path: "src", limit: 1 }],
  ["grep", { pattern: "(" }],
  ["ast_search", { pattern: "$A * TAX", path: "src" }],
  ["ls", { path: "src" }],
  ["find", { pattern: "*.js" }],
];

function seenByClients(name, { isError = false, content, structuredContent }) {
  const { text = "" } = content[0];
  return {
    isError,
    content,
    // A failure's rows are context, and a listing has none: its text is the data.
    rows: isError
      ? undefined
      : ["ls", "find"].includes(name)
        ? text.split("\n")
        : rowsIn(text).map(({ anchor }) => anchor),
    patch: content.find(({ annotations }) => annotations?.audience)?.text,
    structuredContent,
    matchedLines: structuredContent?.matches?.map((match) => match.text ?? null),
  };
}

export async function capture(checkout) {
  const cases = {};
  for (const [label, flags, calls] of [
    ["", [], [...EDITING, ...LOOKING]],
    ["strict, in two roots: ", ["--strict", "--root", ".", "--root", "data"], EDITING],
    [
      "in one root: ",
      ["--root", "src"],
      [
        ["read_file", { path: "price.js", limit: 1 }],
        ["read_file", { path: `../${path}` }],
      ],
    ],
  ]) {
    const cwd = makeSampleProject();
    const client = new Client({ name: "test", version: "1.0.0" });
    const args = [checkout.bin("hashline"), "mcp", ...flags];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...process.env } }));
    try {
      cases[`${label}server`] = { name: client.getServerVersion().name };
      for (const { name, inputSchema, outputSchema, annotations } of (await client.listTools()).tools) {
        if (label && !(flags.includes("--strict") && name === "edit_file")) continue;
        cases[`${label}declaration of ${name}`] = { inputSchema, outputSchema, annotations };
      }
      for (const [name, input] of calls) {
        const result = seenByClients(name, await client.callTool({ name, arguments: input }));
        const left = /^(edit|write)/.test(name) ? readFileSync(join(cwd, path), "utf8") : undefined;
        cases[`${label}${name} ${JSON.stringify(input)}`] = { ...result, left };
      }
    } finally {
      await client.close();
    }
  }
  return cases;
}
