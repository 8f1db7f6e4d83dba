// What extensions show at the terminal also goes to the clients. They all share one `ui`.
import { randomUUID } from "node:crypto";
import type {
  ExtensionUIContext,
  ExtensionUIDialogOptions,
  RpcExtensionUIRequest,
  RpcExtensionUIResponse,
} from "@earendil-works/pi-coding-agent";

type Fields = { method: RpcExtensionUIRequest["method"] } & Record<string, unknown>;

interface Audience {
  show(request: RpcExtensionUIRequest): void;
  /** `gotText`: a client's answer was taken. */
  close(id: string, gotText: boolean): void;
  /** Names the dialog that only the terminal can show, while there is one. */
  setQuestion(question: string | undefined): void;
}

/** Gives the function that takes a client's answer. Whichever side answers first closes the dialog on both. */
export function relayDialogs(ui: ExtensionUIContext, audience: Audience): (answer: RpcExtensionUIResponse) => void {
  const own = { ...ui };
  const open = new Map<string, (answer: RpcExtensionUIResponse) => void>();
  const questions = new Set<{ text: string }>();

  function show(fields: Fields, id = randomUUID()): void {
    audience.show({ type: "extension_ui_request", id, ...fields } as RpcExtensionUIRequest);
  }

  /** Puts one question to both sides. */
  async function ask<Answer>(
    fields: Fields,
    options: ExtensionUIDialogOptions | undefined,
    atTerminal: (options: ExtensionUIDialogOptions) => Promise<Answer>,
    answerIn: (response: RpcExtensionUIResponse) => Answer,
  ): Promise<Answer> {
    const [id, answered] = [randomUUID(), new AbortController()];
    let given: RpcExtensionUIResponse | undefined;
    open.set(id, (response) => {
      given ??= response;
      answered.abort();
    });
    show({ ...fields, timeout: options?.timeout }, id);
    try {
      const signal = AbortSignal.any([answered.signal, ...(options?.signal ? [options.signal] : [])]);
      const answer = await atTerminal({ ...options, signal });
      return given ? answerIn(given) : answer;
    } finally {
      open.delete(id);
      audience.close(id, given !== undefined && "value" in given);
    }
  }

  function named<Answer>(text: string, answer: Promise<Answer>): Promise<Answer> {
    const question = { text };
    questions.add(question);
    audience.setQuestion(text);
    return answer.finally(() => {
      questions.delete(question);
      audience.setQuestion([...questions].at(-1)?.text);
    });
  }

  const value = (response: RpcExtensionUIResponse) => ("value" in response ? response.value : undefined);
  const confirmed = (response: RpcExtensionUIResponse) => "confirmed" in response && response.confirmed;

  ui.select = (title, options, how) =>
    ask({ method: "select", title, options }, how, (all) => own.select(title, options, all), value);
  ui.confirm = (title, message, how) =>
    ask({ method: "confirm", title, message }, how, (all) => own.confirm(title, message, all), confirmed);
  ui.input = (title, placeholder, how) =>
    ask({ method: "input", title, placeholder }, how, (all) => own.input(title, placeholder, all), value);
  // Neither can be closed from outside.
  ui.editor = (title, prefill) => named(title || "A text to edit", own.editor(title, prefill));
  ui.custom = (factory, options) => {
    const answer = own.custom(factory, options);
    // An overlay may stand for as long as the session does, and ask nothing.
    return options?.overlay && !options.blocked
      ? answer
      : named(options?.blocked?.message || "An extension's own dialog", answer);
  };
  ui.notify = (message, notifyType) => {
    own.notify(message, notifyType);
    show({ method: "notify", message, notifyType });
  };
  ui.setStatus = (statusKey, statusText) => {
    own.setStatus(statusKey, statusText);
    show({ method: "setStatus", statusKey, statusText });
  };

  return (answer) => open.get(answer.id)?.(answer);
}
