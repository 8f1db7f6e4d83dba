// A client's use of the released types. values.test.ts compiles this file.
export type {
  ClientFrame,
  DecorationFrame,
  DialogFrame,
  ErrorCode,
  ErrorFrame,
  HelloFrame,
  Live,
  LiveShell,
  LiveTool,
  Message,
  PiEvent,
  ServerFrame,
  Snapshot,
  UiRequestFrame,
  UpdateFrame,
  WelcomeFrame,
} from "pi-hashline/protocol";
