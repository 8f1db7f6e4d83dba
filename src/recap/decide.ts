// Whether a recap pays now. Sizes are in tokens, and money is in the unit of the prices.

/** For one token. */
export interface Prices {
  /** Sent for the first time, or again after the cache has lost it. */
  write: number;
  /** Sent again, from the cache. */
  read: number;
  output: number;
}

export interface Situation {
  prices: Prices;
  /** The provider still has the last request. */
  isWarm: boolean;
  /** The replies that the context has held, in the recap or whole. */
  replies: number;
  /** By how much this recap would shorten the request. */
  leaving: number;
  /** In how many requests, this one too, the average one of those tokens has been sent since it could have left. */
  overdue: number;
  /** The request after it. */
  remaining: number;
  /** Of those, what it would turn from a cache read into a write. */
  rewritten: number;
  /** The size at which the host compacts. */
  limit: number;
  compacts: boolean;
  /** The session's bill so far, and what it would be with no recap. */
  spent: number;
  spentWithout: number;
}

/** A short task ends before a recap could pay. */
const MIN_REPLIES = 20;
const MIN_LEAVING = 4000;
/** The most that a session can lose by ending right after a recap. We promise 5%, and the sizes are estimates. */
const STAKE = 0.045;
/** After a recap the model looks some things up again. */
const LOOKING_AGAIN = { requests: 1, sent: 1500, written: 100 };
/** Past this share of the limit the recap itself is the load, and only the host's summary can shorten that. */
const MAX_FILL = 0.6;

/** Whether a recap can stand in for the host's compaction. */
export const makesRoom = ({ remaining, limit }: Pick<Situation, "remaining" | "limit">) =>
  remaining <= MAX_FILL * limit;

export function pays(situation: Situation): boolean {
  const { prices, isWarm, replies, leaving, remaining, rewritten, overdue, spent, spentWithout } = situation;
  if (leaving < MIN_LEAVING || (situation.compacts && !makesRoom(situation))) return false;
  if (leaving + remaining > situation.limit) return true;
  if (replies < MIN_REPLIES) return false;
  const carrying = isWarm ? prices.read : prices.write;
  const cost =
    rewritten * (prices.write - carrying) +
    LOOKING_AGAIN.requests * remaining * prices.read +
    LOOKING_AGAIN.sent * prices.write +
    LOOKING_AGAIN.written * prices.output;
  const loss = cost - leaving * carrying;
  if (loss <= 0) return true;
  // Old text has piled up with each request. The bill is least if it goes when carrying it has cost as much as one recap.
  const carried = prices.read * leaving * overdue;
  return carried >= cost && spent + loss <= (1 + STAKE) * spentWithout;
}
