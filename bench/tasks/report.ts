import { sumOf } from "../bill.ts";
import { SIDES } from "../sides.ts";
import { printTable, times } from "../support.ts";

function rowOf(name, results) {
  const sum = (side, field) =>
    sumOf(
      results.map((result) => result[side]),
      field,
    );
  const each = (show) => SIDES.map(show).join(" / ");
  const figures = ["turns", "written", "sent", "bill"].map((field) =>
    each((side) => Math.round(sum(side, field)).toLocaleString("en-US")),
  );
  const ratios = ["hashed", "numbered"].map((side) => times(sum(side, "bill") / sum("stock", "bill")));
  return [name, ...figures, ...ratios, each((side) => `${sum(side, "exact")}`)];
}

/** `results` holds `{ task, stock, hashed, numbered }`. */
export function printTasks(title, results) {
  const rows = results.map((result) => rowOf(result.task.name, [result]));
  rows.push(rowOf(`**All ${results.length} tasks**`, results));
  const withoutTests = results.filter(({ task }) => !task.runsTests);
  if (withoutTests.length < results.length && withoutTests.length > 0) {
    rows.push(rowOf(`**The ${withoutTests.length} without test runs**`, withoutTests));
  }
  printTable(
    `${title} (${SIDES.join(" / ")})`,
    ["Task", "Turns", "Written", "Sent", "Bill", "Hashed", "Numbered", "Solved"],
    rows,
  );
}
