import type { ToolResultMessage } from "@earendil-works/pi-ai";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../../../../base/plural.ts";
import { messageOf } from "../../../../base/tool-error.ts";
import { isCommand } from "../../../client/input.ts";
import type { Remote } from "../../../client/remote.ts";
import { markOf, type View } from "../../../client/view.ts";
import { describeActivity } from "../../../client/wording.ts";
import { Blank, folderName, IconButton, Problem, Spinner } from "../parts.tsx";
import { Bubble, type Calls, HistoryItem } from "./entry.tsx";
import { useScroll } from "./scroll.ts";
import { Shell } from "./tool-call.tsx";

/** Loads the page before, when it is scrolled to or pressed. */
function Earlier({ remote, count }: { remote: Remote; count: number }) {
  const button = useRef<HTMLButtonElement>(null);
  const [problem, setProblem] = useState<string>();
  const load = () =>
    remote.loadEarlier().then(
      () => setProblem(undefined),
      (error) => setProblem(messageOf(error)),
    );
  useEffect(() => {
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && void load());
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, [count]);
  return (
    <>
      <button ref={button} type="button" class="quiet" onClick={load}>
        {plural(count, "earlier message")}
      </button>
      <Problem text={problem} />
    </>
  );
}

/** The results that follow each answer. They are matched by place too, since some providers reuse their ids. */
function resultsByAnswer(items: View["items"]): Map<number, ToolResultMessage[]> {
  const results = new Map<number, ToolResultMessage[]>();
  let latest: ToolResultMessage[] = [];
  for (const [index, item] of items.entries()) {
    if (item.role === "toolResult") latest.push(item);
    else if (item.role === "assistant") {
      latest = [];
      results.set(index, latest);
    }
  }
  return results;
}

/** `sent` counts what the user has sent, which brings the end into view. */
export function Transcript({ remote, view, sent }: { remote: Remote; view: View; sent: number }) {
  const { items, earlier, live, cwd, connection } = view;
  const { viewport, content, isAway, toEnd, onScroll } = useScroll(sent, (key) => {
    const [oldest] = items;
    const isBefore =
      earlier !== undefined && oldest?.role !== "notice" && Number(key.split(" ")[1]) <= Number(oldest?.timestamp);
    if (isBefore) remote.loadEarlier().catch(() => {});
    return isBefore;
  });
  // A command that asks something has plainly arrived.
  const sending = remote.prompts
    .read()
    .sent.filter(
      ({ state, text }) => state === "sending" || (state === "held" && !(isCommand(text) && live.dialogs.length > 0)),
    );
  const repeats = new Map<string, number>();
  const results = useMemo(() => resultsByAnswer(items), [items]);
  // The answer in flight has the place and key that it will keep, so that what is unfolded in it stays so.
  const shown = live.message?.role === "assistant" ? [...items, live.message] : items;
  const lastAnswer = shown.findLastIndex(({ role }) => role === "assistant" || role === "user");
  const activity = connection === "connected" && live.dialogs.length === 0 && describeActivity(live);
  const isEmpty =
    !earlier &&
    !live.running &&
    live.shells.length + sending.length === 0 &&
    shown.every(({ role }) => role === "system");

  return (
    <div class="transcript stack fill">
      <div
        ref={viewport}
        class="scroll"
        role="log"
        aria-live="off"
        aria-label="Conversation"
        tabIndex={0}
        onScroll={onScroll}
      >
        <div ref={content} class="entries stack">
          {earlier && <Earlier remote={remote} count={earlier.count} />}
          {isEmpty && (
            <Blank title={`Ready in ${folderName(cwd)}`}>
              <p>Write a message. / lists commands, @ finds files, and ! runs a shell command.</p>
            </Blank>
          )}
          {shown.map((item, index) => {
            if (item.role === "toolResult") return null;
            const running = index === lastAnswer && live.running ? live.tools : undefined;
            const opensTurn = shown[index - 1]?.role !== "toolResult";
            const calls: Calls = { cwd, results: results.get(index) ?? [], running };
            const mark = markOf(item);
            const key = `${mark} ${repeats.set(mark, (repeats.get(mark) ?? 0) + 1).get(mark)}`;
            return (
              <div key={key} class="entry stack" data-key={key}>
                <HistoryItem {...{ item, calls, opensTurn }} streaming={item === live.message} />
              </div>
            );
          })}
          {live.shells.map((shell) => (
            <Shell key={shell.id} shell={shell} />
          ))}
          {sending.map(({ id, text, images }) => (
            <Bubble key={id} text={text} content={images} isSending />
          ))}
          {activity && (
            <p class="beside minor">
              <Spinner /> {activity}
            </p>
          )}
        </div>
      </div>
      {isAway && <IconButton look="box" icon="down" label="Go to the end" onClick={toEnd} />}
    </div>
  );
}
