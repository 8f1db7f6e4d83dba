import { readLines } from "../lines.ts";
import { ringOnNews } from "./bell.ts";
import { createInput } from "./input.ts";
import { createLinePrinter } from "./line-printer.ts";
import { CANCEL, choice, type Question, questionFor } from "./line-questions.ts";
import type { Remote } from "./remote.ts";
import { statusParts } from "./wording.ts";

const KEYS = `Ctrl+C aborts, or detaches if nothing runs. ${CANCEL} declines a question.`;

/** A client of plain lines in and out. Resolves to the exit code. */
export async function runLineMode(remote: Remote): Promise<number> {
  const printer = createLinePrinter((text) => process.stdout.write(text));
  const typed: string[] = [];
  let dialog: { id: string; question: Question } | undefined;
  let ownQuestion: Question | undefined;
  let connection = "";
  let submitting = 0;
  let inputEnded = false;
  let failed = false;
  /** A viewer that is given no input is there to follow the session. */
  let following = remote.readOnly && !process.stdin.isTTY;

  const input = createInput(remote, {
    choose: (title, options) =>
      new Promise((resolve) => {
        ownQuestion = choice(title, options, (index) => {
          ownQuestion = undefined;
          resolve(index);
        });
        printer.line(ownQuestion.text);
        schedule();
      }),
    restore: (text) => printer.line(`Not sent: ${text}`),
    keys: () => KEYS,
  });

  function isIdle(): boolean {
    const view = remote.view();
    return submitting === 0 && !view.live.running && view.connection === "connected";
  }

  function feed(): void {
    const question = ownQuestion ?? (remote.readOnly ? undefined : dialog?.question);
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
    if (view.connection !== connection) {
      printer.line(Object.values(statusParts(view, remote.readOnly)).filter(Boolean).join(" · "));
    }
    connection = view.connection;
    printer.print(view);
    const next = remote.nextDialog();
    if (next?.id !== dialog?.id) {
      dialog = next && { id: next.id, question: questionFor(next, remote) };
      if (next) printer.line(remote.readOnly ? `Waiting for an answer: ${next.title}` : (dialog?.question.text ?? ""));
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
    if (remote.readOnly || remote.view().connection !== "connected" || !input.interrupt()) remote.close();
  });
  await remote.ended;
  return failed && !process.stdin.isTTY ? 1 : 0;
}
