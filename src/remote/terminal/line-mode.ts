import { createInput } from "../client/input.ts";
import type { Remote } from "../client/remote.ts";
import { statusParts } from "../client/wording.ts";
import { readLines } from "../lines.ts";
import { ringOnNews } from "./bell.ts";
import { choiceLine, tableText } from "./layout.ts";
import { createLinePrinter } from "./line-printer.ts";
import { CANCEL, choice, type LineQuestion, questionFor } from "./line-questions.ts";
import { takeReturned } from "./returns.ts";

const KEYS: [string, string][] = [
  ["Ctrl+C", "Abort, or detach if nothing runs"],
  [CANCEL, "Decline a question"],
];

/** A client of plain lines in and out. Resolves to the exit code. */
export async function runLineMode(remote: Remote): Promise<number> {
  const printer = createLinePrinter((text) => process.stdout.write(text));
  const typed: string[] = [];
  let dialog: { id: string; watched: boolean; question: LineQuestion } | undefined;
  let ownQuestion: LineQuestion | undefined;
  let connection = "";
  let submitting = 0;
  let inputEnded = false;
  let failed = false;
  /** A viewer that is given no input is there to follow the session. */
  let following = remote.view().access === "view" && !process.stdin.isTTY;

  const isWatching = () => !remote.view().control.writing;

  const input = createInput(remote, {
    choose: (title, choices) =>
      new Promise((resolve) => {
        ownQuestion = choice(title, choices.map(choiceLine), (index) => {
          ownQuestion = undefined;
          resolve(index);
        });
        printer.line(ownQuestion.text);
        schedule();
      }),
    list: (_title, rows) => printer.line(tableText(rows)),
    keys: () => KEYS,
  });

  function isIdle(): boolean {
    const view = remote.view();
    return submitting === 0 && !view.live.running && view.connection === "connected";
  }

  function feed(): void {
    const question = ownQuestion ?? (isWatching() ? undefined : dialog?.question);
    // A person's line steers at once. A script's waits for its turn, as the next prompt or the next answer.
    if (!process.stdin.isTTY && !question && !isIdle()) return;
    const line = typed.shift();
    if (line === undefined) {
      if (inputEnded && !following) remote.close();
      return;
    }
    following = false;
    if (question && line !== "/quit") {
      if (!question.take(line)) printer.line(question.text);
    } else {
      submitting++;
      void input.submit(line).then((worked) => {
        failed ||= !worked;
        submitting--;
        schedule();
      });
    }
    if (line !== "/quit") schedule();
  }

  const schedule = () => void setImmediate(feed);

  function print(): void {
    const view = remote.view();
    const status = statusParts(view);
    if (status.connection !== connection) {
      printer.line(Object.values(status).filter(Boolean).join(" · "));
    }
    connection = status.connection;
    printer.print(view);
    const returned = takeReturned(remote);
    if (returned) printer.line(`Not sent: ${returned}`);
    const next = remote.nextDialog();
    if (next?.id !== dialog?.id || (dialog && dialog.watched !== isWatching())) {
      dialog = next && { id: next.id, watched: isWatching(), question: questionFor(next, remote) };
      if (next) printer.line(isWatching() ? `Waiting for an answer: ${next.title}` : (dialog?.question.text ?? ""));
    }
    schedule();
  }

  remote.subscribe(print);
  print();
  if (process.stdout.isTTY) ringOnNews(remote, () => process.stdout.write("\x07"));
  readLines(process.stdin, (line) => {
    typed.push(line);
    schedule();
  });
  process.stdin.on("end", () => {
    inputEnded = true;
    schedule();
  });
  process.stdout.on("error", remote.close);
  process.on("SIGINT", () => {
    if (isWatching() || remote.view().connection !== "connected" || !input.interrupt()) remote.close();
  });
  await remote.ended;
  return failed && !process.stdin.isTTY ? 1 : 0;
}
