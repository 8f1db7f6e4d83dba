import { fauxAssistantMessage, getSystemMessageText } from "@earendil-works/pi-ai";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

export const countTokens = (text) => encode(text, { disallowedSpecial: new Set() }).length;

/** The system prompt and the tools in a request's messages. */
export function declarationsIn(messages) {
  const system = messages.filter(({ role }) => role === "system");
  const prompt = system.map((message) => getSystemMessageText(message)).join("\n");
  const tools = system
    .flatMap(({ toolsAdded = [] }) => toolsAdded)
    .map(({ name, description, parameters }) => ({ name, description, parameters }));
  return { prompt, tools, tokens: countTokens(prompt) + countTokens(JSON.stringify(tools)) };
}

/** What the provider receives for one more prompt in this session. */
export async function nextRequest(pi) {
  let messages;
  pi.faux.setResponses([
    (context) => {
      messages = structuredClone(context.messages);
      return fauxAssistantMessage("Hello.");
    },
  ]);
  await pi.session.prompt("Hello.");
  return { messages, ...declarationsIn(messages) };
}
