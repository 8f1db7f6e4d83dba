// A real program on a real pseudo-terminal, whose screen an emulator keeps.
import { setTimeout as sleep } from "node:timers/promises";
import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

const NAMED_KEYS = {
  Enter: "\r",
  Escape: "\x1b",
  Tab: "\t",
  BSpace: "\x7f",
  Space: " ",
  Up: "\x1b[A",
  Down: "\x1b[B",
  Right: "\x1b[C",
  Left: "\x1b[D",
};

/** A name from the table above, `C-x` for Ctrl+X, or text. */
function bytesOf(key) {
  if (/^C-[a-z]$/.test(key)) return String.fromCharCode(key.charCodeAt(2) - 96);
  return NAMED_KEYS[key] ?? key;
}

export function openTerminal([program, ...args], { cwd, env = process.env, columns = 80, rows = 40 } = {}) {
  const size = { cols: columns, rows };
  const emulator = new xterm.Terminal({ ...size, scrollback: 10_000, allowProposedApi: true });
  const child = spawn(program, args, { ...size, name: "xterm-256color", cwd, env });
  const seen = { raw: "", title: "", rang: false, ended: false };
  child.onData((data) => {
    seen.raw += data;
    emulator.write(data);
  });
  // Programs ask the terminal what it can do, and wait for the answer.
  emulator.onData((reply) => seen.ended || child.write(reply));
  emulator.onTitleChange((title) => Object.assign(seen, { title }));
  emulator.onBell(() => Object.assign(seen, { rang: true }));
  const exited = new Promise((resolve) =>
    child.onExit((status) => {
      seen.ended = true;
      emulator.write("", () => resolve(status));
    }),
  );

  const lines = () =>
    Array.from({ length: emulator.buffer.active.length }, (_, y) => emulator.buffer.active.getLine(y));
  const terminal = {
    pid: child.pid,
    /** Resolves to `{ exitCode, signal }`. */
    exited,
    /** The emulator's lines, scrollback first, with the colours of their cells. */
    lines,
    /** The text of the scrollback and the screen. */
    screen: () =>
      `${lines()
        .map((line) => line.translateToString().trimEnd())
        .join("\n")}\n`,
    /** Everything that the program wrote. */
    raw: () => seen.raw,
    title: () => seen.title,
    rang: () => seen.rang,
    /** Waits for a string or a pattern to be on the screen. */
    async shows(wanted) {
      for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(20)) {
        const screen = terminal.screen();
        const found = typeof wanted === "string" ? screen.includes(wanted) : screen.match(wanted);
        if (found) return found;
      }
      throw new Error(`Timed out on: ${wanted} in\n${terminal.screen()}`);
    },
    press(...keys) {
      for (const key of keys) child.write(bytesOf(key));
    },
    type: (text) => child.write(text),
    paste(text) {
      const typed = text.replaceAll("\n", "\r");
      child.write(emulator.modes.bracketedPasteMode ? `\x1b[200~${typed}\x1b[201~` : typed);
    },
    enter(text) {
      terminal.paste(text);
      terminal.press("Enter");
    },
    resize(newColumns, newRows = emulator.rows) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
    async kill() {
      // Windows has no signals to name.
      if (!seen.ended) child.kill(process.platform === "win32" ? undefined : "SIGKILL");
      await exited;
    },
  };
  return terminal;
}
