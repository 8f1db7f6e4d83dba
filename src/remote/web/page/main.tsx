import { render } from "preact";
import { App } from "./app.tsx";

// Safari lays its keyboard over the page instead of making room for it.
visualViewport?.addEventListener("resize", () => {
  if (visualViewport?.scale !== 1) return;
  document.documentElement.style.setProperty("--height", `${visualViewport.height}px`);
  scrollTo(0, 0);
});

render(<App />, document.getElementById("app") ?? document.body);
