import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SessionState } from "../session/state.ts";
import type { Keeper } from "./keeper.ts";

/** What the commands and the offers to restore work with. */
export interface UndoScene {
  pi: ExtensionAPI;
  state: SessionState;
  context: ExtensionContext;
  keeper: Keeper;
  /** Aborts when a question about the files no longer applies, as when the agent starts to work. */
  signal: AbortSignal;
}
