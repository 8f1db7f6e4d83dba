import { basename } from "node:path";
import { unescape as decode } from "node:querystring";
import { errnoOf, messageOf } from "../../base/tool-error.ts";
import { isLoopback } from "../loopback.ts";
import { plainText } from "../plain-text.ts";
import { readLinks } from "./access/links.ts";
import type { SessionPlace } from "./pi/arguments.ts";
import type { Occasion } from "./session/attention.ts";

const ANSWER_MS = 10_000;
const MAX_IN_FLIGHT = 32;
const TEXT_LENGTH = 300;

/** The words, and ntfy's tag, which it shows as an emoji. */
const WORDING: Record<Occasion["event"], [words: string, tag: string]> = {
  finished: ["has finished", "white_check_mark"],
  failed: ["has failed", "warning"],
  stopped: ["was stopped", "stop_sign"],
  waiting: ["is waiting for an answer", "question"],
};

export interface NotifyOptions {
  url: string;
  format: "text" | "json";
  /** Add the start of the answer, the error or the question. */
  withText: boolean;
  /** Where the page is. By default, where the latest device was paired. */
  publicUrl: string | undefined;
  hasPage?: boolean;
}

export type Notify = (place: SessionPlace, occasion: Occasion) => void;

/** Cut between two characters as a person counts them. */
function shortened(whole: string): string {
  const text = plainText(whole).trim();
  const cut = new Intl.Segmenter().segment(text.slice(0, 2 * TEXT_LENGTH)).containing(TEXT_LENGTH);
  return cut ? `${text.slice(0, cut.index)}...` : text;
}

/** Slack reads `<!channel>` and links between angle brackets; Discord reads Markdown. */
const forSlack = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const forDiscord = (text: string) => text.replace(/[\\*_~`|<>[\]#]/g, "\\$&");

const pairedUrl = () =>
  readLinks()?.findLast(({ url, session }) => !session && !isLoopback(new URL(url).hostname))?.url;

function noticeOf(options: NotifyOptions, { id, cwd, name }: SessionPlace, { event, text: said }: Occasion) {
  const [words, tag] = WORDING[event];
  const title = `Pi ${words}`;
  const excerpt = options.withText ? shortened(said) : "";
  const text = `${title} in ${shortened(name ? `${basename(cwd)} (${name})` : basename(cwd))}.${excerpt && `\n${excerpt}`}`;
  const page = options.publicUrl ?? (options.hasPage ? pairedUrl() : undefined);
  const link = page && `${page}#session=${encodeURIComponent(id)}`;
  const headers = new Headers({ title, tags: tag, ...(link && { click: link }) });
  headers.set("content-type", options.format === "json" ? "application/json" : "text/plain; charset=utf-8");
  if (options.format === "text") return { headers, body: text };
  const last = link ? `\n<${link}>` : "";
  const chats = { text: forSlack(text) + last, content: forDiscord(text) + last, allowed_mentions: { parse: [] } };
  const fields = { event, title, message: text, session: id, folder: basename(cwd), name, link };
  return { headers, body: JSON.stringify({ ...fields, ...chats }) };
}

/** Posts notices and never waits for them. The log names only the receiver's host, since a topic is a secret. */
export function createNotifier(options: NotifyOptions, log: (line: string) => void): Notify {
  const url = new URL(options.url);
  // fetch refuses a URL that holds credentials.
  const credentials = (url.username || url.password) && decode(`${url.username}:${url.password}`);
  [url.username, url.password] = ["", ""];
  let inFlight = 0;

  async function post(place: SessionPlace, occasion: Occasion): Promise<void> {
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
