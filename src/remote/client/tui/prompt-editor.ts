import { CustomEditor, getSelectListTheme, keyText } from "@earendil-works/pi-coding-agent";
import { CombinedAutocompleteProvider, type SlashCommand } from "@earendil-works/pi-tui";
import { createInput, OWN_COMMANDS, type Surface } from "../input.ts";
import type { Remote } from "../remote.ts";
import { displayable } from "./displayable.ts";
import { APP_KEYS, type Look } from "./look.ts";

const DOUBLE_PRESS_MS = 500;

interface EditorActions extends Pick<Surface, "choose"> {
  toggleExpanded(): void;
  toggleThinking(): void;
}

function describeKeys(): string {
  const rows = [
    [keyText("tui.input.submit"), "Send, or steer the run"],
    [keyText("tui.input.newLine"), "New line"],
    ...Object.entries(APP_KEYS).map(([name, { description }]) => [keyText(name as keyof typeof APP_KEYS), description]),
  ];
  return rows.map(([key, description]) => `${key?.padEnd(18)} ${description}`).join("\n");
}

/** Completes commands only: the files of this machine are not the session's. */
function commandCompletion(commands: SlashCommand[]): CombinedAutocompleteProvider {
  const provider = new CombinedAutocompleteProvider(commands, "");
  const suggest = provider.getSuggestions.bind(provider);
  provider.getSuggestions = async (lines, line, column, options) =>
    /^\/[^\s/]*$/.test(lines.join("\n")) ? suggest(lines, line, column, { ...options, force: false }) : null;
  return provider;
}

/** Pi's editor, with its keys bound to the remote session. */
export function createPromptEditor(remote: Remote, { tui, theme, keys }: Look, actions: EditorActions) {
  const style = { borderColor: (text: string) => theme.fg("borderMuted", text), selectList: getSelectListTheme() };
  const editor = new CustomEditor(tui, style, keys, { paddingX: 1 });
  const input = createInput(remote, { choose: actions.choose, restore, keys: describeKeys });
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
    "app.model.select": input.chooseModel,
    "app.exit": remote.close,
    "app.clear": () => {
      if (Date.now() - clearedAt < DOUBLE_PRESS_MS) remote.close();
      clearedAt = Date.now();
      editor.setText("");
    },
  };
  for (const [name, handler] of Object.entries(handlers)) editor.onAction(name as keyof typeof APP_KEYS, handler);
  editor.onSubmit = submit;
  editor.setAutocompleteProvider(commandCompletion(OWN_COMMANDS));

  return {
    editor,
    restore,

    async loadCommands(): Promise<void> {
      // Without them completion is poorer, and nothing else.
      const theirs = await input.serverCommands().catch(() => []);
      const listed = theirs.map(({ name, description }) => displayable({ name, description }));
      editor.setAutocompleteProvider(commandCompletion([...OWN_COMMANDS, ...listed]));
    },
  };
}
