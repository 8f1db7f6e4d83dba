// What a session costs with a prompt cache, in units of one uncached input token.
const PRICES = { sent: 1.25, written: 6.25 };
const REREAD_PRICE = 0.1;
export const DECLARATIONS = "Prompt and tools";

export const sumOf = (items, field) => items.reduce((sum, item) => sum + Number(item[field]), 0);

/** The bill of the turns that turns.ts counts, and its parts: what each source cost at first and in later turns. */
export function billOf(turns) {
  const parts = turns.flatMap((turn, at) =>
    Object.entries(PRICES).flatMap(([kind, price]) =>
      Object.entries(turn[kind]).map(([source, tokens]) => {
        // A recap is counted as sending all but the prompt and tools anew.
        const recapAt = turns.findIndex(({ isRecap }, later) => isRecap && later > at && source !== DECLARATIONS);
        const end = recapAt === -1 ? turns.length : recapAt;
        const [first, reread] = [tokens * price, tokens * REREAD_PRICE * (end - 1 - at)];
        return { kind, source, tokens, first, reread, bill: first + reread };
      }),
    ),
  );
  const tokens = (wanted) =>
    sumOf(
      parts.filter(({ kind }) => kind === wanted),
      "tokens",
    );
  return { turns: turns.length, sent: tokens("sent"), written: tokens("written"), bill: sumOf(parts, "bill"), parts };
}
