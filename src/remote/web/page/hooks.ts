import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../../../base/tool-error.ts";

/** What `load` gives for these `inputs`, or why it fails. Neither is set until it is known. */
export function useLoaded<Data>(load: () => Promise<Data> | undefined, inputs: unknown[]) {
  const outcome = useMemo<{ data?: Data; problem?: string }>(() => ({}), inputs);
  const [, setSettled] = useState<object>();
  useEffect(() => {
    const settle = (fields: typeof outcome) => setSettled(Object.assign(outcome, fields));
    load()?.then(
      (data) => settle({ data }),
      (error) => settle({ problem: messageOf(error) }),
    );
  }, [outcome]);
  return outcome;
}
