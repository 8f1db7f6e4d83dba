import { expect, it } from "vitest";
import { fuzzedText, SCANNERS } from "./scanner-fuzz.ts";

it.each(Object.keys(SCANNERS))("the %s scanner keeps its promises on damaged text", async (scanner) => {
  for (let seed = 1; seed <= 150; seed++) {
    const check = async () => SCANNERS[scanner].check(fuzzedText(scanner, seed, seed === 150));
    await expect(check(), `seed ${seed}`).resolves.toBeUndefined();
  }
});
