import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";

/** What `load` gives for these `inputs`, or why it fails, once that is known. `waitMs` is for typing to pause. */
export function useLoaded<Data>(load: () => Promise<Data> | undefined, inputs: unknown[], waitMs = 0) {
  const outcome = useMemo<{ data?: Data; problem?: string }>(() => ({}), inputs);
  const [, setSettled] = useState<object>();
  useEffect(() => {
    const settle = (fields: typeof outcome) => setSettled(Object.assign(outcome, fields));
    const fail = (error: unknown) => settle({ problem: messageOf(error) });
    const timer = setTimeout(() => load()?.then((data) => settle({ data }), fail), waitMs);
    return () => clearTimeout(timer);
  }, [outcome]);
  return outcome;
}

/** A number that `bump` raises, for whatever is to be drawn or made anew. */
export function useCount(): [count: number, bump: () => void] {
  const [count, setCount] = useState(0);
  return [count, () => setCount((before) => before + 1)];
}

/** The `listener` is that of the first drawing. */
export function useListener<Heard extends Event>(type: string, listener: (event: Heard) => void): void {
  useEffect(() => {
    addEventListener(type, listener as EventListener);
    return () => removeEventListener(type, listener as EventListener);
  }, []);
}
