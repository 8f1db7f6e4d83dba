import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A provider's endpoint on loopback, which keeps each request's body and turns it down. */
export async function startRecordingServer() {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(400).end("{}");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  return { bodies, baseUrl: `http://127.0.0.1:${server.address().port}/v1` };
}
