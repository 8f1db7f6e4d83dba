import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { type Socket, SocketAddress } from "node:net";
import { endianness } from "node:os";
import { isLoopback } from "../../loopback.ts";

/** All that access is decided by. */
export interface Peer {
  address: string;
  headers: IncomingMessage["headers"];
  /** Whether the other end of the socket belongs to the server's user. Only Linux can tell. */
  ownUser: boolean;
}

const ESTABLISHED = "01";

const endpoint = (address = "", port = 0) => `${address.replace(/^::ffff:/, "")} ${port}`;

/** An endpoint as /proc/net/tcp writes it: hexadecimal, with the address in 32-bit words of the host's byte order. */
function parseEndpoint(field: string): string {
  const [hex = "", port = ""] = field.split(":");
  const bytes = Buffer.from(hex, "hex");
  if (endianness() === "LE") bytes.swap32();
  const groups = bytes.toString("hex").replace(/(.{4})(?!$)/g, "$1:");
  const address = bytes.length === 4 ? bytes.join(".") : new SocketAddress({ address: groups, family: "ipv6" }).address;
  return endpoint(address, Number.parseInt(port, 16));
}

type Ends = Pick<Socket, "localAddress" | "localPort" | "remoteAddress" | "remotePort">;

/** The user who holds the other end of `socket`, by the kernel's table of TCP sockets. */
export function ownerIn(table: string, socket: Ends): number | undefined {
  const port = `:${socket.remotePort?.toString(16).toUpperCase().padStart(4, "0")}`;
  for (const row of table.split("\n")) {
    const [, local = "", remote = "", state, , , , uid, , inode] = row.trim().split(/\s+/);
    // A socket that its owner has closed is listed as root's.
    if (!local.endsWith(port) || state !== ESTABLISHED || inode === "0") continue;
    if (parseEndpoint(local) !== endpoint(socket.remoteAddress, socket.remotePort)) continue;
    if (parseEndpoint(remote) === endpoint(socket.localAddress, socket.localPort)) return Number(uid);
  }
  return undefined;
}

async function isOwnUser(socket: Socket): Promise<boolean> {
  if (process.platform !== "linux") return false;
  // The table is read in pieces, and a row can be missed while other sockets come and go.
  for (const name of ["tcp", "tcp6", "tcp", "tcp6"]) {
    const owner = ownerIn(await readFile(`/proc/net/${name}`, "latin1").catch(() => ""), socket);
    if (owner !== undefined) return owner === process.geteuid?.();
  }
  return false;
}

export async function describePeer({ socket, headers }: IncomingMessage): Promise<Peer> {
  const address = socket.remoteAddress ?? "";
  return { address, headers, ownUser: isLoopback(address) && (await isOwnUser(socket)) };
}
