import {
  ExtensionEditorComponent,
  ExtensionInputComponent,
  ExtensionSelectorComponent,
} from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Remote } from "../../client/remote.ts";
import type { DialogFrame } from "../../protocol/frames.ts";
import { displayable } from "./displayable.ts";
import type { Look } from "./look.ts";

function choiceBox(
  title: string,
  options: string[],
  onChosen: (index: number | undefined) => void,
  description?: string,
) {
  // The box reports the label chosen, so labels must differ, also where cleaning has made two alike.
  const labels: string[] = [];
  for (const option of options) {
    let label = displayable(option) || " ";
    while (labels.includes(label)) label += " ";
    labels.push(label);
  }
  const onSelect = (label: string) => onChosen(labels.indexOf(label));
  const extras = { description: displayable(description) };
  return new ExtensionSelectorComponent(displayable(title), labels, onSelect, () => onChosen(undefined), extras);
}

export function dialogBox(dialog: DialogFrame, remote: Remote, { tui, keys }: Look): Component {
  const cancel = () => remote.answer(dialog.id, { cancelled: true });
  const give = (value: string | undefined) => (value === undefined ? cancel() : remote.answer(dialog.id, { value }));
  const title = displayable(dialog.title);
  switch (dialog.method) {
    case "select":
      return choiceBox(title, dialog.options, (index) => give(dialog.options[index ?? -1]));
    case "confirm": {
      const confirm = (index?: number) =>
        index === undefined ? cancel() : remote.answer(dialog.id, { confirmed: index === 0 });
      return choiceBox(title, ["Yes", "No"], confirm, dialog.message);
    }
    case "input":
      return new ExtensionInputComponent(title, undefined, give, cancel, {
        description: displayable(dialog.placeholder),
      });
    case "editor":
      return new ExtensionEditorComponent(tui, keys, title, displayable(dialog.prefill), give, cancel);
  }
}
