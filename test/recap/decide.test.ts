import * as fc from "fast-check";
import { expect, it } from "vitest";
import { account } from "../../src/recap/account.ts";
import { pays } from "../../src/recap/decide.ts";

const [BASE, KEEP] = [1500, 10];
const ROOM = { limit: Number.POSITIVE_INFINITY, kept: 0, compacts: true };
const sum = (replies, field) => replies.reduce((total, reply) => total + reply[field], 0);

/** The bill after each request, worked out apart from the product's own account. */
function bills(replies, prices, isOn) {
  const [requests, totals] = [[], []];
  let [cut, last, total] = [0, 0, 0];
  for (const [at, { isWarm }] of replies.entries()) {
    const past = replies.slice(0, at);
    const sizeWith = (count) => BASE + sum(past, "said") + sum(past.slice(count), "result");
    const next = Math.max(cut, at - KEEP);
    const leaving = sizeWith(cut) - sizeWith(next);
    const remaining = sizeWith(next);
    const situation = { prices, isWarm, replies: at, leaving, remaining, rewritten: last - leaving - BASE };
    const overdue = past.slice(cut, next).reduce((all, { result }, index) => all + result * (next - cut - index), 0);
    const isRecap = isOn && pays({ ...situation, overdue: overdue / leaving, ...ROOM, ...account(requests, ROOM) });
    if (isRecap) cut = next;
    const prompt = sizeWith(cut);
    const cached = !isWarm ? 0 : isRecap ? BASE : last;
    const output = replies[at].said;
    const recap = isRecap ? { left: leaving, wasWarm: isWarm } : undefined;
    requests.push({ pricesAt: () => prices, prompt, cached, output, spared: 0, recap });
    total += cached * prices.read + (prompt - cached) * prices.write + output * prices.output;
    totals.push(total);
    last = prompt;
  }
  return { totals, estimate: account(requests, ROOM) };
}

const reply = fc.record({
  said: fc.integer({ min: 20, max: 600 }),
  result: fc.oneof({ weight: 9, arbitrary: fc.nat(1500) }, { weight: 1, arbitrary: fc.nat(20_000) }),
  isWarm: fc.nat(40).map((n) => n !== 20),
});

it.each([0.1, 0.05, 0.025])("at a cache price of %f, no session costs over 1.05x wherever it ends", async (read) => {
  const prices = { write: 1.25, read, output: 5 };
  const check = (replies) => {
    const [on, off] = [bills(replies, prices, true), bills(replies, prices, false)];
    expect(Math.max(...on.totals.map((total, at) => total / off.totals[at]))).toBeLessThanOrEqual(1.05);
    expect(on.estimate.spentWithout / off.totals.at(-1)).toBeCloseTo(1, 5);
  };
  await fc.assert(fc.property(fc.array(reply, { minLength: 30, maxLength: 200, size: "max" }), check), {
    seed: 1,
    numRuns: 30,
  });
});

it("a long, even session costs under a third at the usual prices", () => {
  const even = Array(400).fill({ said: 60, result: 800, isWarm: true });
  const [on, off] = [true, false].map((isOn) => bills(even, { write: 1.25, read: 0.1, output: 5 }, isOn).totals.at(-1));
  expect(on / off).toBeLessThan(1 / 3);
});

it("the bill with no recap counts the compactions that the host would have made", () => {
  const request = { pricesAt: () => ({ write: 1.25, read: 0.1, output: 5 }), prompt: 5000, cached: 5000, output: 0 };
  const requests = Array(1000).fill({ ...request, spared: 1000 });
  const { spentWithout } = account(requests, { limit: 100_000, kept: 20_000 });
  // The context would swing between about 25,000 and 100,000 tokens, and not grow to a million.
  expect(spentWithout / 1000).toBeGreaterThan(0.1 * 55_000);
  expect(spentWithout / 1000).toBeLessThan(0.1 * 100_000);
});
