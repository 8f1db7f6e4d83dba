// The examples in the manual, run in real Pi.
import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createCodemodeExtension } from "@earendil-works/pi-coding-agent";
import { expect, test } from "vitest";
import { startPi } from "./support/pi-session.ts";
import { repoRoot } from "./support/project.ts";
import { replace } from "./support/rows.ts";

const pages = globSync(["README.md", "docs/*.md"], { cwd: repoRoot }).map((page) => ({
  page,
  text: readFileSync(join(repoRoot, page), "utf8"),
}));

function blocks(info) {
  const fence = new RegExp(`^\`\`\`${info}\\n([\\s\\S]*?)^\`\`\`$`, "gm");
  const found = pages.flatMap(({ page, text }) => [...text.matchAll(fence)].map(([, code]) => ({ page, code })));
  if (found.length === 0) throw new Error(`No page has a block marked "${info}".`);
  return found;
}

const files = { "price.js": blocks("js").find(({ page }) => page === "docs/tools.md").code };

test.each(blocks("transcript"))("a transcript in $page is what the tools answer", async ({ code }) => {
  const pi = await startPi({ files });
  let transcript = "";
  for (const [line, name, args] of code.matchAll(/^> (\w+) (.*)$/gm))
    transcript += `${line}\n${(await pi.call(name, JSON.parse(args))).text}\n`;
  expect(code).toBe(transcript);
});

test.each(blocks("js codemode"))("the script in $page renames", async ({ code }) => {
  const pi = await startPi({ files, extensions: [createCodemodeExtension()], tools: ["+codemode"] });
  expect((await pi.call("codemode", { code })).text).toContain("Renamed on 2 lines.");
  expect(pi.content("price.js")).toBe(files["price.js"].replaceAll("TAX", "VAT"));
});

test.each(blocks("js extension"))("the guard in $page blocks", async ({ code }) => {
  const { default: guard } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const pi = await startPi({ files, extensions: [guard] });
  expect((await pi.call("edit", { path: "price.js", edits: [replace("0.19", "0")] })).text).toBe(
    "Prices are protected.",
  );
});

test("every link between pages leads somewhere", () => {
  const slugsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap(({ page, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, target, slug]) => {
        const path = target ? join(repoRoot, dirname(page), target) : join(repoRoot, page);
        return !existsSync(path) || (slug && !slugsOf(path).includes(slug));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
