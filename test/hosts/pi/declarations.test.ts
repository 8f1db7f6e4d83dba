import { afterEach, expect, test, vi } from "vitest";
import { startPi } from "../../support/pi-session.ts";
import { nextRequest } from "../../support/provider-view.ts";

afterEach(() => vi.unstubAllEnvs());

test("the provider receives six tools, within 1.25x of stock Pi's tokens", async () => {
  const [ours, stock] = [await nextRequest(await startPi()), await nextRequest(await startPi({ stock: true }))];
  expect(ours.tools.map(({ name }) => name)).toEqual(["read", "bash", "edit", "write", "grep", "ast_search"]);
  expect(ours.tokens / stock.tokens).toBeLessThanOrEqual(1.25);
  const declared = ours.tools.filter(({ name }) => name !== "bash").map((tool) => JSON.stringify(tool));
  const listed = /<tools>[\s\S]*<\/rules>/.exec(ours.prompt)[0];
  await expect(`${listed}\n\n${declared.join("\n")}\n`).toMatchFileSnapshot("../../fixtures/provider-request.txt");
});

test("ls and find cost nothing until they are asked for", async () => {
  const asked = await nextRequest(await startPi({ tools: ["ls", "find"] }));
  expect(asked.tools.map(({ name }) => name).sort()).toEqual(["find", "ls"]);
  expect(JSON.stringify(asked.tools)).toContain("modifiedSince");
});

test("no declaration names another tool, which may not be active", async () => {
  const names = ["read", "edit", "write", "grep", "ast_search", "ls", "find"];
  const { tools } = await nextRequest(await startPi({ tools: names }));
  for (const { name, description } of tools) {
    expect(
      names.filter((other) => other !== name && new RegExp(`(?<![-\\w])${other}\\b`).test(description)),
      name,
    ).toEqual([]);
  }
});

test("annotations tell readers from writers, and bash keeps Pi's defaults", async () => {
  vi.stubEnv("PI_CONTEXT_HYGIENE_DEBUG", "1");
  const { session } = await startPi();
  const hints = Object.fromEntries(session.getAllTools().map(({ name, annotations }) => [name, annotations]));
  for (const name of ["read", "grep", "ast_search", "ls", "find", "context_hygiene_report"]) {
    expect(hints[name]).toMatchObject({ readOnlyHint: true, openWorldHint: false });
  }
  for (const name of ["edit", "write"])
    expect(hints[name]).toEqual({ readOnlyHint: false, destructiveHint: true, openWorldHint: false });
  expect([hints.bash, hints.nu]).toEqual([undefined, undefined]);
});

test("builtinTools lets another extension's tool load beside ours", async () => {
  vi.stubEnv("PI_HASHLINE_BUILTIN", "grep,read");
  const execute = async () => ({ content: [{ type: "text", text: "theirs" }], details: {} });
  const rival = (api) =>
    api.registerTool({
      name: "grep",
      label: "grep",
      description: "",
      parameters: { type: "object", properties: {} },
      execute,
    });
  const pi = await startPi({ files: { "a.txt": "a" }, extensions: [rival] });
  expect([(await pi.call("grep", {})).text, (await pi.call("read", { path: "a.txt" })).text]).toEqual(["theirs", "a"]);
});

test("the settings of the session's folder apply, though Pi was started elsewhere", async () => {
  const settings = JSON.stringify({ builtinTools: ["read", "grep", "ast_search"], edit: { strict: true } });
  const pi = await startPi({ files: { ".pi/hashline-readmap/settings.json": settings, "a.txt": "a" } });
  const { tools } = await nextRequest(pi);
  expect(tools.map(({ name }) => name)).toEqual(["read", "bash", "edit", "write"]);
  expect(JSON.stringify(tools)).not.toContain("move_lines");
  expect((await pi.call("read", { path: "a.txt" })).text).toBe("a");
});
