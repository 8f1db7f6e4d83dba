// Generated source files for the tasks.
const NOUNS = ["order", "invoice", "customer", "parcel", "refund", "coupon", "account", "shipment", "ticket", "review"];
const VERBS = ["load", "check", "price", "merge", "export", "archive", "rank"];

export const nameOf = (n) =>
  `${VERBS[n % VERBS.length]}${NOUNS[n % NOUNS.length].replace(/^./, (c) => c.toUpperCase())}${n}`;

/** Ten lines, most of which every other function has too. */
export function functionText(n) {
  const noun = NOUNS[n % NOUNS.length];
  return `export function ${nameOf(n)}(${noun}, options) {
  if (!${noun}) {
    return null;
  }
  const limit = options.limit ?? 10;
  const items = ${noun}.items.slice(0, limit);
  return { id: ${noun}.id, count: items.length, weight: ${n} };
}
// ---

`;
}

export const functions = (first, count) => Array.from({ length: count }, (_, n) => functionText(first + n)).join("");

/** A module of `lines` lines with `middle` halfway down. */
export function moduleWith(lines, middle, first = 0) {
  const half = Math.round(lines / 20);
  return functions(first, half) + middle + functions(first + half, half);
}

export const region = (name, lines) => `// #region ${name}\n${functions(1000, lines / 10)}// #endregion ${name}\n`;

/** A project on Node's test runner with `count` passing cases, and one that fails until `rounding` is mended. */
export function testedProject(count, rounding) {
  return {
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
    "src/money.js": `export const toCents = (amount) => Math.${rounding}(amount * 100);\nexport const add = (a, b) => a + b;\n`,
    "test/money.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { add, toCents } from "../src/money.js";

test("toCents in src/money.js rounds to the nearest cent", () => assert.equal(toCents(0.29), 29));
for (let n = 0; n < ${count}; n++) test(\`adds \${n} cents to a balance\`, () => assert.equal(add(n, 1), n + 1));
`,
  };
}
