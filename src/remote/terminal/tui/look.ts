// The user's own Pi theme and keys, through what Pi exports.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import {
  getAgentDir,
  initTheme,
  type KeybindingsManager as PiKeybindings,
  SettingsManager,
  type Theme,
  ToolExecutionComponent,
} from "@earendil-works/pi-coding-agent";
import {
  type KeybindingDefinitions,
  type KeybindingsConfig,
  KeybindingsManager,
  setKeybindings,
  Text,
  type TUI,
  TUI_KEYBINDINGS,
} from "@earendil-works/pi-tui";
import { isRecord } from "../../../base/guards.ts";

/** Pi's names and defaults, so that its keybindings.json applies. */
export const APP_KEYS = {
  "app.interrupt": { defaultKeys: "escape", description: "Abort" },
  "app.message.followUp": { defaultKeys: "alt+enter", description: "Send when the run is over" },
  "app.message.dequeue": { defaultKeys: "alt+up", description: "Take back queued messages" },
  "app.tools.expand": { defaultKeys: "ctrl+o", description: "Expand or collapse tool output" },
  "app.thinking.toggle": { defaultKeys: "ctrl+t", description: "Show or hide thinking" },
  "app.thinking.cycle": { defaultKeys: "shift+tab", description: "Next thinking level" },
  "app.model.cycleForward": { defaultKeys: "ctrl+p", description: "Next model" },
  "app.model.select": { defaultKeys: "ctrl+l", description: "Choose the model" },
  "app.clear": { defaultKeys: "ctrl+c", description: "Clear the editor; twice to detach" },
  "app.exit": { defaultKeys: "ctrl+d", description: "Detach" },
} as const satisfies KeybindingDefinitions;

export interface Look {
  tui: TUI;
  theme: Theme;
  keys: PiKeybindings;
  hideThinking: boolean;
}

function userKeys(): KeybindingsConfig {
  try {
    const config: unknown = JSON.parse(readFileSync(join(getAgentDir(), "keybindings.json"), "utf8").trimStart());
    const valid = Object.entries(isRecord(config) ? config : {}).filter(([, keys]) =>
      [keys].flat().every((key) => typeof key === "string"),
    );
    return Object.fromEntries(valid) as KeybindingsConfig;
  } catch {
    // Most users have no such file, and Pi itself reports a broken one.
    return {};
  }
}

/** Pi does not export its theme, but hands it to every renderer. */
function currentTheme(tui: TUI): Theme {
  const handed: Theme[] = [];
  const renderCall = (_args: unknown, theme: Theme) => {
    handed.push(theme);
    return new Text();
  };
  new ToolExecutionComponent("", "", {}, {}, { renderCall }, tui, "");
  if (!handed[0]) throw new Error("This version of Pi is not supported.");
  return handed[0];
}

export function createLook(tui: TUI): Look {
  const settings = SettingsManager.create(homedir());
  initTheme(settings.getTheme());
  const definitions = { ...TUI_KEYBINDINGS, ...APP_KEYS, "app.editor.external": { defaultKeys: "ctrl+g" } } as const;
  const keys = new KeybindingsManager(definitions, userKeys());
  setKeybindings(keys);
  // Pi's subclass, which is not exported, only adds the reading of that file.
  return { tui, theme: currentTheme(tui), keys: keys as PiKeybindings, hideThinking: settings.getHideThinkingBlock() };
}
