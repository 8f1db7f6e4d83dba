import { isIPv6 } from "node:net";
import { setFlagsFromString } from "node:v8";
import { runProgram } from "../program.ts";
import { readOptions } from "./options.ts";
import { createPiServer, type ServerOptions } from "./server.ts";

const HELP = `Runs a Pi session that clients attach to and detach from.

Usage: pi-server serve [OPTION...] [-- PI_ARGUMENT...]

  --port N             Port to listen on; 0 takes any free one (3333)
  --host ADDRESS       Address to listen on (127.0.0.1)
  --cwd DIR            Folder that Pi works in (this one)
  --pi-cli-path FILE   The Pi to run (the one installed)
  --ui-timeout MS      Cancel a dialog after this long; 0 waits for ever (0)
  --token-file FILE    Require the token in FILE, which is generated if missing
  --allow-origin URL   Let web pages of this origin connect; may be repeated
  --tls-cert FILE      Serve wss:// with this PEM certificate
  --tls-key FILE       and this key

PI_SERVER_TOKEN also sets the token. Whoever can connect can run commands as you.

Examples:
  pi-server serve
  pi-server serve --cwd ~/project -- --continue
  pi-client connect ws://localhost:3333`;

function urlOf({ host, tls }: ServerOptions, port: number): string {
  const name = host === "127.0.0.1" ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return `${tls ? "wss" : "ws"}://${name}:${port}`;
}

async function serve(args: string[]): Promise<number> {
  const options = readOptions(args, console.error);
  // Under a flood of output V8 would grow its young generation to some 100 MB, all of it garbage.
  setFlagsFromString("--semi-space-growth-factor=1");
  const server = createPiServer(options);
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve());
  });
  // Sessions are there to outlast the terminal that started them. Node also undoes what nohup does.
  process.on("SIGHUP", () => {});
  const running = server.start().then(({ port, ended }) => {
    console.log(`WebSocket listening on ${urlOf(options, port)}`);
    return ended;
  });
  try {
    await Promise.race([running, signalled]);
  } finally {
    await server.stop();
  }
  return 0;
}

export const main = () => runProgram("pi-server", HELP, serve);
