// `npm run demo`: a scripted model drives real Pi through a read, an edit, a refused edit and its retry.
import { rmSync } from "node:fs";
import { startPi } from "../test/support/pi-session.ts";
import { makeProject } from "../test/support/project.ts";
import { rowsIn, setLine } from "../test/support/rows.ts";

const path = "price.js";
const agentDir = makeProject();
// The demo shows the defaults, whatever this user's settings say.
for (const name of Object.keys(process.env)) if (name.startsWith("PI_HASHLINE_")) delete process.env[name];
process.env.PI_CODING_AGENT_DIR = agentDir;
const pi = await startPi({
  files: { [path]: "const TAX = 0.19;\n\nexport function total(net) {\n  return net + net * TAX;\n}\n" },
});

const indent = (text) => text.trimEnd().replace(/^/gm, "    ");

async function step(title, name, args, shouldFail = false) {
  const { text, isError } = await pi.call(name, args);
  console.log(`\n${title}\n  scripted model: ${name} ${JSON.stringify(args)}\n${indent(text)}`);
  if (isError !== shouldFail) throw new Error(`That call should have ${shouldFail ? "been refused" : "succeeded"}.`);
  return (wanted) => rowsIn(text).find(({ content }) => content.includes(wanted)).anchor;
}

try {
  console.log("The model here is SCRIPTED and needs no API key. Pi, the tools and the files are real.");
  const inRead = await step("1. Read the file.", "read", { path });
  await step("2. Edit a line by its anchor.", "edit", {
    path,
    edits: [setLine(inRead("const TAX"), "const TAX = 0.2;")],
  });

  pi.put({ [path]: pi.content(path).replace("return net +", "return Math.abs(net) +") });
  console.log("\nMeanwhile, someone else changes the line that the model means to edit next.");

  const round = (anchor, sum) => ({ path, edits: [setLine(anchor, `  return Math.round(${sum});`)] });
  const inRefusal = await step(
    "3. Edit with an anchor that is now stale.",
    "edit",
    round(inRead("return"), "net + net * TAX"),
    true,
  );
  await step(
    "4. Retry with the anchor from the refusal. No second read is needed.",
    "edit",
    round(inRefusal("return"), "Math.abs(net) + net * TAX"),
  );
  console.log(`\nThe file now holds everyone's changes:\n${indent(pi.content(path))}`);
} finally {
  pi.session.dispose();
  for (const folder of [pi.cwd, agentDir]) rmSync(folder, { recursive: true });
}
