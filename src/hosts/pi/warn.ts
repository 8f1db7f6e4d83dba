import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export function warn({ hasUI, ui }: ExtensionContext, lines: string[]): void {
  const message = `pi-hashline: ${lines.join("\n")}`;
  if (lines.length > 0) hasUI ? ui.notify(message, "warning") : console.error(message);
}
