import { fauxAssistantMessage, fauxToolCall } from "@earendil-works/pi-ai";
import { expect, onTestFinished } from "vitest";
import { JOBS_CHANNEL } from "../../../../src/base/jobs.ts";
import { startPi } from "../../../support/pi-session.ts";

/** A command that lasts until the test makes this file. */
export const awaitFile = (name) => `until [ -e ${name} ]; do sleep 0.02; done`;
export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 20 });
export const calling = (input) => fauxAssistantMessage([fauxToolCall("bash", input)], { stopReason: "toolUse" });

/** A session with a person at it. `after` is the number of seconds after which a command becomes a job. */
export async function startAttended({ after, files, extensions = [], ...options } = {}) {
  const [notices, statuses, signals] = [[], [], []];
  const pi = await startPi({
    ...options,
    files: { ...files, ...(after && { ".pi/hashline-readmap/settings.json": `{"jobs":{"afterSeconds":${after}}}` }) },
    extensions: [(api) => api.events.on(JOBS_CHANNEL, (jobs) => signals.push(jobs)), ...extensions],
    bindings: {
      mode: "rpc",
      uiContext: { notify: (text) => notices.push(text), setStatus: (_key, text) => statuses.push(text) },
    },
  });
  onTestFinished(() => pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" }));
  const { session } = pi;
  return {
    ...pi,
    notices,
    statuses,
    signals,
    bash: (input) => pi.call("bash", input),
    /** Starts a job, and returns as soon as it runs. */
    start: (command, more) => pi.call("bash", { command: `echo up; ${command}`, until: "up", ...more }),
    news: () =>
      session.messages.filter(({ customType }) => customType === "hashline-job").map(({ content }) => content),
    replies: () => session.messages.filter(({ role }) => role === "assistant").length,
    pid: (name) => Number(pi.content(name)),
  };
}
