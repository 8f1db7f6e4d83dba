import type { ComponentChildren } from "preact";
import { Button, Problem, Spinner } from "../parts.tsx";

/** In the place of an answer of the server that has not come. */
export function Awaited({ problem, onRetry }: { problem?: string; onRetry(): void }) {
  if (!problem)
    return (
      <p class="nothing beside">
        <Spinner /> Loading…
      </p>
    );
  return (
    <div class="awaited">
      <Problem text={problem} />
      <Button look="quiet" onClick={onRetry}>
        Try again
      </Button>
    </div>
  );
}

export const Remark = ({ children }: { children: ComponentChildren }) => <p class="nothing">{children}</p>;

export const describeSize = (bytes: number) =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KiB` : `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
