import type { IncomingMessage, ServerResponse } from "node:http";
import { lazy } from "../../../base/lazy.ts";

/** The page is a shell: it runs only its own code, talks only to this server, and cannot be framed. */
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect", "manifest", "font", "worker"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data: blob:",
  "require-trusted-types-for 'script'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** On every answer. */
export const GUARD_HEADERS = {
  "content-security-policy": POLICY,
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
};

const assets = lazy(async () => (await import("../../web/assets.ts")).bundlePage());

/** Sends a file of the page. False if it has none at that path. */
export async function servePage(
  path: string,
  { headers }: IncomingMessage,
  response: ServerResponse,
): Promise<boolean> {
  const asset = (await assets()).get(path);
  if (!asset) return false;
  // Asked for again at each load, so that an update of the server is never met by an old page.
  const common = { ...GUARD_HEADERS, etag: asset.tag, "cache-control": "no-cache", vary: "accept-encoding" };
  if (headers["if-none-match"] === asset.tag) response.writeHead(304, common).end();
  else {
    const compress = /\bgzip\b/.test(String(headers["accept-encoding"]));
    const body = compress ? asset.gzipped : asset.body;
    const content = { "content-type": asset.type, "content-length": body.length };
    response.writeHead(200, { ...common, ...content, ...(compress && { "content-encoding": "gzip" }) }).end(body);
  }
  return true;
}
