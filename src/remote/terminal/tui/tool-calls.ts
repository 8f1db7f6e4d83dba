import { parseStreamingJson } from "@earendil-works/pi-ai";
import {
  createCodemodeExtension,
  type ExtensionAPI,
  ToolExecutionComponent,
  type ToolRenderers,
} from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import { isRecord } from "../../../base/guards.ts";
import { toolRenderers } from "../../../render/index.ts";
import type { LiveTool } from "../../protocol/frames.ts";
import type { StreamingToolCall } from "../../protocol/live.ts";
import { displayable } from "./displayable.ts";

interface CallView {
  component: ToolExecutionComponent;
  /** What it was last drawn from. */
  call: StreamingToolCall;
  progress?: LiveTool;
}

function knownRenderers(): Map<string, ToolRenderers> {
  const known = new Map<string, ToolRenderers>(Object.entries(toolRenderers));
  // Pi gives out codemode's renderers only by registering the tool.
  const collector = { registerTool: (tool: ToolRenderers & { name: string }) => known.set(tool.name, tool), on() {} };
  void createCodemodeExtension()(collector as unknown as ExtensionAPI);
  return known;
}

function draw({ component }: CallView, result: unknown, isError: boolean, isPartial: boolean): void {
  const fields = isRecord(result) ? displayable(result) : {};
  component.updateResult(
    { ...fields, content: Array.isArray(fields.content) ? fields.content : [], isError },
    isPartial,
  );
}

/** The tool calls on screen that have no result yet. */
export function createToolCalls(tui: TUI, add: (component: ToolExecutionComponent) => void) {
  const renderers = knownRenderers();
  const open = new Map<string, CallView>();

  return {
    showCall(call: StreamingToolCall, cwd: string): void {
      const row = open.get(call.id);
      if (row?.call === call) return;
      const args = displayable(call.partialJson ? parseStreamingJson(call.partialJson) : call.arguments);
      if (row) {
        row.call = call;
        row.component.updateArgs(args);
        return;
      }
      // With an empty definition Pi lists the arguments; with none it prints JSON. Images are terminal codes.
      const definition = renderers.get(call.name) ?? {};
      const name = displayable(call.name);
      const component = new ToolExecutionComponent(
        name,
        call.id,
        args,
        { showImages: false },
        definition,
        tui,
        displayable(cwd),
      );
      open.set(call.id, { component, call });
      add(component);
    },

    showProgress(tool: LiveTool): void {
      const row = open.get(tool.toolCallId);
      if (!row || row.progress === tool) return;
      if (!row.progress) row.component.markExecutionStarted();
      row.progress = tool;
      if (tool.result) draw(row, tool.result, tool.isError ?? false, tool.isError === undefined);
    },

    finish(id: string, result: unknown, isError: boolean): void {
      const row = open.get(id);
      open.delete(id);
      if (row) draw(row, result, isError, false);
    },

    /** No result will come for those that are left. */
    abandon(text: string): void {
      for (const id of open.keys()) this.finish(id, { content: [{ type: "text", text }] }, true);
    },
  };
}
