import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function hashline(_pi: ExtensionAPI): void {}
