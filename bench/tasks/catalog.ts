// Each task has a prompt, files, the exact files wanted, and a plan for each side. A plan yields the calls of one turn
// and gets their texts. Both sides know only the prompt, look before they change, and take the cheapest way that does;
// a change made through the shell is checked in the same command.
import { copyLines, insertAfter, moveLines, replace, replaceLines, setLine } from "../../test/support/rows.ts";
import { shownRows } from "../../test/support/shown-rows.ts";
import { functions, functionText, moduleWith, nameOf, region, testedProject } from "./project.ts";

const path = "src/store.js";

const bash = (command) => ["bash", { command }];
const grep = (pattern, more = {}) => ["grep", { pattern, path, ...more }];
const edit = (edits, file = path) => ["edit", { path: file, edits }];
const swap = (oldText, newText, file = path) => edit([{ oldText, newText }], file);
const rowWith = (text, wanted) => shownRows(text).find(({ content }) => content.includes(wanted));
/** The line numbers in the output of `grep -n`. */
const numbersIn = (text) => [...text.matchAll(/^(\d+):/gm)].map(([, line]) => Number(line));

/** A task on one file, which `make` gives before and after. */
const onOneFile = (make, before, after) => ({ files: { [path]: make(before) }, wanted: { [path]: make(after) } });

function changeConstant(name, lines, convert = (text) => text) {
  const [before, after] = ["const TIMEOUT_MS = 5000;", "const TIMEOUT_MS = 8000;"];
  return {
    name,
    prompt: `In ${path}, set TIMEOUT_MS to 8000.`,
    ...onOneFile((line) => convert(moduleWith(lines, `${line}\n`)), before, after),
    *ours() {
      const [found] = yield [grep("TIMEOUT_MS")];
      yield [edit([setLine(rowWith(found, before).anchor, after)])];
    },
    *stock() {
      yield [bash(`grep -n TIMEOUT_MS ${path}`)];
      yield [swap("TIMEOUT_MS = 5000", "TIMEOUT_MS = 8000")];
    },
  };
}

const smallFile = {
  name: "Read a 40-line file, change one line",
  prompt: `${path} has a misspelt word in a comment. Correct it.`,
  ...onOneFile((word) => moduleWith(40, `// Functions below ${word} a parcel.\n`), "recieve", "receive"),
  *ours() {
    yield [["read", { path }]];
    yield [edit([replace("recieve", "receive")])];
  },
  *stock() {
    yield [["read", { path }]];
    yield [swap("recieve", "receive")];
  },
};

function changeLookAlike(name, lines) {
  const target = functionText(900);
  return {
    name,
    prompt: `In ${path}, make the default limit 25 in ${nameOf(900)} only.`,
    ...onOneFile((text) => moduleWith(lines, text), target, target.replace("?? 10", "?? 25")),
    *ours() {
      const [body] = yield [["read", { path, symbol: nameOf(900) }]];
      yield [edit([setLine(rowWith(body, "?? 10").anchor, "  const limit = options.limit ?? 25;")])];
    },
    *stock() {
      const [body] = yield [bash(`grep -n -A20 ${nameOf(900)} ${path}`)];
      const line = /^(\d+)-.*\?\? 10/m.exec(body)[1];
      yield [bash(`sed -i '${line}s/10/25/' ${path} && sed -n ${line}p ${path}`)];
    },
  };
}

const longFunction = `export function settle(ledger) {\n  let total = 0;\n${Array.from({ length: 40 }, (_, n) => `  total += ledger.column${n} ?? 0;\n`).join("")}  return total;\n}\n`;
const shortFunction =
  "export function settle(ledger) {\n  return Object.values(ledger).reduce((a, b) => a + b, 0);\n}\n";

function replaceFunction(name, after) {
  return {
    name,
    prompt: after
      ? `In ${path}, replace the function settle with:\n${after}`
      : `In ${path}, delete the lines of the function settle.`,
    ...onOneFile((text) => moduleWith(5000, text), longFunction, after),
    *ours() {
      yield [["read", { path, symbol: "settle" }]];
      yield [edit([{ replace_symbol: { symbol: "settle", new_body: after } }])];
    },
    *stock() {
      const [body] = yield [bash(`grep -n -A60 'function settle' ${path}`)];
      const [first, last] = [numbersIn(body)[0], /^(\d+)-\}$/m.exec(body)[1]];
      const change = after ? `c\\\n${after.trimEnd().replaceAll("\n", "\\\n")}` : "d";
      yield [bash(`sed -i '${first},${last}${change}' ${path} && sed -n ${first - 1},${first + 3}p ${path}`)];
    },
  };
}

const replaceAll = {
  name: "Replace 100 occurrences",
  prompt: `In ${path}, rename options.limit to options.pageSize everywhere.`,
  ...onOneFile((name) => functions(0, 100).replaceAll("options.limit", name), "options.limit", "options.pageSize"),
  *ours() {
    yield [edit([replace("options.limit", "options.pageSize", true)])];
  },
  *stock() {
    yield [bash(`sed -i 's/options\\.limit\\b/options.pageSize/g' ${path} && grep -c options.pageSize ${path}`)];
  },
};

const modules = (make) =>
  Object.fromEntries([0, 1, 2, 3, 4].map((n) => [`src/part${n}.js`, moduleWith(200, `${make(n)}\n`, n * 20)]));

const renameAcrossFiles = {
  name: "Rename in 5 files",
  prompt: "Rename the function auditLog to recordAudit everywhere under src.",
  files: modules((n) => `auditLog("part ${n}");`),
  wanted: modules((n) => `recordAudit("part ${n}");`),
  // The shell is the cheapest way for both sides.
  *ours() {
    yield* this.stock();
  },
  *stock() {
    yield [bash("grep -rnw auditLog src")];
    yield [bash("sed -i 's/\\bauditLog\\b/recordAudit/g' src/*.js && grep -rc recordAudit src")];
  },
};

const changeEachFile = {
  name: "A different change in each of 5 files",
  prompt: "Each file under src has a RETRIES constant. Double each value.",
  files: modules((n) => `const RETRIES = ${n + 2};`),
  wanted: modules((n) => `const RETRIES = ${2 * (n + 2)};`),
  *ours() {
    const [found] = yield [grep("RETRIES", { path: "src" })];
    yield shownRows(found).map(({ anchor }, n) =>
      edit([setLine(anchor, `const RETRIES = ${2 * (n + 2)};`)], `src/part${n}.js`),
    );
  },
  *stock() {
    yield [bash("grep -rn RETRIES src")];
    yield [0, 1, 2, 3, 4].map((n) => swap(`RETRIES = ${n + 2}`, `RETRIES = ${2 * (n + 2)}`, `src/part${n}.js`));
  },
};

const insertLine = {
  name: "Insert a line",
  prompt: `In ${path}, add the line "const RETRIES = 3;" right below TIMEOUT_MS.`,
  ...onOneFile((added) => moduleWith(300, `const TIMEOUT_MS = 5000;\n${added}`), "", "const RETRIES = 3;\n"),
  *ours() {
    const [found] = yield [grep("TIMEOUT_MS")];
    yield [edit([insertAfter(shownRows(found)[0].anchor, "const RETRIES = 3;")])];
  },
  *stock() {
    yield [bash(`grep -n TIMEOUT_MS ${path}`)];
    yield [swap("= 5000;", "= 5000;\nconst RETRIES = 3;")];
  },
};

function transferRegion(verb, lines) {
  const [block, mark] = [region("reports", lines), "// #region legacy\n"];
  const around = (top, bottom) => functions(0, 10) + top + functions(10, 10) + mark + bottom + functions(20, 10);
  return {
    name: `${verb} ${lines.toLocaleString("en-US")} lines`,
    prompt: `In ${path}, ${verb.toLowerCase()} the region "reports", with its two marker lines, to right below the line "${mark.trim()}".`,
    files: { [path]: around(block, "") },
    wanted: { [path]: around(verb === "Copy" ? block : "", block) },
    *ours() {
      const [found] = yield [grep("region")];
      const [start, end, after] = shownRows(found).map(({ anchor }) => anchor);
      yield [edit([(verb === "Copy" ? copyLines : moveLines)(start, end, after)])];
    },
    *stock() {
      const [start, end, after] = numbersIn((yield [bash(`grep -n region ${path}`)])[0]);
      yield [
        bash(
          `sed -i '${start}h;${start + 1},${end}H;${verb === "Copy" ? "" : `${start},${end}d;`}${after}G' ${path} && grep -n region ${path}`,
        ),
      ];
    },
  };
}

const moveToOtherFile = {
  name: "Move 300 lines to another file",
  prompt: `Move the region "reports", with its two marker lines, from ${path} to the end of src/reports.js.`,
  files: { [path]: moduleWith(200, region("reports", 300)), "src/reports.js": "// Reports.\n" },
  wanted: { [path]: moduleWith(200, ""), "src/reports.js": `// Reports.\n${region("reports", 300)}` },
  *ours() {
    const [found, target] = yield [grep("region"), ["read", { path: "src/reports.js" }]];
    const [start, end] = shownRows(found).map(({ anchor }) => anchor);
    yield [edit([moveLines(start, end, shownRows(target).at(-1).anchor, path)], "src/reports.js")];
  },
  *stock() {
    const [start, end] = numbersIn((yield [bash(`grep -n region ${path}; tail -3 src/reports.js`)])[0]);
    yield [
      bash(
        `sed -n ${start},${end}p ${path} >> src/reports.js && sed -i ${start},${end}d ${path} && grep -n region src/*.js`,
      ),
    ];
  },
};

const deleteRegion = {
  name: "Delete 100 lines",
  prompt: `In ${path}, delete the region "reports" with its two marker lines.`,
  ...onOneFile((text) => moduleWith(200, text), region("reports", 100), ""),
  *ours() {
    const [start, end] = shownRows((yield [grep("region")])[0]);
    yield [edit([replaceLines(start.anchor, end.anchor, "")])];
    // The lines between the two hits were never shown.
    yield [["edit", { path, retry: true }]];
  },
  *stock() {
    const [start, end] = numbersIn((yield [bash(`grep -n region ${path}`)])[0]);
    yield [bash(`sed -i ${start},${end}d ${path} && sed -n ${start - 1},${start}p ${path}`)];
  },
};

const invisibleUnicode = {
  name: "A line with invisible Unicode",
  prompt: `In ${path}, make the GREETING line exactly: const GREETING = "Welcome back";`,
  ...onOneFile((text) => moduleWith(300, `const GREETING = "${text}";\n`), "Hello\u00a0the\u200bre", "Welcome back"),
  *ours() {
    const [found] = yield [grep("GREETING")];
    yield [edit([setLine(shownRows(found)[0].anchor, 'const GREETING = "Welcome back";')])];
  },
  *stock() {
    const [line] = numbersIn((yield [bash(`grep -n GREETING ${path}`)])[0]);
    yield [bash(`sed -i '${line}c const GREETING = "Welcome back";' ${path} && sed -n ${line}p ${path}`)];
  },
};

function fixTest(count) {
  const [file, run] = ["src/money.js", bash("npm test")];
  return {
    name: `Fix the failing test among ${count}`,
    prompt: "npm test fails. Mend the source by changing one word, and run npm test again.",
    runsTests: true,
    files: testedProject(count - 1, "floor"),
    wanted: testedProject(count - 1, "round"),
    *ours() {
      yield [run];
      yield [["read", { path: file }]];
      yield [edit([replace("floor", "round")], file)];
      yield [run];
    },
    *stock() {
      yield [run];
      yield [["read", { path: file }]];
      yield [swap("floor", "round", file)];
      // Having seen how long the output is, a careful model asks only for the totals.
      yield [bash("npm test | tail -8")];
    },
  };
}

/** After the first turn, someone else applies `drift` to the file. */
function withDrift(name, drift) {
  const task = changeConstant(name, 300);
  return {
    ...task,
    drift: { [path]: drift(task.files[path]) },
    wanted: { [path]: drift(task.wanted[path]) },
    *ours() {
      const change = (shown) => {
        const { anchor, content } = rowWith(shown, "TIMEOUT_MS");
        return [edit([setLine(anchor, content.replace("5000", "8000"))])];
      };
      const [answer] = yield change((yield [grep("TIMEOUT_MS")])[0]);
      if (answer.startsWith("Nothing was written")) yield change(answer);
    },
  };
}

export const TASKS = [
  smallFile,
  changeConstant("Change one line of 300", 300),
  changeConstant("Change one line of 5,000", 5000),
  changeConstant("Change one line of a CRLF file", 300, (text) => text.replaceAll("\n", "\r\n")),
  insertLine,
  invisibleUnicode,
  changeLookAlike("One of 30 look-alike lines", 300),
  changeLookAlike("A line of a function in a 5,000-line file", 5000),
  replaceFunction("Rewrite a function in a 5,000-line file", shortFunction),
  replaceFunction("Delete a function in a 5,000-line file", ""),
  replaceAll,
  renameAcrossFiles,
  changeEachFile,
  ...[10, 100, 1000].map((lines) => transferRegion("Move", lines)),
  ...[10, 1000].map((lines) => transferRegion("Copy", lines)),
  moveToOtherFile,
  deleteRegion,
  fixTest(40),
  fixTest(400),
  withDrift("Drift: lines added above", (text) => `// Licensed under MIT.\n\n${text}`),
  withDrift("Drift: the line itself changed", (text) => text.replace(/(TIMEOUT_MS = \d+;)/, "$1 // per request")),
  withDrift("Drift: lines added below", (text) => `${text}// The end.\n`),
];
