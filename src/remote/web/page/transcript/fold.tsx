import type { ImageContent } from "@earendil-works/pi-ai";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { isRecord } from "../../../../base/guards.ts";
import { Icon } from "../parts.tsx";
import { Shown } from "../pictures.tsx";

interface FoldProps {
  kind: string;
  head: ComponentChildren;
  /** Called only while it is unfolded. */
  body(): ComponentChildren;
  /** Whether it is unfolded until the user says otherwise. */
  unfolded?: boolean;
}

export function Fold({ kind, head, body, unfolded = false }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? unfolded;
  return (
    <details
      class={`fold ${kind}`}
      open={open}
      onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(!open)}
    >
      <summary>
        <Icon name="next" />
        {head}
      </summary>
      {open && <div class="fold-body">{body()}</div>}
    </details>
  );
}

const isPicture = (part: unknown): part is ImageContent => isRecord(part) && part.type === "image";

export function Pictures({ content }: { content: unknown }) {
  const pictures = Array.isArray(content) ? content.filter(isPicture) : [];
  return pictures.map((picture, index) => (
    <Shown key={index} picture={picture} alt={`Attachment ${index + 1}, ${picture.mimeType}`} />
  ));
}
