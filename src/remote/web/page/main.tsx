import { render } from "preact";
import { App } from "./app.tsx";

// Safari lays its keyboard over the page instead of making room for it.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale !== 1) return;
  document.documentElement.style.setProperty("--height", `${visualViewport.height}px`);
  scrollTo(0, 0);
});

const DOUBLE_TAP = { ms: 400, pixels: 24 };
let lastTap: MouseEvent | undefined;
addEventListener("input", () => {
  lastTap = undefined;
});
// A double tap is one action, whatever the first has put under the finger. A key's click has no `detail`.
addEventListener(
  "click",
  (tap) => {
    if (tap.detail === 0 || !(tap.target instanceof Element) || !tap.target.closest("button, a, dialog")) return;
    const { timeStamp = -Infinity, x = 0, y = 0 } = lastTap ?? {};
    if (tap.timeStamp - timeStamp < DOUBLE_TAP.ms && Math.hypot(tap.x - x, tap.y - y) < DOUBLE_TAP.pixels) {
      tap.preventDefault();
      tap.stopPropagation();
    } else lastTap = tap;
  },
  { capture: true },
);

render(<App />, document.getElementById("app") ?? document.body);
