import type { Success, Tool } from "../workspace/tool.ts";
import { astSearch } from "./ast-search/declaration.ts";
import { defineTool } from "./define.ts";
import { edit } from "./edit/declaration.ts";
import { find } from "./find/declaration.ts";
import { grep } from "./grep/declaration.ts";
import { ls } from "./ls/declaration.ts";
import { read } from "./read/declaration.ts";
import { write } from "./write/declaration.ts";

/** A tool is a folder, and a line here. */
export const TOOLS = {
  read: defineTool(read, () => import("./read/run.ts")),
  edit: defineTool(edit, () => import("./edit/run.ts")),
  write: defineTool(write, () => import("./write/run.ts")),
  grep: defineTool(grep, () => import("./grep/run.ts")),
  ast_search: defineTool(astSearch, () => import("./ast-search/run.ts")),
  ls: defineTool(ls, () => import("./ls/run.ts")),
  find: defineTool(find, () => import("./find/run.ts")),
};

export type ToolName = keyof typeof TOOLS;

/** The value of a call that succeeded. */
export type ValueOf<Name extends ToolName = ToolName> = {
  [Each in Name]: (typeof TOOLS)[Each] extends Tool<Each, infer _Input, infer Fields> ? Success<Each, Fields> : never;
}[Name];

export const ALL_TOOLS: Tool<ToolName>[] = Object.values(TOOLS);
