import * as piAgent from "@earendil-works/pi-coding-agent";

/**
 * Undoes the registration of tools that the settings of the session's folder leave to Pi. That is only learnt late if
 * Pi was started in another folder, and since Pi cannot unregister a tool, its own definition takes the place of ours.
 */
export function handBack(pi: piAgent.ExtensionAPI, names: string[], cwd: string): void {
  const defaults: Record<string, (() => void) | undefined> = {
    read: () => pi.registerTool({ ...piAgent.createReadToolDefinition(cwd), defaultActive: false }),
    edit: () => pi.registerTool({ ...piAgent.createEditToolDefinition(cwd), defaultActive: false }),
    write: () => pi.registerTool({ ...piAgent.createWriteToolDefinition(cwd), defaultActive: false }),
  };
  const optional: typeof defaults = {
    grep: () => pi.registerTool(piAgent.createGrepToolDefinition(cwd)),
    ls: () => pi.registerTool(piAgent.createLsToolDefinition(cwd)),
    find: () => pi.registerTool(piAgent.createFindToolDefinition(cwd)),
  };
  const hide = (name: string) =>
    pi.registerTool({
      name,
      label: name,
      description: "Turned off by the builtinTools setting.",
      exposure: "hidden",
      parameters: { type: "object", properties: {} },
      execute: () => Promise.reject(new Error(`${name} is turned off by the builtinTools setting.`)),
    });

  const active = pi.getActiveTools();
  for (const name of names) (defaults[name] ?? optional[name] ?? (() => hide(name)))();
  pi.setActiveTools(active.filter((name) => name in defaults || !names.includes(name)));
}
