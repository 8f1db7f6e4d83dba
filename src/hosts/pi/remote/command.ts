// `/remote [URL] [OPTION...]`
import type { ExtensionContext, ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { messageOf } from "../../../base/tool-error.ts";
import { isLoopback } from "../../../remote/loopback.ts";
import { plainText } from "../../../remote/plain-text.ts";
import { folderUnder } from "../../../remote/server/access/roots.ts";
import { qrCode } from "../../../remote/server/cli/pair.ts";
import { ensureServer, piServer } from "./programs.ts";

const KEPT = "This Pi cannot be joined: it stores no session, or the setting remote.share keeps it to itself.";
const LOCAL = "This address works only on this machine. For a phone, give that of a tunnel: /remote https://...";

/** The screen of a new link. */
async function pair(words: string[], { cwd, sessionManager }: ExtensionContext): Promise<string[]> {
  const url = words[0]?.startsWith("-") === false ? words[0] : undefined;
  const options = words.slice(url ? 1 : 0);
  const isNew = await ensureServer(cwd, [...(url ? [`--public-url=${url}`] : []), ...options]);
  if (!isNew && options.length > 0) {
    throw new Error('A server is running, so it cannot be given options. Leave them out, or run "pi-server stop".');
  }
  const { roots }: { roots: string[] } = JSON.parse(await piServer(cwd, ["status", "--json"]));
  if (!folderUnder(roots, cwd)) {
    const fix = 'Run "pi-server stop", and start it with another --root.';
    throw new Error(`This folder is not under the running server's roots (${roots.join(", ")}). ${fix}`);
  }
  const paired = await piServer(cwd, ["pair", "--json", "--name=/remote", ...(url ? [`--url=${url}`] : [])]);
  const { id, link }: { id: string; link: string } = JSON.parse(paired);
  const address = `${link}&${new URLSearchParams({ session: sessionManager.getSessionId() })}`;
  return [
    qrCode(address),
    address,
    `Whoever has this link can run commands as you, until "pi-server revoke ${id}".`,
    ...(isNew ? ['Started pi-server. It goes on after Pi, until "pi-server stop".'] : []),
    ...(isLoopback(new URL(link).hostname) ? [LOCAL] : []),
    "Any key closes this.",
  ];
}

/** `ui` must be the terminal's own. The link is a secret, which neither a client nor the session may get. */
export async function runRemote(words: string, context: ExtensionContext, ui: ExtensionUIContext, shares: boolean) {
  if (!shares) return context.ui.notify(KEPT, "error");
  try {
    const text = (await pair(words.split(/\s+/).filter(Boolean), context)).join("\n");
    await ui.custom<void>((_tui, _theme, _keys, done) =>
      Object.assign(new Text(text, 1, 0), { handleInput: () => done() }),
    );
  } catch (error) {
    context.ui.notify(plainText(messageOf(error)), "error");
  }
}
