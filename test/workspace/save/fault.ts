// Loaded before a real process. From its first lock on, each call that changes the disk is a step, and so is the middle
// of a long write. FAULT is `{ at, on?, action?, host? }`: before the step number `at` of those that fit the pattern
// `on`, the process sends itself the signal `action`, or the call fails with that error code.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import os from "node:os";

const { at, on = "", action = "SIGKILL", host } = JSON.parse(process.env.FAULT);
const real = { ...fs };
const paths = new Map();
let [isArmed, count] = [false, 0];

function step(name, target) {
  const label = `${name} ${paths.get(target) ?? target}`;
  isArmed ||= /saving.*\.lock$/.test(label);
  if (!isArmed || (typeof target === "number" && !paths.has(target))) return;
  if (!new RegExp(on).test(label) || ++count !== at) return;
  real.writeSync(2, `fault: ${label}\n`);
  if (!action.startsWith("SIG")) throw Object.assign(new Error(action), { code: action });
  process.kill(process.pid, action);
}

for (const name of ["writeFile", "appendFile", "fsync", "ftruncate", "truncate", "rename", "unlink", "rm", "rmdir"]) {
  fs[`${name}Sync`] = (target, ...rest) => {
    if (name !== "writeFile" || typeof target !== "number") step(name, target);
    return real[`${name}Sync`](target, ...rest);
  };
}
fs.openSync = (path, flags, ...rest) => {
  if (flags === "wx") step("create", path);
  const descriptor = real.openSync(path, flags, ...rest);
  paths.set(descriptor, path);
  return descriptor;
};
fs.writeSync = (descriptor, bytes, offset, length, position) => {
  step("write", descriptor);
  // The kernel may stop a write after any page, and the caller goes on with the rest.
  const part = Buffer.isBuffer(bytes) && position != null ? Math.min(length, 8192 - (position % 4096)) : length;
  return real.writeSync(descriptor, bytes, offset, part, position);
};
if (host) os.hostname = () => host;
syncBuiltinESMExports();
