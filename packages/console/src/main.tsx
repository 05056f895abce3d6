import { render } from "preact";
import { App } from "./app.tsx";
import { enter, hasCode } from "./control.ts";
import { dropStrayClicks } from "./ui/steady.ts";

dropStrayClicks();
await enter();
render(<App />, document.querySelector("#app") ?? document.body);

// A new link pasted over an old one changes only the fragment, which loads nothing.
addEventListener("hashchange", () => {
  if (hasCode()) location.reload();
});
