import { useId, useLayoutEffect, useRef } from "preact/hooks";
import type { Answer, Remote } from "../../client/remote.ts";
import { plainText } from "../../plain-text.ts";
import type { DialogFrame } from "../../protocol/frames.ts";
import { Button, Option } from "./parts.tsx";

interface QuestionProps {
  remote: Remote;
  dialog: DialogFrame;
  writing: boolean;
}

function Fields({ remote, dialog, labelId }: Omit<QuestionProps, "writing"> & { labelId: string }) {
  const onAnswer = (answer: Answer) => remote.answer(dialog.id, answer);
  const button = (label: string, answer: Answer, tone = "") => (
    <Button look={`button ${tone}`} onClick={() => onAnswer(answer)}>
      {label}
    </Button>
  );
  const cancel = button("Cancel", { cancelled: true });
  if (dialog.method === "confirm") {
    return (
      <div class="buttons beside">
        {button("No", { confirmed: false })}
        {button("Yes", { confirmed: true }, "primary")}
      </div>
    );
  }
  if (dialog.method === "select") {
    return (
      <>
        <div class="stack">
          {dialog.options.map((value, index) => (
            <Option key={index} label={plainText(value)} onClick={() => onAnswer({ value })} />
          ))}
        </div>
        <div class="buttons beside">{cancel}</div>
      </>
    );
  }
  const written = remote.prompts.read().sent.find(({ id }) => id === dialog.id)?.text;
  const field = {
    name: "value",
    "aria-labelledby": labelId,
    defaultValue: written ?? (dialog.method === "editor" ? dialog.prefill : undefined),
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      remote.prompts.noteAnswer(dialog.id, currentTarget.value, "answering"),
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onAnswer({ value: String(new FormData(event.currentTarget).get("value")) });
      }}
    >
      {dialog.method === "editor" ? (
        <textarea {...field} rows={6} />
      ) : (
        <input {...field} autocomplete="off" placeholder={plainText(dialog.placeholder ?? "")} />
      )}
      <div class="buttons beside">
        {cancel}
        <button type="submit" class="button primary">
          Answer
        </button>
      </div>
    </form>
  );
}

/** An extension's dialog. It is not modal: the conversation that it is about must stay readable. */
export function Question({ remote, dialog, writing }: QuestionProps) {
  const [card, id] = [useRef<HTMLDivElement>(null), useId()];
  const isAnswered = remote.nextDialog()?.id !== dialog.id;
  // The card, not a button, and never from a field: keys that were meant for something else must not answer it.
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("textarea, input")) card.current?.focus();
  }, []);
  return (
    <div
      ref={card}
      class="question box"
      role="alertdialog"
      aria-labelledby={id}
      tabIndex={-1}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !writing || isAnswered) return;
        event.preventDefault();
        remote.answer(dialog.id, { cancelled: true });
      }}
    >
      <span class="state beside waiting">
        {isAnswered ? "Sending your answer…" : writing ? "Needs you" : "Waiting for an answer"}
      </span>
      <h2 id={id}>{plainText(dialog.title)}</h2>
      {dialog.method === "confirm" && <p>{plainText(dialog.message)}</p>}
      {dialog.method === "select" && !writing && (
        <ul>
          {dialog.options.map((option, index) => (
            <li key={index}>{plainText(option)}</li>
          ))}
        </ul>
      )}
      {writing && (
        <fieldset disabled={isAnswered}>
          <Fields {...{ remote, dialog }} labelId={id} />
        </fieldset>
      )}
    </div>
  );
}
