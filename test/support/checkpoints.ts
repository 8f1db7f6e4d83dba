// Real Pi with a person who answers its questions.
import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { onTestFinished, vi } from "vitest";
import { startPi } from "./pi-session.ts";
import { makeProject } from "./project.ts";
import { sh } from "./trees.ts";

export const replyWith = (calls) =>
  fauxAssistantMessage(
    calls.map(([name, args]) => fauxToolCall(name, args)),
    { stopReason: "toolUse" },
  );

/** `answer` gives true, false or the start of an option. */
export function createPerson() {
  const person = { notices: [], questions: [], answer: (_question) => true };
  const ask = (question) => person.questions.push(question) && person.answer(question);
  const uiContext = {
    notify: (text) => person.notices.push(text),
    setStatus: () => {},
    confirm: async (title, message) => ask(`${title}\n${message}`),
    select: async (title, options) => {
      const answer = await ask(title);
      return options.find((option) => option.startsWith(answer));
    },
  };
  return Object.assign(person, { bindings: { mode: "rpc", uiContext } });
}

/** A stored session. `setUp` is a script for the new project. */
export async function startWithPerson(files = {}, { setUp = "", ...options } = {}) {
  const cwd = options.cwd ?? makeProject(files);
  if (setUp) sh(cwd, setUp);
  const person = createPerson();
  const sessionManager = SessionManager.create(cwd, makeProject());
  const pi = await startPi({ cwd, sessionManager, bindings: person.bindings, ...options });
  onTestFinished(() => pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" }));
  return {
    ...pi,
    person,
    bash: (command) => pi.call("bash", { command }),
    /** One prompt, with a reply for each list of calls, or for each function that gives one. */
    async prompt(text, ...replies) {
      pi.faux.setResponses([
        ...replies.map((calls) => () => replyWith(calls.call?.() ?? calls)),
        fauxAssistantMessage("Done."),
      ]);
      await pi.session.prompt(text);
    },
    /** Goes to an entry, and gives the first thing that the person is then told. */
    async goTo(id) {
      const told = person.notices.length;
      await pi.session.navigateTree(id);
      await vi.waitUntil(() => person.notices.length > told, { timeout: 60_000 });
      return person.notices[told];
    },
    /** Gives all that the command told the person. */
    async hashline(words) {
      const told = person.notices.length;
      await pi.session.prompt(`/hashline ${words}`);
      return person.notices.slice(told).join("\n");
    },
  };
}
