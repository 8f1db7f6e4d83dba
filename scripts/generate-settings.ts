// Writes settings.schema.json and the table in docs/settings.md from src/settings/table.ts.
// Usage: generate-settings.ts [--check]. With --check it writes nothing, and fails if either is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SETTINGS, type Setting, TOOL_NAMES } from "../src/settings/table.ts";

function fieldSchema(setting: Setting) {
  const shape = {
    budget: { type: "integer", minimum: 1, maximum: ("most" in setting && setting.most) || setting.default },
    switch: { type: "boolean" },
    folder: { type: "string", pattern: "\\S" },
    choice: { enum: "choices" in setting && setting.choices },
    encodings: { type: "object", additionalProperties: { type: "string" } },
    tools: { type: "array", items: { enum: TOOL_NAMES } },
  }[setting.kind];
  return { description: setting.description, ...shape, default: setting.default };
}

function buildSchema() {
  const object = (properties = {}) => ({ type: "object", additionalProperties: false, properties });
  const root = object({ $schema: { type: "string" } });
  for (const setting of SETTINGS) {
    const [group, field] = setting.key.split(".");
    root.properties[group] ??= field ? object() : fieldSchema(setting);
    if (field) root.properties[group].properties[field] = fieldSchema(setting);
  }
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "pi-hashline settings", ...root };
}

function buildTable(): string {
  const rows = SETTINGS.map((setting) => {
    const variable = setting.kind === "switch" ? `${setting.variable}=${setting.flippedBy}` : setting.variable;
    const value = setting.kind === "folder" ? setting.default : JSON.stringify(setting.default);
    return `| \`${setting.key}\` | \`${variable}\` | \`${value}\` | ${setting.description} |\n`;
  });
  return `| Key | Environment | Default | Meaning |\n|---|---|---|---|\n${rows.join("")}`;
}

const schemaPath = join(import.meta.dirname, "..", "settings.schema.json");
const pagePath = join(import.meta.dirname, "..", "docs", "settings.md");
const page = readFileSync(pagePath, "utf8").replaceAll("\r\n", "\n");
const newPage = page.replace(/^\| Key \|.*\n(?:\|.*\n)*/m, buildTable);

if (!process.argv.includes("--check")) {
  writeFileSync(schemaPath, `${JSON.stringify(buildSchema(), null, 2)}\n`);
  writeFileSync(pagePath, newPage);
  console.log("Written. Now run: npx biome format --write settings.schema.json");
} else if (
  !page.includes(buildTable()) ||
  !isDeepStrictEqual(JSON.parse(readFileSync(schemaPath, "utf8")), buildSchema())
) {
  console.error("The schema or the docs are out of date. Run: node scripts/run.mjs scripts/generate-settings.ts");
  process.exitCode = 1;
}
