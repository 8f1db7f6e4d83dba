import { printTable, times } from "../support.ts";

const total = ({ input, output }) => input + output;

function summed(name, results) {
  const sum = (side) =>
    Object.fromEntries(
      ["calls", "input", "output", "exact"].map((field) => [
        field,
        results.reduce((all, one) => all + Number(one[side][field]), 0),
      ]),
    );
  return { name: `**${name}**`, count: results.length, ours: sum("ours"), stock: sum("stock") };
}

/** `results` holds `{ task, ours, stock }`. */
export function printTasks(title, results) {
  const withoutTests = results.filter(({ task }) => !task.runsTests);
  const sums = [
    summed("All tasks", results),
    ...(withoutTests.length < results.length && withoutTests.length > 0
      ? [summed("Without the test runs", withoutTests)]
      : []),
  ];
  const rows = [...results.map(({ task, ...sides }) => ({ name: task.name, ...sides })), ...sums].map(
    ({ name, count, ours, stock }) => {
      const both = (show) => `${show(ours)} / ${show(stock)}`;
      const numbers = ["calls", "output", "input"].map((field) => both((side) => side[field].toLocaleString("en-US")));
      return [
        name,
        ...numbers,
        times(total(ours) / total(stock)),
        both(({ exact }) => (count ? `${exact} of ${count}` : exact ? "yes" : "NO")),
      ];
    },
  );
  printTable(
    `${title} (ours / stock)`,
    ["Task", "Calls", "Output tokens", "Input tokens", "Ratio", "Exact bytes"],
    rows,
  );
}
