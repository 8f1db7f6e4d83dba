// The files of the page. They are bundled on first request, so that installing needs no build step.
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const FOLDER = fileURLToPath(new URL(".", import.meta.url));

const TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
};

/** Every path that is served, and its source. No other file can be named. */
const SOURCES = new Map([
  ["/", "static/index.html"],
  ["/icon.png", "static/icon.png"],
  ["/icon.svg", "static/icon.svg"],
  ["/manifest.webmanifest", "static/manifest.webmanifest"],
  ["/page.css", "styles/index.css"],
  ["/page.js", "page/main.tsx"],
]);

const loaded = new Map<string, Promise<Buffer>>();
let bundling = 0;

async function bundle(source: string): Promise<Buffer> {
  const { build, stop } = await import("esbuild");
  bundling++;
  try {
    const { outputFiles } = await build({
      entryPoints: [source],
      absWorkingDir: FOLDER,
      bundle: true,
      minify: true,
      write: false,
      format: "esm",
      target: ["es2022", "chrome111", "firefox115", "safari16.4"],
      logLevel: "silent",
      // Given here, so that no tsconfig.json above the install has a say.
      tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact" } },
    });
    return Buffer.concat(outputFiles.map(({ contents }) => contents));
  } finally {
    // Its process would otherwise stay for as long as the server does.
    if (--bundling === 0) void stop();
  }
}

/** The file at a path of the page, or undefined if there is none. */
export async function pageAsset(pathname: string): Promise<{ type: string; body: Buffer } | undefined> {
  const source = SOURCES.get(pathname);
  const type = TYPES[extname(pathname) || ".html"];
  if (!source || !type) return undefined;
  const body = loaded.get(source) ?? (source.startsWith("static/") ? readFile(join(FOLDER, source)) : bundle(source));
  loaded.set(source, body);
  try {
    return { type, body: await body };
  } catch (error) {
    loaded.delete(source);
    throw error;
  }
}
