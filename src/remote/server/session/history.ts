// A history in pages, from its end. Pi holds it, so a cursor names a message and the server keeps nothing for it.
import type { Message, Requests } from "../../protocol/frames.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { Rejection } from "../../protocol/rejection.ts";

const DEFAULT_PAGE = 100;

type Page = Requests["history"]["data"];

const markOf = (message: Message | undefined) => `${message?.role} ${message?.timestamp}`;

/** The last `limit` or so of the messages before `end`. */
export function lastPage(messages: Message[], limit = DEFAULT_PAGE, end = messages.length): Page {
  let start = end;
  for (let bytes = 0; start > 0 && end - start < limit && bytes < LIMITS.pageBytes; ) {
    bytes += JSON.stringify(messages[--start]).length;
  }
  while (start > 0 && messages[start]?.role === "toolResult") start--;
  const earlier = start > 0 ? { count: start, cursor: `${start} ${markOf(messages[start])}` } : undefined;
  return { messages: messages.slice(start, end), earlier };
}

export function pageBefore(messages: Message[], cursor: string, limit: number | undefined): Page {
  const [, index, mark] = /^(\d+) (.+)$/.exec(cursor) ?? [];
  if (index === undefined) throw new Rejection("INVALID_FRAME", '"before" must be the "cursor" of an "earlier".');
  // A compaction moves the messages that it keeps. If it took this one, it took all before it too.
  const end =
    markOf(messages[Number(index)]) === mark ? Number(index) : messages.findIndex((other) => markOf(other) === mark);
  return lastPage(messages, limit, Math.max(end, 0));
}
