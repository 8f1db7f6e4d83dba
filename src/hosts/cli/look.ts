// read, grep and ast-search. Their options are the tools' declared arguments.
import { ALL_TOOLS } from "../../tools/index.ts";
import { runTool } from "../../workspace/run.ts";
import { EXIT, type Invocation, parseArguments } from "./command.ts";
import { callOf, openWorkspace, report } from "./shell-host.ts";

type Option = { type: "boolean" | "string"; short?: string };

const OPERANDS = ["pattern", "path"];
/** As ripgrep has them. */
const SHORT_FLAGS: Record<string, string> = { glob: "g", literal: "F", ignoreCase: "i", context: "C" };

const flagOf = (argument: string) => argument.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export async function run({ name, args, signal }: Invocation): Promise<number> {
  const tool = ALL_TOOLS.find((one) => one.name === name.replace("-", "_"));
  if (!tool) throw new Error(`No tool stands behind ${name}.`);
  const workspace = openWorkspace();
  const { fields: properties = {}, required = [] } = tool.input(workspace.policy);
  const operands = OPERANDS.filter((argument) => argument in properties);
  const flagged = Object.keys(properties).filter((argument) => !operands.includes(argument));

  const options: Record<string, Option> = { json: { type: "boolean" } };
  for (const argument of flagged) {
    const short = SHORT_FLAGS[argument];
    options[flagOf(argument)] = {
      type: properties[argument]?.kind === "boolean" ? "boolean" : "string",
      ...(short && { short }),
    };
  }
  const labels = operands.map((operand) => (required.includes(operand) ? operand : `[${operand}]`).toUpperCase());
  const { values, positionals } = parseArguments(args, options, labels);
  const input = Object.fromEntries([
    ...operands.map((operand, at) => [operand, positionals[at]]),
    ...flagged.map((argument) => [argument, values[flagOf(argument)]]),
  ]);

  const result = await runTool(tool, input, workspace, callOf(signal));
  const code = report(result, values.json === true);
  // Every argument came from the command line, so a bad one is wrong usage.
  return !result.value.ok && result.value.error.code === "invalid-argument" ? EXIT.usage : code;
}
