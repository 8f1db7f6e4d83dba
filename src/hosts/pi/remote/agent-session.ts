import { AgentSession, type ExtensionContext } from "@earendil-works/pi-coding-agent";

/**
 * The session behind a context, as Pi's SDK documents it. An extension's own events leave out the queue, retries and
 * whether a prompt was accepted, without which a prompt from afar could be lost or doubled. Pi hands the session to
 * no extension, so this sees who answers one synchronous call. Undefined where that no longer works.
 */
export function agentSessionOf(context: ExtensionContext): AgentSession | undefined {
  const { prototype } = AgentSession;
  const { getContextUsage } = prototype;
  let found: AgentSession | undefined;
  prototype.getContextUsage = function (this: AgentSession) {
    found = this;
    return undefined;
  };
  try {
    context.getContextUsage();
  } finally {
    prototype.getContextUsage = getContextUsage;
  }
  return found;
}
