import { createRequire } from "node:module";
import type * as Xattr from "@napi-rs/xattr";

/** These vouch for the old content, and any write voids them. */
const BOUND_TO_CONTENT = new Set(["security.capability", "security.ima", "security.evm"]);

let xattr: typeof Xattr | undefined;

/** Gives `to` the extended attributes of `from`, among which Linux keeps the ACL. Tells if that could be done. */
export function copyAttributes(from: string, to: string): boolean {
  if (process.platform === "win32") return true;
  try {
    xattr ??= createRequire(import.meta.url)("@napi-rs/xattr") as typeof Xattr;
    const names = xattr.listAttributesSync(from).filter((name) => !BOUND_TO_CONTENT.has(name));
    // A new file inherits its folder's default ACL, which the old one may not have had.
    for (const name of xattr.listAttributesSync(to))
      if (name === "system.posix_acl_access" && !names.includes(name)) xattr.removeAttributeSync(to, name);
    for (const name of names) {
      const value = xattr.getAttributeSync(from, name);
      if (!value) return false;
      if (!xattr.getAttributeSync(to, name)?.equals(value)) xattr.setAttributeSync(to, name, value);
    }
    return true;
  } catch (error) {
    // A file system that has no attributes has none to lose.
    return /not supported/i.test(String(error)) && xattr !== undefined;
  }
}
