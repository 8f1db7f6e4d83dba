// The deployment that the manual shows: nginx with TLS and a path prefix, and notices to a receiver.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeEach, expect, it } from "vitest";
import { needs, needsPosix } from "../../support/programs.ts";
import { makeProject, repoRoot, writeFiles } from "../../support/project.ts";
import { eventually, makeCertificate, openSocket, runBin, script, startReceiver } from "../support.ts";
import { usePages } from "./support.ts";

let [receiver, nginx, origin, pems, folder, paired] = [];
const site = usePages(async () => {
  receiver = await startReceiver();
  return { roots: [makeProject({ "a.txt": "" })], args: ["--notify-url", receiver.url] };
});

async function freePort() {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address();
  await once(holder.close(), "close");
  return port;
}

async function startNginx(program) {
  const port = await freePort();
  pems = await makeCertificate();
  const block = /```nginx\n(.*?)```/s
    .exec(readFileSync(join(repoRoot, "docs/remote.md"), "utf8"))[1]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace(/\/etc\S+\.pem/, "cert")
    .replace(/\/etc\S+\.key/, "key")
    .replace(/:340\d/g, `:${site.hub.port}`);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((kind) => `${kind}_temp_path ${kind};`)
    .join(" ");
  const conf = `daemon off; master_process off; pid pid; error_log stderr; events {} http { access_log off; ${paths} ${block} }`;
  folder = makeProject({ ...pems, conf });
  nginx = spawn(program, ["-p", folder, "-c", "conf", "-e", "stderr"], { stdio: ["ignore", "ignore", "inherit"] });
  await eventually(() => {
    const probe = connect(port, "127.0.0.1");
    return once(probe, "connect").then(
      () => probe.destroy(),
      () => false,
    );
  });
  origin = `https://localhost:${port}`;
}

beforeEach(async (context) => {
  needsPosix(context, "nginx with POSIX paths");
  const [program] = needs(context, "nginx");
  if (!nginx) await startNginx(program);
  paired ??= await site.hub.pair("--url", `${origin}/desk`);
});
afterAll(() => {
  nginx?.kill();
  receiver?.stop();
});

const openPhone = (address) => site.open("phone", address, { ignoreHTTPSErrors: true });

it("serves the page and pi-client, also without the last slash and past a crowd of silent sockets", async () => {
  const url = `${origin.replace("https://localhost", "wss://127.0.0.1")}/desk/`;
  const options = { ca: pems.cert, servername: "localhost" };
  const silent = await Promise.all(Array.from({ length: 64 }, () => openSocket(url, options)));
  const session = site.store();
  const page = await openPhone(`${origin}/desk#token=${paired.token}&session=${session}`);
  await page.say("through the proxy");
  await page.shows("You said: through the proxy");
  await page.idle();
  for (const { socket } of silent) socket.terminate();

  const env = { NODE_EXTRA_CA_CERTS: join(folder, "cert") };
  const send = (more) =>
    runBin("pi-client", ["send", `${origin}/desk/`, "from afar", "--session", session, "--takeover"], {
      env: { ...env, ...more },
    }).done;
  expect(await send()).toMatchObject({ code: 1, stderr: expect.stringContaining("needs a token") });
  expect((await send({ PI_SERVER_TOKEN: paired.token })).stdout).toBe("You said: from afar\n");
  await page.shows("You said: from afar");
});

it("posts a notice when the page is hidden, with the paired address, and none for a reload", async () => {
  await site.hub.pair("--url", "https://desk.example.com/pi");
  const session = site.store({ name: "Watched" });
  const page = await openPhone(`${paired.link}&session=${session}`);
  await page.say("/confirm");
  await page.shows("Deploy?");
  await page.reload();
  await page.push("Yes");
  await page.say(script({ calls: [["wait_for", { file: "go-on" }]] }));
  await page.shows("still waiting");
  await page.hide();
  // The server answers in order, so it has heard by the time that this completes.
  await page.field.fill("@");
  await page.getByRole("option").first().waitFor();
  writeFiles(site.hub.roots[0], { "go-on": "" });
  await eventually(() => receiver.received.length > 0);
  expect(receiver.received).toMatchObject([
    {
      body: expect.stringMatching(/^Pi has finished.*Watched/),
      headers: { click: `https://desk.example.com/pi/#session=${session}` },
    },
  ]);
});
