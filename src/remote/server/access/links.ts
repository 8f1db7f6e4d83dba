// The links that `pi-server pair` gave out. Only a hash of each secret is kept, so the file lets nobody in.
import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { isRecord } from "../../../base/guards.ts";
import { serverFolder } from "../../running-server.ts";
import { exclusively, readJson, writeJson } from "../private-file.ts";

export interface Link {
  id: string;
  hash: string;
  createdAt: string;
  /** The page's address, whose origin may therefore connect. */
  url: string;
  name?: string;
  /** Makes it a read-only link to that session. */
  session?: string;
}

const linksPath = () => join(serverFolder(), "links.json");

export const hashOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

const isLink = (value: unknown): value is Link =>
  isRecord(value) && ["id", "hash", "createdAt", "url"].every((field) => typeof value[field] === "string");

/** Undefined until the first link is made. */
export function readLinks(): Link[] | undefined {
  const links = readJson(linksPath());
  if (links === undefined || (Array.isArray(links) && links.every(isLink))) return links;
  throw new Error(`${linksPath()} is not a list of links. Delete it, and pair each device again.`);
}

export function addLink(fields: Pick<Link, "url" | "name" | "session">): Promise<{ link: Link; secret: string }> {
  const secret = randomBytes(24).toString("base64url");
  const createdAt = new Date().toISOString();
  const link = { id: randomBytes(4).toString("hex"), hash: hashOf(secret), createdAt, ...fields };
  return exclusively("links", () => {
    writeJson(linksPath(), [...(readLinks() ?? []), link]);
    return { link, secret };
  });
}

export function removeLinks(ids: string[]): Promise<void> {
  return exclusively("links", () => {
    const kept = readLinks()?.filter(({ id }) => !ids.includes(id));
    if (kept) writeJson(linksPath(), kept);
  });
}
