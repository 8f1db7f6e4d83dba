// What the shared commands put to the user: a choice, or a table.
import { useState } from "preact/hooks";
import { type Choice, filterChoices } from "../../client/commands.ts";
import { Option, Search, Sheet } from "./parts.tsx";

const SEARCH_FROM = 9;

interface ChoiceSheetProps {
  title: string;
  choices: Choice[];
  onChosen(index: number | undefined): void;
}

export function ChoiceSheet({ title, choices, onChosen }: ChoiceSheetProps) {
  const [search, setSearch] = useState("");
  const shown = filterChoices(choices, search);
  return (
    <Sheet title={title} onClose={() => onChosen(undefined)}>
      {choices.length >= SEARCH_FROM && <Search label="Search" onInput={setSearch} />}
      <div class="stack">
        {shown.map(({ index, label, detail, current }) => (
          <Option key={index} {...{ label, detail, current }} onClick={() => onChosen(index)} />
        ))}
        {shown.length === 0 && <p class="nothing">Nothing matches.</p>}
      </div>
    </Sheet>
  );
}

export function TableSheet({ title, rows, onClose }: { title: string; rows: [string, string][]; onClose(): void }) {
  return (
    <Sheet title={title} onClose={onClose}>
      <dl class="facts" tabIndex={0}>
        {rows.map(([label, text]) => (
          <div key={label}>
            <dt class="minor">{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
    </Sheet>
  );
}
