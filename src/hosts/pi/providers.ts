import { isRecord } from "../../base/guards.ts";

/**
 * OpenAI's Responses API takes a tool with no `strict` for a strict one, and then makes the model fill every field.
 * Gives the request with `strict: false` on our tools, or undefined if it is of another kind.
 */
export function withLooseTools(payload: unknown, isOurs: (name: string) => boolean): unknown {
  if (!isRecord(payload) || !Array.isArray(payload.tools)) return undefined;
  const isUnset = (tool: unknown): tool is object =>
    isRecord(tool) && tool.type === "function" && isOurs(String(tool.name)) && typeof tool.strict !== "boolean";
  if (!payload.tools.some(isUnset)) return undefined;
  return { ...payload, tools: payload.tools.map((tool) => (isUnset(tool) ? { ...tool, strict: false } : tool)) };
}
