const KIB = 1024;
const MIB = 1024 * KIB;

export const LIMITS = {
  frameBytes: 16 * MIB,
  /** What a peer may send before it is admitted. */
  helloBytes: 64 * KIB,
  helloMs: 10_000,
  /** How long a `hello` waits for Pi to start or to answer. */
  welcomeMs: 60_000,
  idLength: 256,
  viewers: 128,
  /** Connections from one address that have yet to say `hello`. */
  waitingPerAddress: 64,
  sockets: 512,
  failedAttempts: 10,
  failedAttemptsMs: 60_000,
  /** Commands of one client that Pi has yet to answer. */
  openCommands: 256,
  /** Requests of one client that the server has yet to answer. */
  openRequests: 32,
  /** One line of Pi's output. A history is one line, and V8's longest string is twice this. */
  recordBytes: 256 * MIB,
  /** A page of history ends at this many messages, or once it holds this much. */
  pageMessages: 1000,
  pageBytes: MIB,
  heartbeatMs: 15_000,
  replayBytes: 16 * MIB,
  replayFrames: 50_000,
  /** What the sessions together keep for replay, of the frames that every attached client has been sent. */
  sharedReplayBytes: 32 * MIB,
  /** Someone who left this recently may only be reloading the page, so no notice goes out yet. */
  awayMs: 5000,
  /** Someone who pressed a key in a terminal this recently is still there. */
  deskMs: 30_000,
  /** A socket that holds this much gets nothing more until it drains. */
  socketBytes: 256 * KIB,
  /** Frames for one client alone that may wait behind its full socket. */
  backlogBytes: 8 * MIB,
};

export type Limits = typeof LIMITS;
