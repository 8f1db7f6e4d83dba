export default function dialogExtension(pi) {
  pi.on("session_start", (_event, { ui }) => ui.setStatus("pin", "ready"));
  pi.registerCommand("ask", {
    description: "Opens a dialog",
    handler: async (_argument, { ui }) => ui.setStatus("answer", String(await ui.confirm("Go?", "Sure?"))),
  });
}
