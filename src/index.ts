export { registerHashline as default } from "./hosts/pi/extension.ts";
