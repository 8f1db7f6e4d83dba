// Small pieces that every screen uses.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";

const ICONS = {
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.01",
  back: "m14 5-7 7 7 7",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  down: "M12 5v14M6 13l6 6 6-6",
  eye: "M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  file: "M6 3h8l4 4v14H6zM14 3v4h4",
  folder: "M3 6h6l2 2.5h10V19H3z",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1M4.5 12h1M11.5 12h1M18.5 12h1",
  next: "m9.5 6 6 6-6 6",
  picture: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9v.01",
  plus: "M12 5v14M5 12h14",
  refresh: "M19 12a7 7 0 1 1-2.2-5.1L19 9M19 4v5h-5",
  stop: "M8 8h8v8H8zM10 10h4v4h-4zM12 10v4",
};

const AS_TYPED = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

export const folderName = (path: string) => path.split(/[\\/]/).findLast(Boolean) ?? path;

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export const Counts = ({ added, removed }: { added: number; removed: number }) => (
  <>
    <span class="plus">+{added}</span> <span class="minus">−{removed}</span>
  </>
);

export const Spinner = () => <span class="spinner" aria-hidden="true" />;

interface ButtonProps {
  look?: string;
  title?: string;
  disabled?: boolean;
  children?: ComponentChildren;
  onClick(): void;
}

export const Button = ({ look = "button", ...rest }: ButtonProps) => <button type="button" class={look} {...rest} />;

export function IconButton({ icon, label, look, ...rest }: ButtonProps & { icon: keyof typeof ICONS; label: string }) {
  return (
    <Button look={`icon-button ${look ?? ""}`} aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </Button>
  );
}

export function Search({ label, onInput }: { label: string; onInput(text: string): void }) {
  return (
    <input type="search" aria-label={label} placeholder="Search" onInput={(at) => onInput(at.currentTarget.value)} />
  );
}

interface FieldFormProps {
  label: string;
  action: string;
  defaultValue?: string;
  type?: "password";
  maxLength?: number;
  /** What it throws is shown below the field. */
  onSubmit(text: string): unknown;
}

/** One field and its button. */
export function FieldForm({ label, action, onSubmit, ...field }: FieldFormProps) {
  const [problem, setProblem] = useState<string>();
  async function submit(event: Event & { currentTarget: HTMLFormElement }): Promise<void> {
    event.preventDefault();
    const text = String(new FormData(event.currentTarget).get("text")).trim();
    if (text === "") throw new Error(`Type a ${label.toLowerCase()} first.`);
    await onSubmit(text);
  }
  return (
    <>
      <form class="beside" onSubmit={(event) => submit(event).catch((error) => setProblem(messageOf(error)))}>
        <input name="text" aria-label={label} placeholder={label} {...AS_TYPED} {...(field as object)} />
        <button type="submit" class="button primary">
          {action}
        </button>
      </form>
      <Problem text={problem} />
    </>
  );
}

interface BlankProps {
  title: string;
  heading?: "h1" | "h2";
  busy?: boolean;
  children?: ComponentChildren;
}

/** What stands in a place that has nothing else to show. */
export function Blank({ title, heading: Heading = "h2", busy, children }: BlankProps) {
  return (
    <div class="blank">
      {busy ? <Spinner /> : <img src="icon.svg" alt="" width="44" height="44" />}
      <Heading>{title}</Heading>
      {children}
    </div>
  );
}

export function Problem({ text }: { text: string | undefined }) {
  return text ? (
    <p class="problem wash" role="alert">
      <Icon name="alert" />
      <span>{text}</span>
    </p>
  ) : null;
}

/** A modal panel: from the bottom on a phone, in the middle on a desk. The browser holds and returns the focus. */
export function Sheet({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: a click on the backdrop; the dialog handles Escape itself.
    <dialog
      ref={dialog}
      class="sheet stack"
      aria-labelledby={id}
      onCancel={onClose}
      onClick={({ target }) => target === dialog.current && onClose()}
    >
      <div class="sheet-head beside">
        <h2 id={id} class="fill clip">
          {title}
        </h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </div>
      <div class="sheet-body">{children}</div>
    </dialog>
  );
}

interface OptionProps {
  label: string;
  detail?: string;
  icon?: keyof typeof ICONS;
  current?: boolean;
  danger?: boolean;
  onClick(): void;
}

/** One row of a menu or a list of choices. */
export function Option({ label, detail, icon, current, danger, onClick }: OptionProps) {
  return (
    <button type="button" class={`option beside ${danger ? "danger" : ""}`} aria-current={current} onClick={onClick}>
      {icon && <Icon name={icon} />}
      <span class="stack fill">
        <span>{label}</span>
        {detail && <small>{detail}</small>}
      </span>
      {current && <Icon name="check" />}
    </button>
  );
}
