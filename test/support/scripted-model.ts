// A Pi extension for tests that run Pi as a process: `pi -e scripted-model.ts --model scripted/scripted`.
//
// A script is a list of turns, `{ text?, thinking?, calls?: [[name, arguments]], error? }`. The prompt is either the
// script as JSON, or a key of the JSON object in the file that SCRIPTED_MODEL_FILE names. Any other prompt is echoed.
// SCRIPTED_MODEL_SPEED sets tokens a second.
import { readFileSync } from "node:fs";
import { fauxAssistantMessage, fauxProvider, fauxText, fauxThinking, fauxToolCall } from "@earendil-works/pi-ai";

function scriptFor(prompt) {
  if (prompt.startsWith("[")) return JSON.parse(prompt);
  const file = process.env.SCRIPTED_MODEL_FILE;
  return (file && JSON.parse(readFileSync(file, "utf8"))[prompt]) || [{ text: `You said: ${prompt}` }];
}

function nextMessage(messages) {
  const promptIndex = messages.findLastIndex((message) => message.role === "user");
  const { content } = messages[promptIndex];
  const prompt = typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
  const played = messages.slice(promptIndex).filter((message) => message.role === "assistant").length;
  const { text, thinking, calls = [], error } = scriptFor(prompt)[played] ?? { text: "Done." };
  if (error) return fauxAssistantMessage([], { stopReason: "error", errorMessage: error });
  const blocks = [
    ...(thinking ? [fauxThinking(thinking)] : []),
    ...(text ? [fauxText(text)] : []),
    ...calls.map(([name, args]) => fauxToolCall(name, args)),
  ];
  return fauxAssistantMessage(blocks, { stopReason: calls.length > 0 ? "toolUse" : "stop" });
}

export default function scriptedModel(pi) {
  const faux = fauxProvider({
    provider: "scripted",
    models: [{ id: "scripted", name: "Scripted model", reasoning: true }],
    tokensPerSecond: Number(process.env.SCRIPTED_MODEL_SPEED) || undefined,
  });
  const respond = (context) => {
    faux.appendResponses([respond]);
    return nextMessage(context.messages);
  };
  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);
}
