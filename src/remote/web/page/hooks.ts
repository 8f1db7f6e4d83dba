import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";

/**
 * What `load` gives for these `inputs`, or why it fails, once that is known. `latest` stays while the next is fetched.
 * `waitMs` is for typing or scrolling to pause.
 */
export function useLoaded<Data>(load: () => Promise<Data> | undefined, inputs: unknown[], waitMs = 0) {
  const outcome = useMemo<{ data?: Data; problem?: string }>(() => ({}), inputs);
  const [, setSettled] = useState<object>();
  const latest = useRef<Data>(undefined);
  latest.current = outcome.data ?? latest.current;
  useEffect(() => {
    const settle = (fields: typeof outcome) => setSettled(Object.assign(outcome, fields));
    const fail = (error: unknown) => settle({ problem: messageOf(error) });
    const timer = setTimeout(() => load()?.then((data) => settle({ data }), fail), waitMs);
    return () => clearTimeout(timer);
  }, [outcome]);
  return { ...outcome, latest: latest.current };
}

/** A number that `bump` raises, for whatever is to be drawn or made anew. */
export function useCount(): [count: number, bump: () => void] {
  const [count, setCount] = useState(0);
  return [count, () => setCount((before) => before + 1)];
}

export function useListener<Heard extends Event>(type: string, listener: (event: Heard) => void): void {
  const current = useRef(listener);
  current.current = listener;
  useEffect(() => {
    const hear = (event: Event) => current.current(event as Heard);
    addEventListener(type, hear);
    return () => removeEventListener(type, hear);
  }, []);
}
