// Captures a real Pi, with a scripted model, as docs/images/terminal.png. Needs rsvg-convert and DejaVu Sans Mono.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { UTF8 } from "../src/text/encoding.ts";
import { TextFile } from "../src/text/text-file.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../test/support/project.ts";
import { openTerminal } from "../test/support/terminal.ts";

const [COLUMNS, CELL_WIDTH, CELL_HEIGHT, INK, PAPER] = [88, 9, 19, "#d4d4d4", "#18181e"];
const CART = `export function shipping(total: number) {
  return total > 50 ? 0 : 4.99;
}

export function tax(total: number) {
  return total * 0.19;
}
`;
const cart = new TextFile(Buffer.from(CART), UTF8);
const call = (name, args) => ({ calls: [[name, args]] });
const setLine = (line, new_text) =>
  call("edit", { path: "cart.ts", edits: [{ set_line: { anchor: `${line}:${cart.hash(line - 1)}`, new_text } }] });
const PROMPT = "Ship free from 40, and round the tax.";
const SCRIPT = [
  call("grep", { pattern: "return total" }),
  setLine(2, "  return total >= 40 ? 0 : 4.99;"),
  call("bash", { command: "sed -i s/0.19/0.21/ cart.ts  # the file changes under the model" }),
  setLine(6, "  return Math.round(total * 0.19);"),
  { text: "The tax rate changed since I saw it, so that edit was refused." },
];

async function capture() {
  const home = makeProject({
    "shop/cart.ts": CART,
    ".pi/agent/settings.json": '{"theme":"dark"}',
    "script.json": JSON.stringify({ [PROMPT]: SCRIPT }),
  });
  const { PATH } = process.env;
  const env = { PATH, HOME: home, PI_OFFLINE: "1", COLORTERM: "truecolor", SCRIPTED_MODEL_FILE: "../script.json" };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, PROMPT];
  const terminal = openTerminal(pi, { cwd: join(home, "shop"), env, columns: COLUMNS, rows: 55 });
  try {
    await terminal.shows("was refused.");
    terminal.press("C-o");
    await terminal.shows("6   return total * 0.19");
    await setTimeout(500);
    return terminal.lines();
  } finally {
    await terminal.kill();
    rmSync(home, { recursive: true });
  }
}

const hex = (color) => `#${color.toString(16).padStart(6, "0")}`;

/** The screen from the prompt down, without Pi's opening notes. */
function toSvg(lines) {
  const first = lines.findIndex((line) => line.translateToString().includes(PROMPT)) - 1;
  const last = lines.findLastIndex((line) => line.translateToString().includes("scripted"));
  const [boxes, letters] = [[], []];
  for (const [index, line] of lines.slice(first, last + 1).entries()) {
    for (let column = 0; column < COLUMNS; column++) {
      const [cell, x, y] = [line.getCell(column), column * CELL_WIDTH, index * CELL_HEIGHT];
      const colors = [cell.isFgRGB() ? hex(cell.getFgColor()) : INK, cell.isBgRGB() ? hex(cell.getBgColor()) : PAPER];
      const [ink, paper] = cell.isInverse() ? colors.reverse() : colors;
      const weight = cell.isBold() ? "bold" : "normal";
      boxes.push(`<rect x="${x}" y="${y}" width="${CELL_WIDTH}" height="${CELL_HEIGHT}" fill="${paper}"/>`);
      letters.push(
        `<text x="${x}" y="${y + 14}" fill="${ink}" font-weight="${weight}">&#${cell.getCode() || 32};</text>`,
      );
    }
  }
  const size = `width="${COLUMNS * CELL_WIDTH}" height="${(last - first + 1) * CELL_HEIGHT}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="15">${boxes.join("")}${letters.join("")}</svg>`;
}

execFileSync("rsvg-convert", ["-b", PAPER, "-o", join(repoRoot, "docs/images/terminal.png")], {
  input: toSvg(await capture()),
});
