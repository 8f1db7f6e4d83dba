// What other extensions, and so `pi-server` and its clients, learn of a session's background commands.

/** The channel of `pi.events` that gets every `RunningJob[]`, each time that a job starts or ends. */
export const JOBS_CHANNEL = "hashline:jobs";
/** The key of the status line that says the same in words. */
export const JOBS_STATUS = "hashline-jobs";

export interface RunningJob {
  id: number;
  /** As the model wrote it, so it needs escaping before it is shown. At most 200 characters. */
  command: string;
  /** Milliseconds since 1970. */
  startedAt: number;
}

/** The prompt that stops a job. It starts no run, and may be sent during one. */
export const stopJobCommand = (id: number) => `/hashline stop ${id}`;

/** What a `bash` call does to a job, in a few words. Undefined if it names none. */
export function describeJobCall({ job, until, timeout, stop }: Record<string, unknown>): string | undefined {
  if (!job) return undefined;
  if (stop) return `stop job ${job}`;
  if (until) return `wait for job ${job} to print ${JSON.stringify(until)}`;
  return `${timeout ? "wait for" : "read"} job ${job}`;
}
