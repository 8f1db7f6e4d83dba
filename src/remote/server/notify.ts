import { basename } from "node:path";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { plainText } from "../plain-text.ts";
import type { Place } from "./pi/arguments.ts";
import type { Occasion } from "./session/attention.ts";

const ANSWER_MS = 10_000;
const MAX_IN_FLIGHT = 32;
const TEXT_LENGTH = 300;

/** The words, and ntfy's tag, which it shows as an emoji. */
const WORDING: Record<Occasion["event"], [words: string, tag: string]> = {
  finished: ["has finished", "white_check_mark"],
  failed: ["has failed", "warning"],
  waiting: ["is waiting for an answer", "question"],
};

export interface NotifyOptions {
  url: string;
  format: "text" | "json";
  /** Add the start of the answer, the error or the question. */
  withText: boolean;
  /** Where the page is. */
  publicUrl: string | undefined;
}

export type Notify = (place: Place, occasion: Occasion) => void;

function noticeOf({ format, withText, publicUrl }: NotifyOptions, { id, cwd, name }: Place, occasion: Occasion) {
  const [words, tag] = WORDING[occasion.event];
  const title = `Pi ${words}`;
  const quoted = withText ? plainText(occasion.text).trim() : "";
  const excerpt = quoted.length > TEXT_LENGTH ? `${quoted.slice(0, TEXT_LENGTH)}...` : quoted;
  const where = plainText(name ? `${basename(cwd)} (${name})` : basename(cwd));
  const text = `${title} in ${where}.${excerpt && `\n${excerpt}`}`;
  const link = publicUrl && `${publicUrl}#session=${encodeURIComponent(id)}`;
  const headers = new Headers({ title, tags: tag, ...(link && { click: link }) });
  headers.set("content-type", format === "json" ? "application/json" : "text/plain; charset=utf-8");
  // Slack and its like read `text`, and Discord reads `content`.
  const fields = { event: occasion.event, title, text, content: text, session: id, folder: basename(cwd), name, link };
  return { headers, body: format === "json" ? JSON.stringify(fields) : text };
}

/** Posts notices and never waits for them. The log names only the receiver's host, since a topic is a secret. */
export function createNotifier(options: NotifyOptions, log: (line: string) => void): Notify {
  const url = new URL(options.url);
  // fetch refuses a URL that holds credentials.
  const credentials = (url.username || url.password) && decodeURIComponent(`${url.username}:${url.password}`);
  [url.username, url.password] = ["", ""];
  let inFlight = 0;

  async function post(place: Place, occasion: Occasion): Promise<void> {
    if (inFlight > MAX_IN_FLIGHT) throw new Error(`${MAX_IN_FLIGHT} earlier ones have had no answer`);
    const { headers, body } = noticeOf(options, place, occasion);
    if (credentials) headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    const signal = AbortSignal.timeout(ANSWER_MS);
    const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
  }

  return (place, occasion) => {
    inFlight++;
    post(place, occasion)
      .catch((error) => log(`A notice did not reach ${url.host}: ${errnoOf(error?.cause) ?? messageOf(error)}`))
      .finally(() => inFlight--);
  };
}
