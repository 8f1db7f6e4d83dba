import { lazy } from "../../../base/lazy.ts";
import { historyOf } from "../../protocol/entries.ts";
import type { RequestFrame } from "../../protocol/frames.ts";
import type { OwnerRequest } from "../../protocol/parse.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { removeLinks } from "../access/links.ts";
import { listFolders } from "../access/roots.ts";
import type { Hub } from "../hub.ts";
import { accessOf, type Client } from "../session/client.ts";
import { pageBefore } from "../session/history.ts";
import type { Session } from "../session/session.ts";
import { writeFork } from "../store/fork.ts";
import { listFor } from "./lobby.ts";

type Request = RequestFrame | OwnerRequest;

/** Who may ask: a read-only link too; any `ro` connection; an `rw` one; only `pi-server`'s own commands. */
const ASKER: Record<Request["method"], "link" | "viewer" | "writer" | "owner"> = {
  list: "link",
  history: "link",
  presence: "link",
  unpair: "link",
  search: "viewer",
  fate: "writer",
  fork: "writer",
  files: "viewer",
  changes: "viewer",
  diff: "viewer",
  file: "viewer",
  folders: "viewer",
  rename: "writer",
  stop: "writer",
  take_over: "writer",
  hand_back: "writer",
  shut_down: "owner",
  drop_revoked: "owner",
  give_way: "owner",
};

const fileNames = lazy(() => import("./file-names.ts"));
const changes = lazy(() => import("../review/changes.ts"));
const projectFiles = lazy(() => import("../review/files.ts"));

export interface Services {
  hub: Hub;
  shutDown(): void;
  dropRevoked(): void;
}

function checkAsker(client: Client, { method }: Request): void {
  const allowed = {
    link: true,
    viewer: accessOf(client) === "full",
    writer: !client.readOnly,
    owner: client.grant.owner === true,
  }[ASKER[method]];
  if (allowed) return;
  if (client.readOnly) throw new Rejection("READ_ONLY", `This connection is read-only, and may not ask for ${method}.`);
  throw new Rejection("INVALID_COMMAND", `${method} is for pi-server's own commands.`);
}

/** The `data` of the reply. */
export async function answerRequest(
  request: Request,
  client: Client,
  attached: Session | undefined,
  { hub, shutDown, dropRevoked }: Services,
): Promise<object> {
  checkAsker(client, request);
  const session = () => {
    if (attached) return attached;
    throw new Rejection("INVALID_COMMAND", `${request.method} needs a connection that is attached to a session.`);
  };
  switch (request.method) {
    case "list":
      return listFor(client, hub.roots, await hub.list());
    case "folders":
      return listFolders(hub.roots, request.path);
    case "files":
      return (await fileNames()).completeFile(session().place()?.cwd ?? ".", request.query);
    case "changes":
      return (await changes()).listChanges(await session().branch(), session().place(), request.prompt);
    case "diff":
      return (await changes()).diffOf(session().place(), request);
    case "file":
      return (await projectFiles()).openFile(session().place(), request.path);
    case "history":
      return pageBefore(historyOf(await session().branch()), request.before, request.limit);
    case "search":
      return { sessions: await hub.search(request.query) };
    case "fate":
      return { fate: await hub.fateOf(request.session, request.promptId) };
    case "fork": {
      const [branch, isFree] = await Promise.all([session().branch(request.entryId), hub.isFree(request.session)]);
      // A request that is sent again finds its fork there already.
      return writeFork(session().place(), branch, isFree ? request.session : undefined);
    }
    case "presence":
      session().setAway(client, request.away);
      return {};
    case "unpair":
      await removeLinks([client.grant.link ?? ""]);
      // The reply goes out first.
      setImmediate(dropRevoked);
      return {};
    case "rename":
      await hub.rename(request.session, request.name.replace(/\s+/g, " ").trim());
      return {};
    case "stop":
      await hub.stopSession(request.session);
      return {};
    case "take_over":
    case "hand_back":
      if (!client.hello.share) throw new Rejection("INVALID_COMMAND", `${request.method} needs "share":true in hello.`);
      session().roster[request.method === "take_over" ? "takeOver" : "handBack"](client);
      return {};
    case "give_way":
      await hub.giveWay(request.session);
      return {};
    case "shut_down":
      shutDown();
      return {};
    case "drop_revoked":
      dropRevoked();
      return {};
  }
}
