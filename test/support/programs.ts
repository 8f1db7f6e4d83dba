// Tests need only Node, npm and git. One that needs more says so here, and is skipped by name where that is missing.
import { programsOnPath } from "../../src/base/system.ts";

/** No other system has these, so CI cannot install them there. */
const LINUX_ONLY = /^[gs]etf(?:acl|attr)$/;

/** The path of the first of `names` that is on PATH. */
export function findProgram(...names) {
  return names.flatMap((name) => programsOnPath(process.platform === "win32" ? `${name}.exe` : name))[0];
}

/**
 * Call with a test's context: `test("...", (context) => { const [make] = needs(context, "make"); })`.
 * Gives the programs' paths. A list stands for one program that goes by several names.
 * CI fails in place of skipping, so that no test goes unrun there.
 */
export function needs(context, ...programs) {
  return programs.map((program) => {
    const names = [program].flat();
    const path = findProgram(...names);
    if (path) return path;
    const reason = `needs ${names.join(" or ")}, which is not on PATH`;
    if (process.env.CI && (process.platform === "linux" || !LINUX_ONLY.test(names[0])))
      throw new Error(`This test ${reason}. Install it in .ci/run.`);
    return context.skip(reason);
  });
}

/** Skips a test of something that Windows does not have, such as "named pipes in folders". */
export function needsPosix(context, what) {
  context.skip(process.platform === "win32", `needs ${what}, which Windows lacks`);
}
