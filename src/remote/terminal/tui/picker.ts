import { DynamicBorder, getSelectListTheme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, Input, SelectList, Text } from "@earendil-works/pi-tui";
import { type Choice, filterChoices } from "../../client/commands.ts";
import { oneLine } from "./displayable.ts";
import type { Look } from "./look.ts";

const VISIBLE_ROWS = 12;
const LIST_KEYS = ["tui.select.up", "tui.select.down", "tui.select.confirm", "tui.select.cancel"] as const;

/** A list that scrolls, and narrows as the user types: there may be hundreds of sessions or models. */
export function createPicker(
  { theme, keys }: Look,
  title: string,
  choices: Choice[],
  onChosen: (index: number | undefined) => void,
): Component & Focusable {
  const filter = new Input();
  const border = new DynamicBorder((text) => theme.fg("border", text));
  const heading = new Text(
    `${theme.bold(theme.fg("accent", title))} ${theme.fg("dim", "Type to narrow the list")}`,
    1,
    0,
  );
  let list = narrowed();

  function narrowed(): SelectList {
    const shown = filterChoices(choices, filter.getValue());
    const items = shown.map(({ index, label, detail }) => ({
      value: String(index),
      label: oneLine(label),
      description: detail && oneLine(detail),
    }));
    const style = { ...getSelectListTheme(), noMatch: () => theme.fg("muted", "  Nothing matches") };
    const next = new SelectList(items, VISIBLE_ROWS, style, { minPrimaryColumnWidth: 12, maxPrimaryColumnWidth: 40 });
    next.setSelectedIndex(shown.findIndex(({ current }) => current));
    next.onSelect = ({ value }) => onChosen(Number(value));
    next.onCancel = () => onChosen(undefined);
    return next;
  }

  return {
    get focused() {
      return filter.focused;
    },
    set focused(focused) {
      filter.focused = focused;
    },
    render: (width) => [border, heading, filter, list, border].flatMap((part) => part.render(width)),
    invalidate() {},
    handleInput(data) {
      if (LIST_KEYS.some((key) => keys.matches(data, key))) return list.handleInput(data);
      filter.handleInput(data);
      list = narrowed();
    },
  };
}
