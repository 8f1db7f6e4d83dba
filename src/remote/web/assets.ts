// The files of the page. They are bundled on first request, so that installing needs no build step.
import { basename, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build, type Plugin, stop } from "esbuild";

const TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
};

/** With esbuild's own splitting, the page would wait for a third file that holds what the two share. */
const lateHighlighter: Plugin = {
  name: "late-highlighter",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/highlight\.ts$/ }, () => ({ path: "./highlight.js", external: true })),
};

/** Every file that is served, by its path. No other can be named. */
export async function bundlePage() {
  const { outputFiles } = await build({
    entryPoints: [
      "static/*",
      "page/code/highlight.ts",
      { in: "page/main.tsx", out: "page" },
      { in: "styles/index.css", out: "page" },
    ],
    entryNames: "[name]",
    loader: { ".html": "copy", ".png": "copy", ".svg": "copy", ".webmanifest": "copy" },
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    outdir: "unwritten",
    bundle: true,
    plugins: [lateHighlighter],
    minify: true,
    write: false,
    format: "esm",
    target: ["es2022", "chrome111", "firefox115", "safari16.4"],
    logLevel: "silent",
    // Given here, so that no tsconfig.json above the install has a say.
    tsconfigRaw: { compilerOptions: { jsx: "react-jsx", jsxImportSource: "preact" } },
    // Its process would otherwise stay for as long as the server does.
  }).finally(stop);
  return new Map(
    outputFiles.map(({ path, contents, hash }) => [
      `/${basename(path).replace("index.html", "")}`,
      { type: TYPES[extname(path)], tag: `W/"${hash}"`, body: contents, gzipped: gzipSync(contents, { level: 9 }) },
    ]),
  );
}
