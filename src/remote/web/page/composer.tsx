import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";
import { replacedAfter, type Suggestion } from "../../client/completion.ts";
import { type Behaviour, type Input, isBusy, isCommand } from "../../client/input.ts";
import type { Remote } from "../../client/remote.ts";
import type { View } from "../../client/view.ts";
import { Button, IconButton, Problem } from "./parts.tsx";
import { readPicture, Shown } from "./pictures.tsx";
import { optionId, Suggestions, useOffer } from "./suggestions.tsx";

export const KEYS: [string, string][] = [
  ["@file", "Name a file of the session's folder"],
  ["Enter", "Send, or steer the run. On a touch screen, a new line"],
  ["Alt+Enter", "Send when the run is over"],
  ["Shift+Enter", "New line"],
  ["Esc", "Stop"],
];

const STEER = "Send at the run's next step";

const isTouch = () => matchMedia("(pointer: coarse)").matches;

interface ComposerProps {
  remote: Remote;
  view: View;
  input: Input;
  /** Called in the same turn as any change of the draft, so that the field never lags behind the keys. */
  onEdit(): void;
  onSent(): void;
}

function Pictures({ remote: { prompts }, view }: Pick<ComposerProps, "remote" | "view">) {
  const { images } = prompts.read();
  if (images.length === 0) return null;
  const isBlind = view.sessionState.model?.input.includes("image") === false;
  return (
    <>
      <ul class="attached beside">
        {images.map((picture, index) => (
          <li key={index}>
            <Shown picture={picture} alt={`Attachment ${index + 1}`} />
            <IconButton
              icon="close"
              label={`Remove attachment ${index + 1}`}
              onClick={() => prompts.edit({ images: images.toSpliced(index, 1) })}
            />
          </li>
        ))}
      </ul>
      <Problem text={isBlind ? "This model cannot see pictures. Choose another before you send." : undefined} />
    </>
  );
}

export function Composer({ remote, view, input, onEdit, onSent }: ComposerProps) {
  const { prompts } = remote;
  const draft = prompts.read();
  const [field, chooser] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const [cursor, setCursor] = useState(0);
  const [problem, setProblem] = useState<string>();
  /** How many pictures were chosen and are not yet in the draft. */
  const [reading, setReading] = useState(0);
  const before = draft.text.slice(0, cursor);
  const [offer, setOffer] = useOffer(remote, before);
  const { running } = view.live;
  const isOffline = view.connection !== "connected";
  const cannotSend = isOffline || reading > 0 || (draft.text.trim() === "" && draft.images.length === 0);
  const joinsRun = running && !isCommand(draft.text);

  useLayoutEffect(() => {
    if (!isTouch()) field.current?.focus();
  }, []);

  function send(behaviour?: Behaviour): void {
    if (cannotSend) return;
    setProblem(undefined);
    setOffer(undefined);
    onSent();
    void input.submit(prompts.read().text, behaviour);
  }

  function edited(): void {
    prompts.edit({ text: field.current?.value ?? "" });
    onEdit();
    setCursor(field.current?.selectionStart ?? 0);
  }

  function pick({ value }: Suggestion): void {
    if (!offer) return;
    const end = cursor + replacedAfter(draft.text.slice(cursor), { value });
    field.current?.setRangeText(value, offer.before.length - offer.prefix.length, end, "end");
    field.current?.focus();
    setOffer(undefined);
    edited();
  }

  async function addPictures(files: FileList | null | undefined): Promise<void> {
    setProblem(undefined);
    const chosen = [...(files ?? [])];
    setReading((count) => count + chosen.length);
    for (const file of chosen) {
      await readPicture(file).then(
        (picture) => prompts.edit({ images: [...prompts.read().images, picture] }),
        (error) => setProblem(messageOf(error)),
      );
      setReading((count) => count - 1);
    }
  }

  /** Each returns whether it used the key. */
  function onOfferKey({ key, shiftKey }: KeyboardEvent): boolean {
    const item = offer?.items[offer.active];
    if (!offer || !item) return false;
    const step = { ArrowDown: 1, ArrowUp: offer.items.length - 1 }[key];
    // Enter sends what is typed in full, and never takes a suggestion that was made for other text.
    const completes = key === "Enter" && offer.before === before && item.value.trim() !== offer.prefix;
    if (step !== undefined) setOffer({ ...offer, active: (offer.active + step) % offer.items.length });
    else if (key === "Escape") setOffer(undefined);
    else if (!shiftKey && (key === "Tab" || completes)) pick(item);
    else return false;
    return true;
  }

  function onKey({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (key !== "Enter" || shiftKey || (isTouch() && !(altKey || ctrlKey || metaKey))) return false;
    send(altKey ? "followUp" : "steer");
    return true;
  }

  function takeFiles(event: Event, data: DataTransfer | null): void {
    // Text copied from an office program comes with a picture of itself.
    if (!data?.files.length || (event.type === "paste" && data.types.includes("text/plain"))) return;
    event.preventDefault();
    void addPictures(data.files);
  }

  return (
    <div class="composer stack box">
      {offer && <Suggestions offer={offer} onPick={pick} />}
      <Pictures {...{ remote, view }} />
      <Problem text={problem} />
      <div class="grow" data-text={draft.text}>
        <textarea
          ref={field}
          rows={1}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={offer && "suggestions"}
          aria-activedescendant={offer && optionId(offer.active)}
          placeholder={running ? "Steer, or queue a message" : "Message, / or @"}
          value={draft.text}
          onInput={edited}
          onClick={({ currentTarget }) => setCursor(currentTarget.selectionStart)}
          onKeyUp={({ currentTarget }) => setCursor(currentTarget.selectionStart)}
          // While an input method composes, Enter is its own. Safari tells that only by the code 229.
          onKeyDown={(event) =>
            !event.isComposing && event.keyCode !== 229 && (onOfferKey(event) || onKey(event)) && event.preventDefault()
          }
          onPaste={(event) => takeFiles(event, event.clipboardData)}
          onDrop={(event) => takeFiles(event, event.dataTransfer)}
        />
      </div>
      {/* Each button has a place of its own, which no other ever takes. */}
      <div class="composer-actions beside">
        <IconButton icon="picture" label="Add a picture" onClick={() => chooser.current?.click()} />
        <input
          ref={chooser}
          hidden
          type="file"
          accept="image/*"
          multiple
          onChange={({ currentTarget }) => {
            void addPictures(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        {isBusy(remote) && (
          <IconButton icon="stop" label="Stop" look="strong" disabled={isOffline} onClick={input.interrupt} />
        )}
        <span class="fill" />
        {joinsRun && (
          <Button title="Send when the run is over" disabled={cannotSend} onClick={() => send("followUp")}>
            Queue
          </Button>
        )}
        <Button look="button primary" title={joinsRun ? STEER : undefined} disabled={cannotSend} onClick={() => send()}>
          {joinsRun ? "Steer" : "Send"}
        </Button>
      </div>
    </div>
  );
}
