// The tools that change nothing, through a real Pi.
import { EVERY_TOOL, withEveryTool } from "../checkout.ts";
import { makeSampleProject } from "../project.ts";

const price = { path: "src/price.js" };
const letters = { path: "data/letters.txt" };
const source = { pattern: "*", path: "src" };

const CALLS = {
  read: [
    price,
    { ...letters, offset: 2, limit: 2 },
    { ...letters, offset: "5", limit: null },
    { ...price, symbol: "total" },
    { ...price, symbol: "total", offset: 4, limit: 1 },
    { ...price, symbol: "total", bundle: "local" },
    { path: "src/cart.py", symbol: "Cart.add" },
    { path: "src/deep/twins.js", symbol: "go@5" },
    { path: "@src/cart.py", map: true, limit: 1 },
    { path: "data/long.txt" },
    { path: "data/long.txt", offset: 1, charOffset: 2090 },
    ...["crlf.txt", "utf16.txt", "empty.txt", "many.txt", "pixel.png", "blob.bin"].map((name) => ({
      path: `data/${name}`,
    })),
    { path: "src" },
    { ...letters, map: true, limit: 1 },
    { ...price, symbol: "totl" },
    { path: "src/deep/twins.js", symbol: "go" },
    { path: "src/prize.js" },
    { path: "src/price.js/x" },
    { ...letters, offset: 9 },
    { ...letters, offset: 1, charOffset: 9 },
    { ...letters, limit: -1 },
    { path: "odd/pipe" },
    { path: "odd/loop" },
  ],
  grep: [
    { pattern: "TAX", path: "src" },
    { pattern: "return", path: "src", glob: "*.py" },
    { pattern: "(net)", path: "src", literal: true },
    { pattern: "tax =", path: "src", ignoreCase: true },
    { pattern: "^c$", ...letters, context: 1 },
    { pattern: "return", path: "src", limit: 1 },
    { pattern: "return", path: "src", summary: true },
    { pattern: "\\* TAX", path: "src", scope: "symbol" },
    { pattern: "needle", path: "data/long.txt" },
    { pattern: "absent", path: "src" },
    { pattern: "a", path: "bad-rules", glob: "*.txt" },
    { pattern: "(", path: "src" },
    { pattern: "a", path: "gone" },
  ],
  ast_search: [
    { pattern: "$A * TAX", path: "src" },
    { pattern: "return $A", path: "src", lang: "python" },
    { pattern: "return $A", path: "src/cart.py", limit: 1 },
    { pattern: "absent()", ...price },
    { pattern: "a", path: "src", lang: "cobol" },
    { pattern: "a; b", ...price },
  ],
  ls: [{}, { path: "src" }, { path: "src", glob: "*.py" }, { path: "src", limit: 1 }, price, { path: "gone" }],
  find: [
    { pattern: "*.js" },
    { ...source, type: "dir" },
    { ...source, type: "any", maxDepth: 1 },
    { pattern: "^c.*y$", regex: true },
    { ...source, sortBy: "mtime" },
    { ...source, sortBy: "size", reverse: true },
    { ...source, modifiedSince: "2002-01-01" },
    { ...source, modifiedSince: "7d" },
    { ...source, minSize: "60", maxSize: "1k" },
    { ...source, limit: 1 },
    { pattern: "(", regex: true },
    { ...source, minSize: "big" },
  ],
  bash: [{ command: "echo hi" }, { command: "exit 3" }, { command: "bin/pytest -v" }, { command: "seq 3000" }],
  nu: [{ command: "1 + 2", timeout: 100 }, { command: "exit 3" }],
};

/** A tool of another extension, which calls one of ours. */
function relay(pi) {
  pi.registerTool({
    ...{ name: "relay", label: "relay", description: "relay", parameters: { type: "object", properties: {} } },
    async execute(_id, { name, args }, _signal, _onUpdate, context) {
      const { result, isError } = await context.executeTool(name, args);
      return { ...result, isError };
    },
  });
}

export const seenByPrograms = ({ isError, details, structuredContent, content }) => ({
  isError,
  details,
  structuredContent,
  blocks: content.map(({ type }) => type),
});

/** Leaves out what Pi's own bash reports. */
function ofCommand({ isError, details: { rtkCompaction, bashContextGuard, contextHygiene, exitCode } }) {
  return { isError, details: { rtkCompaction, bashContextGuard, contextHygiene, exitCode } };
}

export const capture = (checkout) =>
  withEveryTool(async () => {
    const pi = await checkout.startPi({
      cwd: makeSampleProject(),
      tools: [...EVERY_TOOL, "relay"],
      extensions: [relay],
    });
    const cases = {};
    for (const [name, calls] of Object.entries(CALLS)) {
      const view = name === "bash" || name === "nu" ? ofCommand : seenByPrograms;
      for (const args of calls) cases[`${name} ${JSON.stringify(args)}`] = view(await pi.call(name, args));
    }
    for (const name of ["read", "grep", "ast_search", "ls", "find"]) {
      const { isError, structuredContent } = await pi.call("relay", { name, args: CALLS[name][0] });
      cases[`${name} from another extension`] = { isError, structuredContent };
    }

    const { execute } = pi.session.getToolDefinition("grep");
    const context = pi.session.extensionRunner.createContext();
    cases["an aborted call"] = seenByPrograms(
      await execute("late", CALLS.grep[0], AbortSignal.abort(), undefined, context),
    );

    for (const name of EVERY_TOOL.filter((tool) => tool !== "bash")) {
      const { parameters, annotations, exposure, outputSchema } = pi.session.getToolDefinition(name);
      cases[`declaration of ${name}`] = { parameters, annotations, exposure, hasOutputSchema: Boolean(outputSchema) };
    }

    const fresh = await checkout.startPi({ files: { "a.txt": "a\n" } });
    cases["active tools"] = { names: fresh.session.getActiveToolNames().sort() };
    cases.commands = { names: fresh.session.extensionRunner.getRegisteredCommands().map(({ name }) => name) };
    await fresh.call("read", { path: "a.txt" });
    await fresh.call("write", { path: "a.txt", content: "b\n" });
    const report = JSON.stringify(seenByPrograms(await fresh.call("context_hygiene_report", {})));
    cases.context_hygiene_report = JSON.parse(report.replace(/(call-\d+)-\d+/g, "$1"));
    return cases;
  });
