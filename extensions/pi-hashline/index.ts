// Pi lists an extension by its folder's name.
export { registerHashline as default } from "../../src/hosts/pi/extension.ts";
