import type { AssistantMessage } from "@earendil-works/pi-ai";
import {
  AssistantMessageComponent,
  BashExecutionComponent,
  BranchSummaryMessageComponent,
  CompactionSummaryMessageComponent,
  CustomMessageComponent,
  UserMessageComponent,
} from "@earendil-works/pi-coding-agent";
import { type Component, Container, Spacer, Text } from "@earendil-works/pi-tui";
import type { Item, View } from "../../client/view.ts";
import { NO_RESULT, typedText, wordsOf } from "../../client/wording.ts";
import { RECAP } from "../../protocol/entries.ts";
import type { LiveShell } from "../../protocol/frames.ts";
import { displayable } from "./displayable.ts";
import type { Look } from "./look.ts";
import { createToolCalls } from "./tool-calls.ts";

type Part = Component & { setExpanded?(expanded: boolean): void; setHideThinkingBlock?(hide: boolean): void };

/** The conversation, drawn with Pi's own components. */
export function createTranscript({ tui, theme, hideThinking }: Look) {
  const history = new Container();
  const running = new Container();
  const tools = createToolCalls(tui, add);
  let before: View | undefined;
  let answer: AssistantMessageComponent | undefined;
  let speaker: string | undefined;
  let expanded = false;

  function add(...parts: Part[]): void {
    for (const part of parts) {
      part.setExpanded?.(expanded);
      history.addChild(part);
    }
  }

  function label(name: "You" | "Assistant"): void {
    if (name === "You" || speaker !== name) {
      add(new Spacer(1), new Text(theme.bold(theme.fg(name === "You" ? "accent" : "success", name)), 1, 0));
    }
    speaker = name;
  }

  function showAnswer(message: AssistantMessage, cwd: string, streaming: boolean): void {
    if (!answer) {
      label("Assistant");
      answer = new AssistantMessageComponent(undefined, hideThinking);
      add(answer);
    }
    answer.updateContent(displayable(message), streaming);
    for (const block of message.content) if (block.type === "toolCall") tools.showCall(block, cwd);
    if (streaming) return;
    answer = undefined;
    if (message.stopReason === "error" || message.stopReason === "aborted")
      tools.abandon(message.errorMessage ?? NO_RESULT);
  }

  function shell({ command, output, excludeFromContext }: LiveShell): BashExecutionComponent {
    const component = new BashExecutionComponent(command, tui, excludeFromContext);
    component.appendOutput(output);
    component.setExpanded(expanded);
    return component;
  }

  function partsOf(item: Item): Part[] {
    switch (item.role) {
      case "user":
        tools.abandon(NO_RESULT);
        label("You");
        return [new UserMessageComponent(typedText(item.content))];
      case "bashExecution": {
        const component = shell(item);
        component.setComplete(item.exitCode, item.cancelled, undefined, item.fullOutputPath);
        return [component];
      }
      case "custom":
        if (item.customType === RECAP) return [new Spacer(1), new Text(theme.fg("dim", wordsOf(item.content)), 1, 0)];
        return item.display ? [new CustomMessageComponent(item)] : [];
      case "compactionSummary":
        return [new Spacer(1), new CompactionSummaryMessageComponent(item)];
      case "branchSummary":
        return [new Spacer(1), new BranchSummaryMessageComponent(item)];
      case "notice":
        return [new Spacer(1), new Text(theme.fg(item.level === "info" ? "muted" : item.level, item.text), 1, 0)];
      default:
        return [];
    }
  }

  function showShells(shells: LiveShell[]): void {
    // Each has a spinner, which only this stops.
    for (const old of running.children) if (old instanceof BashExecutionComponent) old.setComplete(0, false);
    running.clear();
    for (const live of shells) running.addChild(shell(displayable(live)));
  }

  const parts = (): Part[] => [...history.children, ...running.children];

  return {
    components: [history, running],

    show(view: View): void {
      if (view.epoch !== before?.epoch) {
        tools.abandon(NO_RESULT);
        history.clear();
        [before, answer, speaker] = [undefined, undefined, undefined];
      }
      for (const item of view.items.slice(before?.items.length)) {
        if (item.role === "assistant") showAnswer(item, view.cwd, false);
        else if (item.role === "toolResult") tools.finish(item.toolCallId, item, item.isError);
        else add(...partsOf(displayable(item)));
      }
      const { live } = view;
      if (live.message?.role === "assistant" && live.message !== before?.live.message)
        showAnswer(live.message, view.cwd, true);
      for (const tool of live.tools) tools.showProgress(tool);
      if (!live.running) tools.abandon(NO_RESULT);
      if (live.shells !== before?.live.shells) showShells(live.shells);
      before = view;
    },

    toggleExpanded(): void {
      expanded = !expanded;
      for (const part of parts()) part.setExpanded?.(expanded);
    },

    toggleThinking(): void {
      hideThinking = !hideThinking;
      for (const part of parts()) part.setHideThinkingBlock?.(hideThinking);
    },
  };
}
