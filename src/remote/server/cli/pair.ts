// `pair`, `links` and `revoke`.
import { renderUnicodeCompact } from "uqr";
import { UsageError } from "../../../base/command-line.ts";
import { plural } from "../../../base/plural.ts";
import { isExposed, isLoopback } from "../../loopback.ts";
import { plainText } from "../../plain-text.ts";
import type { SessionSummary } from "../../protocol/frames.ts";
import { findRunningServer } from "../../running-server.ts";
import { addLink, readLinks, removeLinks } from "../access/links.ts";
import { realFolder } from "../access/roots.ts";
import { printIndented, shortTitle } from "./manage.ts";
import { requireServer, visit } from "./owner.ts";
import { shortId, shortPath, table } from "./table.ts";

function chooseSession(sessions: SessionSummary[], wanted: string | undefined): SessionSummary {
  const here = realFolder(".");
  const exact = sessions.filter(({ id, name }) => wanted !== undefined && (id === wanted || name === wanted));
  const partial = sessions.filter(({ id }) => wanted && (id.startsWith(wanted) || id.endsWith(wanted)));
  const latest = sessions.filter(({ cwd }) => cwd === here).slice(0, 1);
  const [session, ...others] = wanted === undefined ? latest : exact.length > 0 ? exact : partial;
  if (session && others.length === 0) return session;
  const problem =
    wanted === undefined
      ? "This folder has no session"
      : `${session ? "Several sessions match" : "No session matches"} "${wanted}"`;
  throw new Error(`${problem}. Give --session an ID from "pi-server list".`);
}

/** A scanner wants dark on light, whatever the terminal's own colours are. */
export function qrCode(text: string): string {
  const code = renderUnicodeCompact(text, { border: 2 });
  return process.stdout.isTTY && process.stdout.hasColors() ? code.replace(/^.+$/gm, "\x1b[97;40m$&\x1b[0m") : code;
}

type PairFlags = Partial<Record<"url" | "name" | "session", string> & Record<"json" | "readOnly", true>>;

export async function pair(id: string | undefined, flags: PairFlags): Promise<void> {
  if (id !== undefined && flags.session !== undefined) throw new UsageError("A read-only link is for one session.");
  const wanted = id ?? flags.session;
  if (wanted !== undefined && !flags.readOnly) {
    throw new UsageError("Only a --read-only link is limited to one session. Any other opens them all.");
  }
  const server = await requireServer();
  const url = flags.url ?? server.publicUrl ?? `${server.address}/`;
  if (isExposed(new URL(url)) && !server.privateNetwork) {
    throw new UsageError(
      `${url} would show the link's secret to the network. Give an https:// address, or start the server with --private-network.`,
    );
  }
  const session = flags.readOnly ? chooseSession((await visit(server)).sessions, wanted) : undefined;
  const { link, secret } = await addLink({ url, name: flags.name, session: session?.id });
  // A browser sends the fragment to no server, so it is in no proxy's log.
  const address = `${url}#${new URLSearchParams({ token: secret, ...(session && { session: session.id }) })}`;
  if (flags.json) printIndented({ id: link.id, link: address, token: secret, session: session?.id });
  else {
    const power = session
      ? `can watch "${plainText(shortTitle(session))}" in ${plainText(shortPath(session.cwd))}, and nothing else`
      : "can run commands as you";
    console.log(`${qrCode(address)}\n\n${address}\n\nWhoever has this link ${power}.`);
    console.log(`It is shown only now, and works until "pi-server revoke ${link.id}".`);
  }
  if (isLoopback(new URL(url).hostname)) {
    console.error(
      'This address works only on this machine. For a phone, give that of a tunnel: "pi-server pair --url URL".',
    );
  }
}

export async function links({ json }: { json?: true }): Promise<void> {
  const all = (readLinks() ?? []).map(({ hash: _, ...link }) => link);
  const rows = all.map(({ id, name = "-", session, createdAt, url }) => {
    return [id, name, session === undefined ? "full" : `read-only ${shortId(session)}`, createdAt.slice(0, 10), url];
  });
  if (json) printIndented(all);
  else if (rows.length === 0) console.log('No links. "pi-server pair" makes one.');
  else console.log(table([["ID", "NAME", "ACCESS", "MADE", "ADDRESS"], ...rows]));
}

export async function revoke(wanted: string[], flags: { all?: true }): Promise<void> {
  if ((wanted.length === 0) !== (flags.all === true)) {
    throw new UsageError('revoke takes IDs or names from "pi-server links", or --all.');
  }
  const all = readLinks() ?? [];
  const unknown = wanted.find((word) => !all.some(({ id, name }) => id === word || name === word));
  if (unknown !== undefined)
    throw new Error(`There is no link "${unknown}", so none was revoked. See "pi-server links".`);
  const chosen = all.filter(({ id, name }) => flags.all || wanted.some((word) => word === id || word === name));
  await removeLinks(chosen.map(({ id }) => id));
  const server = await findRunningServer();
  if (server) await visit(server, { method: "drop_revoked" });
  console.log(`Revoked ${plural(chosen.length, "link")}.`);
}
