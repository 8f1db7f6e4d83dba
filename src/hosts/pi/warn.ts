import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export function tell({ hasUI, ui }: ExtensionContext, text: string, kind: "info" | "warning" = "info"): void {
  if (hasUI) ui.notify(text, kind);
  else console.error(text);
}

export function warn(context: ExtensionContext, lines: string[]): void {
  if (lines.length > 0) tell(context, `pi-hashline: ${lines.join("\n")}`, "warning");
}
