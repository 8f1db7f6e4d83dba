import { isRecord } from "../../base/guards.ts";

/**
 * OpenAI's Responses API takes a tool with no `strict` for a strict one, and then makes the model fill every field.
 * Gives the request with `strict: false` on our tools, or undefined if it is of another kind. Tools are declared at the
 * top, or in items of `input` such as `additional_tools`.
 */
export function withLooseTools(payload: unknown, isOurs: (name: string) => boolean): unknown {
  if (!isRecord(payload)) return undefined;
  const isUnset = (tool: unknown): tool is object =>
    isRecord(tool) && tool.type === "function" && isOurs(String(tool.name)) && typeof tool.strict !== "boolean";
  const hasUnset = (holder: unknown): holder is { tools: unknown[] } =>
    isRecord(holder) && Array.isArray(holder.tools) && holder.tools.some(isUnset);
  const loosened = (holder: unknown) =>
    hasUnset(holder)
      ? { ...holder, tools: holder.tools.map((tool) => (isUnset(tool) ? { ...tool, strict: false } : tool)) }
      : holder;
  const { input } = payload;
  if (Array.isArray(input) && input.some(hasUnset)) return loosened({ ...payload, input: input.map(loosened) });
  return hasUnset(payload) ? loosened(payload) : undefined;
}
