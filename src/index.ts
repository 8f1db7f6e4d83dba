export { registerHashline as default } from "./pi/extension.ts";
