// Captures a real Pi, with a scripted model, as docs/images/terminal.png. Needs tmux, rsvg-convert and DejaVu Sans Mono.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { UTF8 } from "../src/text/encoding.ts";
import { TextFile } from "../src/text/text-file.ts";
import { extensionPath, makeProject, piCliPath, repoRoot } from "../test/support/project.ts";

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
    ".tmux.conf": "set -g extended-keys on\n",
    ".pi/agent/settings.json": '{"theme":"dark"}',
    "script.json": JSON.stringify({ [PROMPT]: SCRIPT }),
  });
  const { PATH } = process.env;
  const env = { PATH, HOME: home, PI_OFFLINE: "1", COLORTERM: "truecolor", SCRIPTED_MODEL_FILE: "../script.json" };
  const tmux = (...args) => execFileSync("tmux", ["-u", "-S", join(home, "tmux"), ...args], { encoding: "utf8", env });
  const shown = async (text) => {
    for (let tries = 0; !tmux("capture-pane", "-p").includes(text); tries++) {
      if (tries > 600) throw new Error(`Pi did not show "${text}":\n${tmux("capture-pane", "-p")}`);
      await setTimeout(100);
    }
  };
  const model = ["-e", join(repoRoot, "test/support/scripted-model.ts"), "--model", "scripted/scripted"];
  const pi = [process.execPath, piCliPath, "-e", extensionPath, ...model, PROMPT];
  tmux("new-session", "-d", "-x", String(COLUMNS), "-y", "55", "-c", join(home, "shop"), ...pi);
  try {
    await shown("was refused.");
    tmux("send-keys", "C-o");
    await shown("6   return total * 0.19");
    await setTimeout(500);
    return tmux("capture-pane", "-p", "-e", "-N");
  } finally {
    tmux("kill-server");
    rmSync(home, { recursive: true });
  }
}

function restyle(style, codes) {
  while (codes.length > 0) {
    const code = codes.shift();
    if (code === 0) style = {};
    if (code === 1 || code === 22) style.bold = code === 1;
    if (code === 7 || code === 27) style.inverse = code === 7;
    if (code === 39 || code === 49) style[code === 39 ? "ink" : "paper"] = undefined;
    if (code === 38 || code === 48) style[code === 38 ? "ink" : "paper"] = `rgb(${codes.splice(0, 4).slice(1)})`;
  }
  return style;
}

/** The screen from the prompt down, without Pi's opening notes. */
function toSvg(screen) {
  const rows = screen.split("\n");
  const first = rows.findIndex((row) => row.includes(PROMPT)) - 1;
  const last = rows.findLastIndex((row) => row.includes("scripted"));
  const [boxes, letters] = [[], []];
  let style = {};
  for (const [index, row] of rows.entries()) {
    let x = 0;
    const y = (index - first) * CELL_HEIGHT;
    for (const [, codes, char] of row.matchAll(/\p{Cc}\[([\d;]*)m|(.)/gu)) {
      if (char === undefined) {
        style = restyle(style, codes.split(";").map(Number));
        continue;
      }
      const colors = [style.ink ?? INK, style.paper ?? PAPER];
      const [ink, paper] = style.inverse ? colors.reverse() : colors;
      const weight = style.bold ? "bold" : "normal";
      boxes.push(`<rect x="${x}" y="${y}" width="${CELL_WIDTH}" height="${CELL_HEIGHT}" fill="${paper}"/>`);
      letters.push(
        `<text x="${x}" y="${y + 14}" fill="${ink}" font-weight="${weight}">&#${char.codePointAt(0)};</text>`,
      );
      x += CELL_WIDTH;
    }
  }
  const size = `width="${COLUMNS * CELL_WIDTH}" height="${(last - first + 1) * CELL_HEIGHT}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono" font-size="15">${boxes.join("")}${letters.join("")}</svg>`;
}

execFileSync("rsvg-convert", ["-b", PAPER, "-o", join(repoRoot, "docs/images/terminal.png")], {
  input: toSvg(await capture()),
});
