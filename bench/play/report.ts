import { billOf, sumOf } from "../bill.ts";
import { NO_RECAP, SIDES } from "../sides.ts";
import { printTable, times } from "../support.ts";
import { filesOf } from "./store.ts";

const FIGURES = { Turns: "turns", Calls: "calls", Failed: "failed", Sent: "sent", Written: "written", Bill: "bill" };
const figuresOf = (sessions) => Object.values(FIGURES).map((field) => Math.round(sumOf(sessions, field)));
const tasksOf = (sessions) => JSON.stringify(sessions.map(({ task }) => task).sort());

function printParts(side, sessions) {
  const parts = sessions.flatMap((session) => session.parts);
  const row = (name, some) => [
    name,
    ...["tokens", "first", "reread", "bill"].map((field) => Math.round(sumOf(some, field))),
    `${Math.round((100 * sumOf(some, "bill")) / sumOf(parts, "bill"))}%`,
  ];
  const sources = [...Map.groupBy(parts, ({ source }) => source)];
  sources.sort(([, one], [, other]) => sumOf(other, "bill") - sumOf(one, "bill"));
  printTable(
    `Where the bill went: ${side}`,
    ["Source", "Tokens", "Sent or written", "Re-read", "Bill", "Share"],
    [...sources, ["**All**", parts]].map(([name, some]) => row(name, some)),
  );
}

export function printReport(records) {
  const sessions = records.map((record) => ({ ...record, ...billOf(record.turns) }));
  printTable(
    "Sessions",
    ["Session", "Tools", ...Object.keys(FIGURES), "State", "Transcript"],
    sessions.map((one) => [one.id, one.tools, ...figuresOf([one]), one.ended ?? "open", filesOf(one.id).transcript]),
  );

  const played = Object.groupBy(
    sessions.filter(({ turns }) => turns > 0),
    ({ tools }) => tools,
  );
  const sides = [...SIDES, NO_RECAP].filter((side) => played[side]);
  const againstStock = (some) =>
    tasksOf(some) === tasksOf(played.stock ?? [])
      ? times(sumOf(some, "bill") / sumOf(played.stock, "bill"))
      : "not the same tasks";
  if (sides.length > 1) {
    printTable(
      "Sides",
      ["Tools", "Sessions", ...Object.keys(FIGURES), "Against stock"],
      sides.map((side) => [side, played[side].length, ...figuresOf(played[side]), againstStock(played[side])]),
    );
  }
  for (const side of sides) printParts(side, played[side]);
}
