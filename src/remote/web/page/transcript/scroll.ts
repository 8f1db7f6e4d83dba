import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_END_PIXELS = 48;

/** The entry that holds still: where it is in the content, and how far the content was scrolled. */
interface Anchor {
  key: string;
  offset: number;
  top: number;
}

/**
 * Follows the end as it grows. Once the user has left it, one entry holds still, whatever changes around it. If a
 * history that was sent anew lacks that entry, `seek` is called, and says whether it may yet come.
 */
export function useScroll(sent: number, seek: (key: string) => boolean) {
  const [viewport, content] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const place = useRef<{ top: number; anchor?: Anchor; isLost?: boolean }>({ top: 0 }).current;
  const [isAway, setIsAway] = useState(false);

  const entries = () => [...(content.current?.querySelectorAll<HTMLElement>(":scope > [data-key]:not(:empty)") ?? [])];

  function anchorAt(entry: HTMLElement | null | undefined): void {
    place.anchor = entry ? { key: entry.dataset.key ?? "", offset: entry.offsetTop, top: place.top } : undefined;
    setIsAway(Boolean(entry));
  }

  function hold(): void {
    const [box, { anchor }] = [viewport.current, place];
    if (!box) return;
    const entry = anchor && entries().find(({ dataset }) => dataset.key === anchor.key);
    if (!anchor) box.scrollTop = box.scrollHeight;
    else if (!entry) {
      place.isLost = true;
      return;
    } else if (place.isLost || entry.offsetTop !== anchor.offset) {
      // The user may have scrolled since the last event, but content that shrank has moved the view as well.
      const from = place.isLost || entry.offsetTop < anchor.offset ? anchor.top : box.scrollTop;
      box.scrollTop = from + entry.offsetTop - anchor.offset;
      Object.assign(anchor, { offset: entry.offsetTop, top: box.scrollTop });
    } else return;
    [place.top, place.isLost] = [box.scrollTop, false];
  }

  function onScroll(): void {
    if (place.anchor) hold();
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = viewport.current ?? {};
    if (place.isLost || scrollTop === place.top) return;
    // Only a move upward leaves the end: the text may have grown since the last move.
    const follows =
      scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS || (!place.anchor && scrollTop > place.top);
    place.top = scrollTop;
    const all = follows ? [] : entries();
    anchorAt(all.findLast(({ offsetTop }) => offsetTop <= scrollTop + clientHeight / 2) ?? all[0]);
  }

  function toEnd(): void {
    anchorAt(undefined);
    hold();
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(hold);
    for (const { current } of [viewport, content]) if (current) observer.observe(current);
    // What the user unfolds must stay under their finger.
    content.current?.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary")) anchorAt(target.closest<HTMLElement>("[data-key]"));
    });
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (place.anchor) hold();
    if (place.isLost && !seek(place.anchor?.key ?? "")) toEnd();
  });
  useLayoutEffect(toEnd, [sent]);

  return { viewport, content, isAway, toEnd, onScroll };
}
