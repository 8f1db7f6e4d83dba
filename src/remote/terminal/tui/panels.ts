// The lines between the transcript and the editor, and under the editor.
import { keyText } from "@earendil-works/pi-coding-agent";
import { type Component, Container, Loader, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Remote } from "../../client/remote.ts";
import { describeActivity, statusParts } from "../../client/wording.ts";
import type { Live } from "../../protocol/frames.ts";
import { displayable, oneLine } from "./displayable.ts";
import type { Look } from "./look.ts";

const SEPARATOR = " · ";
const SHORTEST_FOLDER = 12;
const WIDGET_LINES = 10;

function lines(draw: (width: number) => string[]): Component {
  return {
    render: (width) => draw(width - 2).map((line) => truncateToWidth(` ${line}`, width, "…")),
    invalidate() {},
  };
}

function widgets({ decorations }: Live, placement: "aboveEditor" | "belowEditor"): string[] {
  return decorations.flatMap((decoration) =>
    decoration.method === "setWidget" && (decoration.widgetPlacement ?? "aboveEditor") === placement
      ? displayable(decoration.widgetLines ?? [])
          .join("\n")
          .replaceAll("\t", "  ")
          .split("\n", WIDGET_LINES)
      : [],
  );
}

/** The end of a path says more than its start. */
function fitStart(text: string, width: number): string {
  if (visibleWidth(text) <= width) return text;
  const characters = [...text].slice(-width);
  while (visibleWidth(characters.join("")) >= width) characters.shift();
  return `…${characters.join("")}`;
}

export function createPanels(remote: Remote, { tui, theme }: Look) {
  const activity = new Container();
  let loader: Loader | undefined;
  const dim = (text: string) => theme.fg("dim", text);

  function statusLines(width: number): string[] {
    const view = remote.view();
    const { connection, model, folder, context, cost } = statusParts(view);
    const colour = view.connection === "connected" ? "success" : "warning";
    const state = theme.fg(colour, connection);
    const joined = (...parts: string[]) => parts.filter(Boolean).map(oneLine).join(SEPARATOR);
    const roomBeside = (...parts: string[]) => width - visibleWidth(joined(...parts) + SEPARATOR);
    const place = (room: number) => fitStart(oneLine(folder), Math.max(room, SHORTEST_FOLDER));
    const room = roomBeside(connection, model, context, cost);
    if (room >= SHORTEST_FOLDER) return [state + dim(SEPARATOR + joined(model, place(room), context, cost))];
    return [state + dim(SEPARATOR + joined(context, cost)), dim(joined(model, place(roomBeside(model))))];
  }

  const above = lines(() => {
    const { live, control } = remote.view();
    const waiting = control.writing ? [] : live.dialogs;
    return [
      "",
      ...live.queue.steering.map((text) => dim(`Steering: ${oneLine(text)}`)),
      ...live.queue.followUp.map((text) => dim(`Follow-up: ${oneLine(text)}`)),
      ...waiting.map(({ title }) => theme.fg("warning", `Waiting for an answer: ${oneLine(title)}`)),
      ...widgets(live, "aboveEditor"),
    ];
  });

  const below = lines((width) => {
    const { live } = remote.view();
    const statuses = live.decorations.flatMap((decoration) =>
      decoration.method === "setStatus" ? oneLine(decoration.statusText ?? "") : [],
    );
    return [
      ...widgets(live, "belowEditor"),
      ...statusLines(width),
      ...(statuses.length > 0 ? [dim(statuses.join(SEPARATOR))] : []),
    ];
  });

  return {
    above: [activity, above],
    below,

    show(): void {
      const { live, connection, control } = remote.view();
      const text = connection === "connected" && live.dialogs.length === 0 ? describeActivity(live) : undefined;
      if (text === undefined) {
        loader?.stop();
        loader = undefined;
        activity.clear();
        return;
      }
      const message = oneLine(text) + (control.writing ? ` (${keyText("app.interrupt")} to abort)` : "");
      if (loader) loader.setMessage(message);
      else {
        loader = new Loader(
          tui,
          (frame) => theme.fg("accent", frame),
          (words) => theme.fg("muted", words),
          message,
        );
        activity.addChild(loader);
      }
    },
  };
}
