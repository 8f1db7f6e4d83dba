import { timingSafeEqual } from "node:crypto";
import { LRUCache } from "lru-cache";
import { EXPOSED, isExposed, isLoopback } from "../../loopback.ts";
import type { Limits } from "../../protocol/limits.ts";
import { Rejection } from "../../protocol/rejection.ts";
import { hashOf, type Link } from "./links.ts";
import type { Peer } from "./peer.ts";

const FORWARDING = /^(forwarded(-.*)?|via|x-forwarded(-.*)?|x-original-forwarded-for|.*-(real|client|connecting)-ip)$/;
const TRACKED_SOURCES = 10_000;
const PAIR = 'Run "pi-server pair" on the server, and use the link that it prints.';

export interface GateOptions {
  token: string | undefined;
  allowedOrigins: string[];
  /** Plain HTTP will do beyond loopback. */
  privateNetwork?: boolean;
  limits: Pick<Limits, "failedAttempts" | "failedAttemptsMs">;
  /** Set where there is a page. */
  pairing?: PairingCode;
}

export interface PairingCode {
  /** The secret of this user's own programs. */
  ownerToken: string;
  /** The server was told of an address for other devices. */
  isPublic: boolean;
  links(): Link[] | undefined;
}

/** What a connection was let in as. */
export interface Grant {
  owner?: boolean;
  /** The link that it came by. */
  link?: string;
  /** It may only watch, and only this session. */
  onlySession?: string;
}

/** In constant time, so that timing tells nothing of a secret. */
const matches = (offered: string | undefined, secret: string) =>
  offered !== undefined && timingSafeEqual(Buffer.from(hashOf(offered)), Buffer.from(hashOf(secret)));
const namesThisMachine = ({ host }: Peer["headers"]) => isLoopback(host?.replace(/:\d+$/, "") ?? "");
const urlOf = (text: string) => (URL.canParse(text) ? new URL(text) : undefined);

/** Why a peer may not be the server's own user on this machine, if it may not. */
function doubtAbout({ address, headers, ownUser }: Peer): string | undefined {
  if (!isLoopback(address)) return "comes from another machine";
  // A proxy on this machine makes everyone look local.
  if (Object.keys(headers).some((name) => FORWARDING.test(name))) return "came through a proxy";
  // So does a web page whose name was pointed at 127.0.0.1.
  if (!namesThisMachine(headers)) return "names a Host other than localhost";
  return ownUser ? undefined : "is not known to come from the server's own user";
}

export type Gate = ReturnType<typeof createGate>;

/** Decides who gets in. Whoever does has a shell, unless the grant is for one session only. */
export function createGate({ token, allowedOrigins, privateNetwork, limits, pairing }: GateOptions) {
  const failures = new LRUCache<string, { count: number; until: number }>({ max: TRACKED_SOURCES });

  const isOwner = (offered: string | undefined) => pairing !== undefined && matches(offered, pairing.ownerToken);

  /** These secrets are ours and cannot be guessed, so no number of wrong ones stands in their way. */
  function paired(offered: string | undefined): Grant | undefined {
    if (!pairing || offered === undefined) return undefined;
    if (isOwner(offered)) return { owner: true };
    const hash = hashOf(offered);
    const link = pairing.links()?.find((other) => other.hash === hash);
    return link && { link: link.id, onlySession: link.session };
  }

  return {
    isOwner,

    /** Browsers let any page open a socket to localhost; only this header gives it away. */
    checkOrigin(headers: Peer["headers"]): void {
      const origin = headers.origin ?? headers["sec-websocket-origin"]?.toString();
      if (origin === undefined || allowedOrigins.includes(origin)) return;
      if (!privateNetwork && isExposed(urlOf(origin))) {
        throw new Rejection("FORBIDDEN_ORIGIN", `This page's connection ${EXPOSED}`);
      }
      // The server's own page, or a library that names the server.
      if (headers.host !== undefined && urlOf(origin)?.host === headers.host) return;
      // The same page, behind a proxy that does not pass on Host.
      if (pairing?.links()?.some(({ url }) => urlOf(url)?.origin === origin)) return;
      throw new Rejection("FORBIDDEN_ORIGIN", "This Origin is not allowed. Name it with --allow-origin on the server.");
    },

    /** The page holds no secret, but a server that nobody was told of has no reason to answer to another name. */
    checkHost(headers: Peer["headers"]): void {
      if (namesThisMachine(headers) || token !== undefined || pairing?.isPublic || pairing?.links()) return;
      throw new Rejection("UNAUTHORIZED", `No device is paired yet, so this server answers only as localhost. ${PAIR}`);
    },

    checkToken(peer: Peer, offered: string | undefined): Grant {
      const grant = paired(offered);
      if (grant) return grant;
      const doubt = doubtAbout(peer);
      if (token === undefined && !pairing) {
        if (!doubt) return {};
        const fix = "Start the server with --token-file, and give the client the same token.";
        throw new Rejection(
          "UNAUTHORIZED",
          `This connection ${doubt}, so it needs a token, and the server has none. ${fix}`,
        );
      }
      // Counted apart, so that strangers behind a local proxy cannot lock out the user at the keyboard.
      const source = doubt ? peer.address : "own user";
      const known = failures.get(source);
      const record =
        known && known.until > Date.now() ? known : { count: 0, until: Date.now() + limits.failedAttemptsMs };
      if (record.count >= limits.failedAttempts) {
        const seconds = Math.ceil((record.until - Date.now()) / 1000);
        throw new Rejection("TOO_MANY_ATTEMPTS", `Too many failed attempts. Try again in ${seconds} s.`);
      }
      if (token !== undefined && matches(offered, token)) return {};
      // Only a token that the user chose could be guessed.
      if (token !== undefined) failures.set(source, { ...record, count: record.count + 1 });
      const problem = offered === undefined ? "This server needs a token." : "The token is wrong.";
      throw new Rejection("UNAUTHORIZED", pairing ? `${problem} ${PAIR}` : problem);
    },
  };
}
