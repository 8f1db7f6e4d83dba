import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Answer } from "../../client/remote.ts";
import { plainText } from "../../plain-text.ts";
import type { DialogFrame } from "../../protocol/frames.ts";
import { Option } from "./parts.tsx";
import { keep, recall } from "./storage.ts";

interface QuestionProps {
  dialog: DialogFrame;
  /** Missing for a client that only watches. */
  onAnswer: ((answer: Answer) => void) | undefined;
}

function Fields({
  dialog,
  onAnswer,
  labelId,
}: {
  dialog: DialogFrame;
  onAnswer(answer: Answer): void;
  labelId: string;
}) {
  const button = (label: string, answer: Answer, tone = "") => (
    <button type="button" class={`button ${tone}`} onClick={() => onAnswer(answer)}>
      {label}
    </button>
  );
  const cancel = button("Cancel", { cancelled: true });
  if (dialog.method === "confirm") {
    return (
      <div class="buttons">
        {button("No", { confirmed: false })}
        {button("Yes", { confirmed: true }, "primary")}
      </div>
    );
  }
  if (dialog.method === "select") {
    return (
      <>
        <div class="options">
          {dialog.options.map((value, index) => (
            <Option key={index} label={plainText(value)} onClick={() => onAnswer({ value })} />
          ))}
        </div>
        <div class="buttons">{cancel}</div>
      </>
    );
  }
  // A half-written answer is a draft too.
  const key = `answer ${dialog.id}`;
  const field = {
    name: "value",
    "aria-labelledby": labelId,
    defaultValue: recall(key, "sessionStorage") ?? (dialog.method === "editor" ? dialog.prefill : undefined),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      keep(key, currentTarget.value, "sessionStorage"),
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        keep(key, "", "sessionStorage");
        onAnswer({ value: String(new FormData(event.currentTarget).get("value")) });
      }}
    >
      {dialog.method === "editor" ? (
        <textarea {...field} rows={6} />
      ) : (
        <input {...field} autocomplete="off" placeholder={plainText(dialog.placeholder ?? "")} />
      )}
      <div class="buttons">
        {cancel}
        <button type="submit" class="button primary">
          Answer
        </button>
      </div>
    </form>
  );
}

/** An extension's dialog. It is not modal: the conversation that it is about must stay readable. */
export function Question({ dialog, onAnswer }: QuestionProps) {
  const [card, id] = [useRef<HTMLDivElement>(null), useId()];
  // The card, not a button: a key meant for the composer must not answer it.
  useLayoutEffect(() => card.current?.focus(), []);
  return (
    <div
      ref={card}
      class="question"
      role="alertdialog"
      aria-labelledby={id}
      tabIndex={-1}
      onKeyDown={({ key }) => key === "Escape" && onAnswer?.({ cancelled: true })}
    >
      <span class="state waiting">{onAnswer ? "Needs you" : "Waiting for an answer"}</span>
      <h2 id={id}>{plainText(dialog.title)}</h2>
      {dialog.method === "confirm" && <p>{plainText(dialog.message)}</p>}
      {dialog.method === "select" && !onAnswer && (
        <ul>
          {dialog.options.map((option, index) => (
            <li key={index}>{plainText(option)}</li>
          ))}
        </ul>
      )}
      {onAnswer && <Fields {...{ dialog, onAnswer }} labelId={id} />}
    </div>
  );
}
