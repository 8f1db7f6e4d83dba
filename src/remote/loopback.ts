import { BlockList, isIP } from "node:net";

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/** Whether an address or host name, without a port, can only mean this machine. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(bare);
  return family === 0 ? bare.toLowerCase() === "localhost" : LOOPBACK.check(bare, family === 4 ? "ipv4" : "ipv6");
}

/** Whether what is sent to this address would cross a network unencrypted. */
export const isExposed = (url: URL | undefined) =>
  /^(http|ws):$/.test(url?.protocol ?? "") && !isLoopback(url?.hostname ?? "");

export const EXPOSED =
  "would cross the network unencrypted, secrets and all. Use TLS or a tunnel, or give --private-network if all on the network are trusted.";
