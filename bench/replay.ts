// `npm run bench:replay -- SESSION.jsonl...`: the bill of stored Pi sessions, with stock Pi's tools and with ours.
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { sumOf } from "./bill.ts";
import { costOf, pricesWith } from "./replay/cache.ts";
import { replay } from "./replay/run.ts";
import { shapeOf } from "./replay/shape.ts";
import { NO_RECAP } from "./sides.ts";
import { isolate, printTable, times } from "./support.ts";

const USAGE = `Usage: npm run -s bench:replay -- [OPTIONS] SESSION.jsonl...

  --cache-read LIST  Prices of a cache read, as shares of the input price (0.1,0.05,0.025)
  --keep N           Replies that a recap leaves whole
  --window N         The model's window in tokens (200000)
  --margin N         Lines on each side of an edit that the model reads when they have left its context (40)
  --same-lines       Read all of a large file, where our read would give its start and a map

No recorded command is run, and no file outside the temp folder is touched.`;

const flag = { type: "string" };
const { values, positionals: paths } = parseArgs({
  allowPositionals: true,
  options: { "cache-read": flag, keep: flag, window: flag, margin: flag, "same-lines": { type: "boolean" } },
});
const cacheReads = (values["cache-read"] ?? "0.1,0.05,0.025").split(",").map(Number);
const [window, margin] = [Number(values.window ?? 200_000), Number(values.margin ?? 40)];
if (paths.length === 0 || ![...cacheReads, window, margin, Number(values.keep ?? 1)].every((value) => value > 0)) {
  console.error(USAGE);
  process.exit(1);
}
const shapes = paths.map((path) => [basename(path, ".jsonl"), shapeOf(resolve(process.env.INIT_CWD ?? "", path))]);
isolate();
if (values.keep) process.env.PI_HASHLINE_RECAP_KEEP_REPLIES = values.keep;

/** The bill up to each step of the stored session. */
function billsOf({ usages }, cacheRead) {
  const bills = new Map();
  let bill = 0;
  for (const usage of usages) {
    bill += costOf(usage, pricesWith(cacheRead));
    bills.set(usage.step, bill);
  }
  return { bill, bills };
}

const rows = new Map(cacheReads.map((cacheRead) => [cacheRead, []]));
for (const [name, shape] of shapes) {
  const options = { window, margin, sameLines: values["same-lines"] };
  const runs = { stock: await replay(shape, "stock", options), off: await replay(shape, NO_RECAP, options) };
  for (const cacheRead of cacheReads) {
    const run = await replay(shape, "hashed", { ...options, cacheRead });
    const [stock, off, on] = [runs.stock, runs.off, run].map((one) => billsOf(one, cacheRead));
    const worst = Math.max(...[...on.bills].map(([step, bill]) => bill / off.bills.get(step)));
    rows.get(cacheRead).push({
      ...run,
      name,
      worst,
      stock: stock.bill,
      off: off.bill,
      on: on.bill,
      requests: run.usages.length,
      stockRequests: runs.stock.usages.length,
      stockStored: runs.stock.stored,
      stockCompactions: runs.stock.compactions,
    });
  }
}

for (const [cacheRead, sessions] of rows) {
  const rowOf = (name, some) => {
    const ratio = (field, base) => times(sumOf(some, field) / sumOf(some, base));
    const counts = (...fields) => fields.map((field) => sumOf(some, field)).join(" / ");
    const worst = `${Math.max(...some.map((one) => one.worst)).toFixed(3)}x`;
    const bills = [sumOf(some, "stock"), ratio("off", "stock"), `**${ratio("on", "stock")}**`, worst];
    const events = [sumOf(some, "recaps"), counts("stockCompactions", "compactions")];
    return [name, counts("stockRequests", "requests"), ...bills, ...events, ratio("stored", "stockStored")];
  };
  printTable(
    `A cache read at ${cacheRead} of the input price`,
    ["Session", "Requests", "Stock's bill", "Recap off", "Recap on", "Worst", "Recaps", "Compactions", "Stored"],
    [...sessions.map((one) => rowOf(one.name, [one])), rowOf("**All**", sessions)],
  );
}
console.log("\nPairs are stock / ours. Worst is the most that the bill so far ever was against the recap off.");
console.log("Every edit and write left the right bytes.");
