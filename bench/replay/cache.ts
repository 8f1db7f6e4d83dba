// A prompt cache that keeps only the tools and the system prompt when anything else of the last request has changed.
import { declarationsIn } from "../../test/support/provider-view.ts";
import { tokensIn } from "../turns.ts";

export const CACHE_LIFE_S = 300;
/** As multiples of an input token. */
export const pricesWith = (cacheRead) => ({ input: 1, cacheWrite: 1.25, output: 5, cacheRead });

export const costOf = (usage, prices) =>
  Object.entries(prices).reduce((sum, [kind, price]) => sum + usage[kind] * price, 0);

/** What a provider puts around each message. */
const FRAME_TOKENS = 4;
const PICTURE_TOKENS = 1200;

export class PromptCache {
  #counts = new Map();
  #last = { keys: [], at: Number.NEGATIVE_INFINITY };

  #count(message, key) {
    if (!this.#counts.has(key)) {
      const pictures = [message.content].flat().filter(({ type }) => type === "image").length;
      const tokens = message.role === "system" ? declarationsIn([message]).tokens : tokensIn(message);
      this.#counts.set(key, tokens + pictures * PICTURE_TOKENS + FRAME_TOKENS);
    }
    return this.#counts.get(key);
  }

  usageOf(request, reply, at) {
    const messages = request.filter(({ stopReason }) => stopReason !== "aborted");
    const keys = messages.map(({ role, content }) => JSON.stringify([role, content]));
    const counts = messages.map((message, index) => this.#count(message, keys[index]));
    const isAlive = at - this.#last.at < CACHE_LIFE_S * 1000;
    const hit = !isAlive ? 0 : this.#last.keys.every((key, index) => key === keys[index]) ? this.#last.keys.length : 1;
    this.#last = { keys, at };
    const sum = (some) => some.reduce((total, count) => total + count, 0);
    const output = tokensIn(reply);
    const [cacheRead, cacheWrite] = [sum(counts.slice(0, hit)), sum(counts.slice(hit))];
    return { input: 0, cacheRead, cacheWrite, output, totalTokens: cacheRead + cacheWrite + output };
  }
}
