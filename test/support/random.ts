/** A seeded generator (mulberry32), for simulations whose next step depends on the product's last answer. */
export function createRandom(seed) {
  let state = seed >>> 0;
  function next() {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { int, chance: (probability) => next() < probability, pick: (items) => items[int(0, items.length - 1)] };
}
