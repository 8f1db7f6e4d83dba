// Pi's RPC commands, carried out in a terminal's session. Pi's own handler cannot be used: it takes over the terminal.
import type { AgentSession, ExtensionAPI, RpcCommand, RpcSessionState } from "@earendil-works/pi-coding-agent";

type Handlers = { [Type in RpcCommand["type"]]?: (command: Extract<RpcCommand, { type: Type }>) => unknown };

function stateOf(session: AgentSession): RpcSessionState {
  const { model, thinkingLevel, isStreaming, isCompacting, steeringMode, followUpMode, pendingMessageCount } = session;
  const { sessionFile, sessionId, sessionName, autoCompactionEnabled, messages } = session;
  return {
    ...{ model, thinkingLevel, isStreaming, isCompacting, steeringMode, followUpMode, pendingMessageCount },
    ...{ sessionFile, sessionId, sessionName, autoCompactionEnabled, messageCount: messages.length },
  };
}

/** Gives the `data` of the response, at once where Pi does. `say` tells the terminal what it would not show by itself. */
export function createAnswers(pi: ExtensionAPI, session: AgentSession, say: (line: string) => void) {
  const { sessionManager: manager } = session;
  const models = () => session.modelRuntime.getAvailableSnapshot();

  const handlers: Handlers = {
    get_state: () => stateOf(session),
    get_session_stats: () => session.getSessionStats(),
    get_messages: () => ({ messages: session.messages }),
    get_tree: () => ({ tree: manager.getTree(), leafId: manager.getLeafId() }),
    get_fork_messages: () => ({ messages: session.getUserMessagesForForking() }),
    get_last_assistant_text: () => ({ text: session.getLastAssistantText() }),
    get_commands: () => ({ commands: pi.getCommands() }),
    get_available_models: () => ({ models: models() }),
    get_available_thinking_levels: () => ({ levels: session.getAvailableThinkingLevels() }),
    abort: () => session.abort(),
    abort_bash: () => session.abortBash(),
    abort_retry: () => session.abortRetry(),
    compact: ({ customInstructions }) => session.compact(customInstructions),
    set_thinking_level: ({ level }) => session.setThinkingLevel(level),
    cycle_model: async () => (await session.cycleModel()) ?? null,
    steer: async ({ message, images }) => ({ disposition: await session.steer(message, images, { source: "rpc" }) }),
    follow_up: async ({ message, images }) => ({
      disposition: await session.followUp(message, images, { source: "rpc" }),
    }),

    cycle_thinking_level() {
      const level = session.cycleThinkingLevel();
      return level ? { level } : null;
    },

    get_entries({ since }) {
      const entries = manager.getEntries();
      const start = entries.findIndex(({ id }) => id === since) + 1;
      if (since !== undefined && start === 0) throw new Error(`Entry not found: ${since}`);
      return { entries: entries.slice(since === undefined ? 0 : start), leafId: manager.getLeafId() };
    },

    set_session_name({ name }) {
      if (name.trim() === "") throw new Error("A session's name cannot be empty.");
      session.setSessionName(name.trim());
    },

    async set_model({ provider, modelId }) {
      const model = models().find((one) => one.provider === provider && one.id === modelId);
      if (!model) throw new Error(`Model not found: ${provider}/${modelId}`);
      await session.setModel(model);
      say(`A client chose the model ${model.name}.`);
      return model;
    },

    async bash({ id, command, excludeFromContext = false }) {
      say(`A client runs: ${command}`);
      // A sandbox or a permission gate has its say, as it has for a command that is typed here.
      const event = { type: "user_bash", command, excludeFromContext, cwd: manager.getCwd() } as const;
      const { result, operations } = (await session.extensionRunner.emitUserBash(event)) ?? {};
      if (!result) return session.executeBash(command, undefined, { excludeFromContext, id, operations });
      session.recordBashResult(command, result, { excludeFromContext });
      return result;
    },
  };

  return (command: RpcCommand): unknown => {
    const handler = Object.hasOwn(handlers, command.type) && handlers[command.type];
    if (!handler) throw new Error(`This session's Pi runs in a terminal, and ${command.type} can only be done there.`);
    return (handler as (command: RpcCommand) => unknown)(command);
  };
}
