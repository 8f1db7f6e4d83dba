import type { Remote } from "../client/remote.ts";

/** Calls `ring` whenever a run ends or a dialog opens. */
export function ringOnNews(remote: Remote, ring: () => void): void {
  let before = remote.view().live;
  if (before.dialogs.length > 0) ring();
  remote.subscribe(() => {
    const { live } = remote.view();
    const opened = live.dialogs.some(({ id }) => !before.dialogs.some((dialog) => dialog.id === id));
    if (opened || (before.running && !live.running)) ring();
    before = live;
  });
}
