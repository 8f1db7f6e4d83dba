// Each receiver holds a notice to what its service documents, and refuses it as the service would.
import { describe, expect, it, onTestFinished } from "vitest";
import { createNotifier } from "../../../src/remote/server/notify.ts";
import { eventually, greet, script, startReceiver, startServer } from "../support.ts";

const PAGE = "https://desk.example.com/";
const LINK = `${PAGE}#session=s1`;
const FAMILY = "👨‍👩‍👧";

const jsonIn = ({ headers, body }) => (headers["content-type"] === "application/json" ? JSON.parse(body) : {});

/** Each gives what a person would see, or nothing for a post that is refused. */
const SERVICES = {
  ntfy({ headers, body }) {
    // A longer body becomes an attachment.
    if (Buffer.byteLength(body) > 4096 || !/^[\w,]+$/.test(headers.tags) || !/^[ -~]+$/.test(headers.title))
      return undefined;
    return { shown: body, link: headers.click, pings: [] };
  },
  Slack(post) {
    const { text } = jsonIn(post);
    if (typeof text !== "string" || text === "") return undefined;
    const marks = [...text.matchAll(/<(.*?)>/g)].map(([, inside]) => inside);
    const shown = text
      .replace(/\n?<.*?>/g, "")
      .replace(/&(lt|gt|amp);/g, (_, name) => ({ lt: "<", gt: ">", amp: "&" })[name]);
    return {
      shown,
      link: marks.find((mark) => mark.startsWith("http")),
      pings: marks.filter((mark) => /^[!@#]/.test(mark)),
    };
  },
  Discord(post) {
    const { content, allowed_mentions: allowed } = jsonIn(post);
    if (typeof content !== "string" || content === "" || content.length > 2000) return undefined;
    const [, text, link] = /^(.*?)(?:\n<(https:\S+)>)?$/s.exec(content);
    const pings = allowed?.parse?.length === 0 ? [] : (content.match(/@everyone|@here|<@\d+>/g) ?? []);
    return { shown: text.replace(/\\(.)|[*_~`|]/g, "$1"), link, pings };
  },
};

describe.each(Object.keys(SERVICES))("a notice for %s", (service) => {
  async function post(name, text) {
    const receiver = await startReceiver((response, sent) =>
      response.writeHead(SERVICES[service](sent) ? 200 : 400).end(),
    );
    onTestFinished(receiver.stop);
    const options = {
      url: receiver.url,
      format: service === "ntfy" ? "text" : "json",
      withText: true,
      publicUrl: PAGE,
    };
    createNotifier(options, () => {})({ id: "s1", cwd: "/shop", name }, { event: "finished", text });
    const sent = await eventually(() => receiver.received[0]);
    expect(sent.method).toBe("POST");
    return SERVICES[service](sent);
  }

  it("has a link, pings nobody, and shows its text as it is", async () => {
    const text = "<!channel> @everyone <@1234> a & b &lt; __init__.py \\o/";
    expect(await post("Größe", text)).toEqual({
      shown: `Pi has finished in shop (Größe).\n${text}`,
      link: LINK,
      pings: [],
    });
  });

  it("is cut between characters, and fits however long its parts", async () => {
    expect((await post("", `${"x".repeat(299)}${FAMILY} more`)).shown).toMatch(/\nx{299}\.\.\.$/);
    for (const long of ["_".repeat(9000), FAMILY.repeat(900)]) {
      expect(await post(long, long)).toMatchObject({
        link: LINK,
        shown: expect.toSatisfy((shown) => shown.isWellFormed()),
      });
    }
  });
});

it("a run that is aborted with nobody looking is said to be stopped", async () => {
  const receiver = await startReceiver();
  const server = await startServer({ notify: { url: receiver.url, format: "json" } });
  onTestFinished(() => server.stop().then(receiver.stop));
  const client = await greet(server.url, { away: true });
  await client.request({ type: "prompt", message: script({ calls: [["wait_for", { file: "never" }]] }) });
  await client.request({ type: "abort" });
  const { body } = await eventually(() => receiver.received[0]);
  expect(JSON.parse(body)).toMatchObject({ event: "stopped", title: "Pi was stopped" });
});
