import { type ErrorCode, type ErrorFrame, PROTOCOL_VERSION } from "./frames.ts";

/** An `error` frame as an exception. */
export class Rejection extends Error {
  readonly code: ErrorCode;
  readonly id: string | undefined;

  constructor(code: ErrorCode, message: string, id?: string) {
    super(message);
    this.code = code;
    this.id = id;
  }

  get frame(): ErrorFrame {
    const serverVersion = this.code === "INCOMPATIBLE_PROTOCOL" ? PROTOCOL_VERSION : undefined;
    return { type: "error", code: this.code, message: this.message, id: this.id, serverVersion };
  }
}
