import { keyText } from "@earendil-works/pi-coding-agent";
import { type Component, Container, ProcessTerminal, Text, TuiMainScreen } from "@earendil-works/pi-tui";
import type { Choice } from "../../client/commands.ts";
import type { Remote } from "../../client/remote.ts";
import type { View } from "../../client/view.ts";
import { typedText } from "../../client/wording.ts";
import { ringOnNews } from "../bell.ts";
import { takeReturned } from "../returns.ts";
import { dialogBox } from "./dialog-box.ts";
import { displayable, oneLine } from "./displayable.ts";
import { createLook } from "./look.ts";
import { createPanels } from "./panels.ts";
import { createPicker } from "./picker.ts";
import { createPromptEditor } from "./prompt-editor.ts";
import { createTranscript } from "./transcript.ts";

const FRAME_MS = 16;
/** A dialog waits for such a pause in the typing, or it would take the rest of the sentence for its answer. */
const PAUSE_MS = 1500;

const titleOf = (view?: View) => view?.live.decorations.find((decoration) => decoration.method === "setTitle")?.title;

/** The full-screen client. Resolves when the user detaches. */
export async function runScreen(remote: Remote): Promise<void> {
  const tui = new TuiMainScreen(new ProcessTerminal());
  const look = createLook(tui);
  const transcript = createTranscript(look);
  const panels = createPanels(remote, look);
  const { editor, restore } = createPromptEditor(remote, look, { ...transcript, choose });
  /** Holds the editor, or the question that stands in for it. The draft stays in the editor meanwhile. */
  const slot = new Container();
  let dialog: { id: string; box: Component } | undefined;
  let ownQuestion: Component | undefined;
  let before: View | undefined;
  let timer: NodeJS.Timeout | undefined;
  let typing: NodeJS.Timeout | undefined;

  editor.onChange = (text) => {
    clearTimeout(typing);
    const pause = () => {
      typing = undefined;
      showInput();
    };
    typing = dialog ? undefined : setTimeout(pause, text === "" ? 0 : PAUSE_MS);
  };

  function choose(title: string, choices: Choice[]): Promise<number | undefined> {
    return new Promise((resolve) => {
      ownQuestion = createPicker(look, title, choices, (index) => {
        ownQuestion = undefined;
        showInput();
        resolve(index);
      });
      showInput();
    });
  }

  function showInput(): void {
    const next = remote.view().control.writing && !typing ? remote.nextDialog() : undefined;
    if (next?.id !== dialog?.id) dialog = next && { id: next.id, box: dialogBox(next, remote, look) };
    const focus = ownQuestion ?? dialog?.box ?? editor;
    if (slot.children[0] === focus) return;
    slot.clear();
    slot.addChild(focus);
    tui.setFocus(focus);
    tui.requestRender();
  }

  function show(): void {
    const returned = takeReturned(remote);
    if (returned) restore(returned);
    timer = undefined;
    const view = remote.view();
    if (view.editorText && view.editorText !== before?.editorText && view.control.writing)
      restore(view.editorText.text);
    if (titleOf(view) !== titleOf(before)) tui.terminal.setTitle(oneLine(titleOf(view) ?? ""));
    transcript.show(view);
    panels.show();
    before = view;
    tui.requestRender();
  }

  const hints = `/help for commands · ${keyText("app.exit")} detaches`;
  const header = new Text(`${look.theme.bold("pi-client")} ${look.theme.fg("dim", `${remote.url} · ${hints}`)}`, 1, 0);
  for (const part of [header, ...transcript.components, ...panels.above, slot, panels.below]) tui.addChild(part);
  for (const item of remote.view().items)
    if (item.role === "user") editor.addToHistory(displayable(typedText(item.content)));
  const unsubscribe = remote.subscribe(() => {
    // Focus moves at once, so that the next key goes to the right place. Drawing can wait for more to draw.
    showInput();
    timer ??= setTimeout(show, FRAME_MS);
  });
  for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"]) process.on(signal, remote.close);
  // However this process ends, the terminal must not be left in raw mode.
  const stop = () => tui.stop();
  process.on("exit", stop);
  tui.start();
  try {
    showInput();
    show();
    ringOnNews(remote, () => tui.terminal.write("\x07"));
    await remote.ended;
  } finally {
    unsubscribe();
    clearTimeout(timer);
    clearTimeout(typing);
    // Leave the transcript on the screen, without an editor and a status that are no longer true.
    for (const part of [...panels.above, slot, panels.below]) tui.removeChild(part);
    tui.renderNow();
    await tui.terminal.drainInput();
    process.off("exit", stop);
    stop();
    const { text, sent } = remote.prompts.read();
    const unsure = sent.flatMap((prompt) => (prompt.state === "sending" ? prompt.text : []));
    const draft = displayable([...unsure, text, editor.getExpandedText()].filter(Boolean).join("\n\n"));
    if (draft.trim()) console.log(`Your unsent draft:\n${draft}`);
  }
}
