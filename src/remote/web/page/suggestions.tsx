import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Completion, createCompleter, type Suggestion } from "../../client/completion.ts";
import type { Remote } from "../../client/remote.ts";

export const optionId = (index: number) => `suggestion-${index}`;

export interface Offer extends Completion {
  /** The text before the cursor that it was made for. */
  before: string;
  active: number;
}

/** What `/` or `@` offers for the text before the cursor. It stays on show while the next one is fetched. */
export function useOffer(remote: Remote, before: string) {
  const complete = useMemo(() => createCompleter(remote), [remote]);
  const [offer, setOffer] = useState<Offer>();
  useEffect(() => {
    let isStale = false;
    void complete(before).then((found) => isStale || setOffer(found && { ...found, before, active: 0 }));
    return () => {
      isStale = true;
    };
  }, [complete, before]);
  return [offer, setOffer] as const;
}

export function Suggestions({ offer, onPick }: { offer: Offer; onPick(suggestion: Suggestion): void }) {
  const active = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => active.current?.scrollIntoView({ block: "nearest" }), [offer]);
  return (
    <div class="suggestions stack box" id="suggestions" role="listbox" aria-label="Suggestions">
      {offer.items.map((item, index) => (
        <button
          key={item.value}
          ref={index === offer.active ? active : undefined}
          id={optionId(index)}
          type="button"
          class="option beside"
          role="option"
          aria-selected={index === offer.active}
          tabIndex={index === offer.active ? 0 : -1}
          // The field keeps the focus, and a phone its keyboard.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(item)}
        >
          <code>{item.label}</code>
          {item.description && <small class="fill clip">{item.description}</small>}
        </button>
      ))}
    </div>
  );
}
