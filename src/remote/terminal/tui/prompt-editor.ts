import { CustomEditor, getSelectListTheme, keyText } from "@earendil-works/pi-coding-agent";
import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Surface } from "../../client/commands.ts";
import { createCompleter, replacedAfter } from "../../client/completion.ts";
import { createInput } from "../../client/input.ts";
import type { Remote } from "../../client/remote.ts";
import { tableText } from "../layout.ts";
import { displayable } from "./displayable.ts";
import { APP_KEYS, type Look } from "./look.ts";

const DOUBLE_PRESS_MS = 500;

interface EditorActions extends Pick<Surface, "choose"> {
  toggleExpanded(): void;
  toggleThinking(): void;
}

function describeKeys(): [string, string][] {
  return [
    [keyText("tui.input.submit"), "Send, or steer the run"],
    [keyText("tui.input.newLine"), "New line"],
    ...Object.entries(APP_KEYS).map(([name, { description }]): [string, string] => [
      keyText(name as keyof typeof APP_KEYS),
      description,
    ]),
  ];
}

function completionFor(remote: Remote): AutocompleteProvider {
  const complete = createCompleter(remote);
  return {
    triggerCharacters: ["@"],
    getSuggestions: async (lines, line, column) =>
      displayable(await complete([...lines.slice(0, line), lines[line]?.slice(0, column)].join("\n"))) ?? null,
    applyCompletion(lines, cursorLine, column, { value }, prefix) {
      const line = lines[cursorLine] ?? "";
      const start = line.slice(0, column - prefix.length) + value;
      const rest = line.slice(column + replacedAfter(line.slice(column), { value }));
      return { lines: lines.with(cursorLine, start + rest), cursorLine, cursorCol: start.length };
    },
  };
}

/** Pi's editor, with its keys bound to the remote session. */
export function createPromptEditor(remote: Remote, { tui, theme, keys }: Look, actions: EditorActions) {
  const style = { borderColor: (text: string) => theme.fg("borderMuted", text), selectList: getSelectListTheme() };
  const editor = new CustomEditor(tui, style, keys, { paddingX: 1 });
  const input = createInput(remote, {
    choose: actions.choose,
    list: (_title, rows) => remote.notify("info", tableText(rows)),
    keys: describeKeys,
  });
  let clearedAt = 0;

  function restore(text: string): void {
    editor.setText([displayable(text), editor.getExpandedText()].filter(Boolean).join("\n\n"));
    tui.requestRender();
  }

  function submit(text: string, behaviour?: "followUp"): void {
    editor.addToHistory(text);
    editor.setText("");
    void input.submit(text, behaviour);
  }

  const handlers: Record<keyof typeof APP_KEYS, () => unknown> = {
    "app.interrupt": input.interrupt,
    "app.message.followUp": () => submit(editor.getExpandedText(), "followUp"),
    "app.message.dequeue": input.editQueue,
    "app.tools.expand": actions.toggleExpanded,
    "app.thinking.toggle": actions.toggleThinking,
    "app.thinking.cycle": () => input.cycle("cycle_thinking_level"),
    "app.model.cycleForward": () => input.cycle("cycle_model"),
    "app.model.select": () => input.command("model"),
    "app.exit": remote.close,
    "app.clear": () => {
      if (Date.now() - clearedAt < DOUBLE_PRESS_MS) remote.close();
      clearedAt = Date.now();
      editor.setText("");
    },
  };
  for (const [name, handler] of Object.entries(handlers)) editor.onAction(name as keyof typeof APP_KEYS, handler);
  editor.onSubmit = submit;
  editor.setAutocompleteProvider(completionFor(remote));

  return { editor, restore };
}
