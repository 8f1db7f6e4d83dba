import { stream } from "@earendil-works/pi-ai/api/openai-codex-responses";
import { expect, test } from "vitest";
import { withLooseTools } from "../../../src/hosts/pi/providers.ts";

const tool = (name) => ({ name, description: name, parameters: { type: "object", properties: {} } });

/** The request that Pi builds for a Codex model. It is never sent. */
async function requestFor(compat) {
  const claims = btoa(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "test" } }));
  const model = { id: "m", api: "openai-codex-responses", provider: "openai-codex", baseUrl: "http://127.0.0.1:1" };
  const messages = [
    { role: "system", content: "Work.", toolsAdded: [tool("edit"), tool("theirs")], timestamp: 0 },
    { role: "user", content: "Hello", timestamp: 0 },
  ];
  let request;
  const onPayload = (payload) => {
    request = payload;
    throw new Error("Seen.");
  };
  await stream({ ...model, input: ["text"], compat }, { messages }, { apiKey: `a.${claims}.c`, onPayload }).result();
  return request;
}

test.each([
  ["at the top", {}, (request) => request.tools],
  [
    "in additional_tools",
    { supportsMidConvoSystemMessages: true, supportsAdditionalTools: true },
    (request) => request.input.find(({ type }) => type === "additional_tools").tools,
  ],
])("our tools, and no others, are made loose %s", async (_where, compat, toolsOf) => {
  const request = await requestFor(compat);
  const loose = withLooseTools(request, (name) => name === "edit");
  expect(toolsOf(loose).map(({ name, strict }) => [name, strict === false])).toEqual([
    ["edit", true],
    ["theirs", false],
  ]);
  expect(withLooseTools(loose, (name) => name === "edit")).toBeUndefined();
});
