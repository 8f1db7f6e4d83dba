import { dirname } from "node:path";
import { Refusal } from "../protocol/refusal.ts";
import { realFolder } from "./access/roots.ts";
import { type Host, renameSession } from "./host.ts";
import { createSession, type SessionSettings } from "./session/session.ts";
import { createStore } from "./store/store.ts";

const ONLY_ONE = 'This server holds one session, and cannot start or stop others. "pi-server start" can.';

/** `pi-server serve`: one Pi, for as long as the server runs. */
export function createSingleHost(settings: SessionSettings, onChange: () => void): Host {
  let openId: string | undefined;
  let startedAt = Date.now();
  const session = createSession({
    ...settings,
    onChange() {
      if (session.place()?.id !== openId) [openId, startedAt] = [session.place()?.id, Date.now()];
      onChange();
    },
  });
  const store = createStore({
    admit(cwd) {
      const folder = realFolder(cwd);
      return folder === realFolder(session.place()?.cwd ?? settings.cwd) ? folder : undefined;
    },
    folders: () => [session.place()?.file].flatMap((file) => (file === undefined ? [] : dirname(file))),
  });

  return {
    roots: [],
    stop: session.stop,
    isReady: session.isReady,
    piPid: session.pid,
    list: async () => store.summarise(await store.scan(), () => [{ session, startedAt }]),

    async start() {
      const { ended } = await session.start();
      return {
        ended: ended.catch((error: Error) => {
          throw new Error(`${error.message} Mend the cause, then serve again with "-- --continue".`);
        }),
      };
    },

    async open({ hello }, use) {
      if (hello.fresh) throw new Refusal("INVALID_HELLO", ONLY_ONE);
      use(session);
    },

    async rename(id, name) {
      const stored = (await store.scan()).find((other) => other.id === id);
      await renameSession(store, stored ?? { id }, () => (session.place()?.id === id ? session : undefined), name);
    },

    async stopSession() {
      throw new Refusal("INVALID_COMMAND", ONLY_ONE);
    },
  };
}
