// Ending a child that leads a process group, with all that it started.
import { type ChildProcess, spawnSync } from "node:child_process";
import { join } from "node:path";
import { programsOnPath } from "../../base/system.ts";

/** Whether any process of the group got the signal. 0 only asks. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** The child's group, and those that its descendants have made, as `timeout` and task runners do. */
export function processGroupsOf({ pid }: ChildProcess): number[] {
  if (pid === undefined || process.platform === "win32") return [];
  const [ps] = programsOnPath("ps");
  const table = ps && spawnSync(ps, ["-A", "-o", "pid=,ppid=,pgid="], { encoding: "utf8", timeout: 2000 }).stdout;
  const processes = [...(table || "").matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, id, parent, group]) => ({
    id: Number(id),
    parent: Number(parent),
    group: Number(group),
  }));
  const groupOf = new Map(processes.map(({ id, group }) => [id, group]));
  const groups = new Set([pid]);
  // The loop also visits the groups that it adds.
  for (const known of groups)
    for (const { parent, group } of processes) if (group > 1 && groupOf.get(parent) === known) groups.add(group);
  return [...groups];
}

export function killTree(child: ChildProcess, platform = process.platform): void {
  if (child.pid === undefined) return;
  if (platform === "win32") {
    // Windows has no groups and no signal that a child could pass on. A bare name would be sought in the project first.
    const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
    // This waits, since Pi may be quitting and would take taskkill with it.
    const { status } = spawnSync(taskkill, ["/F", "/T", "/PID", String(child.pid)], { windowsHide: true });
    if (status !== 0) child.kill();
    return;
  }
  for (const group of processGroupsOf(child)) signalGroup(group, "SIGKILL");
}
