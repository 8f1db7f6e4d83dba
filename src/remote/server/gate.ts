import { createHash, timingSafeEqual } from "node:crypto";
import { isLoopback } from "../loopback.ts";
import type { Limits } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Peer } from "./peer.ts";

const FORWARDING = /^(forwarded(-.*)?|via|x-forwarded(-.*)?|x-original-forwarded-for|.*-(real|client|connecting)-ip)$/;
const TRACKED_SOURCES = 10_000;

export interface GateOptions {
  token: string | undefined;
  allowedOrigins: string[];
  limits: Pick<Limits, "failedAttempts" | "failedAttemptsMs">;
}

const digest = (text: string) => createHash("sha256").update(text).digest();
const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

/** Why a peer may not be the server's own user on this machine, if it may not. */
function doubtAbout({ address, headers, ownUser }: Peer): string | undefined {
  if (!isLoopback(address)) return "comes from another machine";
  // A proxy on this machine makes everyone look local.
  if (Object.keys(headers).some((name) => FORWARDING.test(name))) return "came through a proxy";
  // So does a web page whose name was pointed at 127.0.0.1.
  if (!isLoopback(headers.host?.replace(/:\d+$/, "") ?? "")) return "names a Host other than localhost";
  return ownUser ? undefined : "is not known to come from the server's own user";
}

export type Gate = ReturnType<typeof createGate>;

/** Decides who gets in. Whoever does has a shell. */
export function createGate({ token, allowedOrigins, limits }: GateOptions) {
  const expected = token === undefined ? undefined : digest(token);
  const failures = new Map<string, { count: number; until: number }>();

  function failuresOf(source: string): { count: number; until: number } {
    const now = Date.now();
    // Entries are in order of expiry.
    for (const [key, { until }] of failures) {
      if (until > now && failures.size < TRACKED_SOURCES) break;
      failures.delete(key);
    }
    return failures.get(source) ?? { count: 0, until: now + limits.failedAttemptsMs };
  }

  return {
    /** Browsers let any page open a socket to localhost; only this header gives it away. */
    checkOrigin(headers: Peer["headers"]): void {
      const origin = headers.origin ?? headers["sec-websocket-origin"]?.toString();
      if (origin === undefined || allowedOrigins.includes(origin)) return;
      // Some libraries name the server itself, which serves no page.
      if (headers.host !== undefined && urlOf(origin)?.host === headers.host) return;
      throw new Refusal("FORBIDDEN_ORIGIN", "This Origin is not allowed. Name it with --allow-origin on the server.");
    },

    checkToken(peer: Peer, offered: string | undefined): void {
      const doubt = doubtAbout(peer);
      if (!expected) {
        if (!doubt) return;
        const fix = "Start the server with --token-file, and give the client the same token.";
        throw new Refusal(
          "UNAUTHORIZED",
          `This connection ${doubt}, so it needs a token, and the server has none. ${fix}`,
        );
      }
      // Counted apart, so that strangers behind a local proxy cannot lock out the user at the keyboard.
      const source = doubt ? peer.address : "own user";
      const record = failuresOf(source);
      if (record.count >= limits.failedAttempts) {
        const seconds = Math.ceil((record.until - Date.now()) / 1000);
        throw new Refusal("TOO_MANY_ATTEMPTS", `Too many failed attempts. Try again in ${seconds} s.`);
      }
      if (offered !== undefined && timingSafeEqual(digest(offered), expected)) return;
      record.count++;
      failures.set(source, record);
      throw new Refusal("UNAUTHORIZED", offered === undefined ? "This server needs a token." : "The token is wrong.");
    },
  };
}
