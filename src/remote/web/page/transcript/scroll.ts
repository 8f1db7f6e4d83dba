import { useLayoutEffect, useRef, useState } from "preact/hooks";

const NEAR_END_PIXELS = 48;

/** Follows the end as it grows, unless the user has left it; and holds the place when a page is added at the start. */
export function useScroll(prepended: number, sent: number) {
  const [viewport, content] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const place = useRef({ following: true, top: 0, fromEnd: 0 });
  const [isAway, setIsAway] = useState(false);

  function measure(): void {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = viewport.current ?? {};
    const isAtEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
    // Only a move upward leaves the end: the text may have grown since the last move.
    const following = isAtEnd || (place.current.following && scrollTop >= place.current.top);
    place.current = { following, top: scrollTop, fromEnd: scrollHeight - scrollTop };
    setIsAway(!following);
  }

  function toEnd(): void {
    viewport.current?.scrollTo(0, viewport.current.scrollHeight);
    measure();
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => (place.current.following ? toEnd() : measure()));
    for (const { current } of [viewport, content]) if (current) observer.observe(current);
    // What the user unfolds must stay under their finger.
    content.current?.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("summary")) place.current.following = false;
    });
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (prepended > 0) viewport.current?.scrollTo(0, viewport.current.scrollHeight - place.current.fromEnd);
  }, [prepended]);
  useLayoutEffect(toEnd, [sent]);

  return { viewport, content, isAway, toEnd, onScroll: measure };
}
