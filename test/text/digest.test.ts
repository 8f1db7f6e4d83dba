import { expect, test } from "vitest";
import { digestAfter, digestOf } from "../../src/text/digest.ts";
import { createRandom } from "../support/random.ts";

test("a digest that goes on from an earlier content's is that of the whole", () => {
  const random = createRandom(1);
  let earlier = Buffer.alloc(2 ** 20, "a");
  expect(digestAfter(earlier)).toBe(digestOf(earlier));
  for (let round = 0; round < 40; round++) {
    const at = random.pick([random.int(0, earlier.length), 2 ** 18 * random.int(0, 4)]);
    const rest = random.pick([[], [Buffer.alloc(random.int(1, 2 ** 19), `${round}`)], [earlier.subarray(at + 1)]]);
    const bytes = Buffer.concat([earlier.subarray(0, at), ...rest]);
    expect(digestAfter(bytes, earlier)).toBe(digestOf(bytes));
    earlier = bytes;
  }
});
