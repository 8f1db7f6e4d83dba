// What a session's entries and its model say of money and the cache.
import {
  DEFAULT_COMPACTION_SETTINGS,
  type ExtensionAPI,
  type ExtensionContext,
  type SessionEntry,
} from "@earendil-works/pi-coding-agent";
import type { Request, Room } from "../../../recap/account.ts";
import type { Prices } from "../../../recap/decide.ts";
import { markIn, type RecapMark } from "./mark.ts";
import { isSentReply, type PiMessage, tokensOf } from "./steps.ts";

type Model = ExtensionContext["model"];
type Reply = Extract<PiMessage, { role: "assistant" }>;

const USUAL_PRICES: Prices = { write: 1.25e-6, read: 0.1e-6, output: 5e-6 };

export const promptOf = ({ usage }: Reply) => usage.input + usage.cacheRead + usage.cacheWrite;
const retention = () => (process.env.PI_CACHE_RETENTION === "long" ? "long" : "short");
const isPriced = (model: Model): model is NonNullable<Model> => Boolean(model?.cost.input);

export function pricesOf(model: Model, prompt: number): Prices {
  if (!isPriced(model)) return USUAL_PRICES;
  const tiers = (model.cost.tiers ?? []).filter(({ inputTokensAbove }) => prompt > inputTokensAbove);
  const rates = tiers.toSorted((a, b) => b.inputTokensAbove - a.inputTokensAbove)[0] ?? model.cost;
  // A cache that lasts an hour costs more to write.
  const isLong = rates.cacheWrite > 0 && retention() === "long";
  return {
    write: (isLong ? 2 * rates.input : rates.cacheWrite || rates.input) / 1e6,
    // A model with no price for a cache read has no cache.
    read: (rates.cacheRead || rates.input) / 1e6,
    output: rates.output / 1e6,
  };
}

/** The model that answered, which differs from the chosen one where that routes to others. */
export const modelOf = ({ provider, model }: Reply, context: ExtensionContext): Model =>
  context.modelRegistry.find(provider, model) ?? context.model;

export function roomOf(pi: ExtensionAPI, model: Model): Room {
  const { compaction } = pi.getSettings();
  const own = compaction?.modelOverrides?.[`${model?.provider}/${model?.id}`];
  const { enabled, reserveTokens, keepRecentTokens } = { ...DEFAULT_COMPACTION_SETTINGS, ...compaction, ...own };
  return {
    limit: (model?.contextWindow || Number.POSITIVE_INFINITY) - reserveTokens,
    kept: keepRecentTokens,
    compacts: enabled,
  };
}

/** Whether the provider still has the last request. Where its cache's life is unknown, it may. */
export function isWarm(branch: SessionEntry[], model: Model): boolean {
  for (const entry of branch.toReversed()) {
    if (entry.type === "compaction") return false;
    const reply = entry.type === "message" && isSentReply(entry.message) ? entry.message : undefined;
    const usedAt =
      entry.type === "usage" && entry.kind === "cache_warm" ? Date.parse(entry.timestamp) : reply?.timestamp;
    if (usedAt === undefined) continue;
    if (reply && (reply.provider !== model?.provider || reply.model !== model.id)) return false;
    return Date.now() - usedAt < 1000 * (model?.promptCache?.[retention()] ?? Number.POSITIVE_INFINITY);
  }
  return false;
}

/** `sparedBy` gives the tokens by which a message would otherwise have been longer. */
export function requestsOf(
  branch: SessionEntry[],
  context: ExtensionContext,
  sparedBy: (message: PiMessage) => number = () => 0,
): Request[] {
  const requests: Request[] = [];
  const models = new Map<string, Model>();
  let since: { spared: number; added: PiMessage[]; mark?: RecapMark; isCompacted?: boolean } = { spared: 0, added: [] };
  for (const entry of branch) {
    since.mark ??= markIn(entry);
    since.isCompacted ||= entry.type === "compaction";
    if (entry.type !== "message") continue;
    const { message } = entry;
    since.spared += sparedBy(message);
    if (!isSentReply(message)) {
      since.added.push(message);
      continue;
    }
    const key = `${message.provider}/${message.model}`;
    const model = models.get(key) ?? modelOf(message, context);
    models.set(key, model);
    const { spared, added, mark, isCompacted } = since;
    const last = requests.at(-1)?.prompt ?? 0;
    // A local server may report no usage, and seldom reports what it kept.
    const prompt = promptOf(message) || (mark ? mark.after : last + tokensOf(added));
    const kept = isPriced(model) || mark || isCompacted ? 0 : Math.min(last, prompt);
    requests.push({
      pricesAt: (size) => pricesOf(model, size),
      prompt,
      cached: message.usage.cacheRead || kept,
      output: message.usage.output,
      spared,
      isCompacted,
      recap: mark && { left: mark.before - prompt, wasWarm: mark.wasWarm },
    });
    since = { spared: 0, added: [message] };
  }
  return requests;
}
