import type { Browser, Locator, Page } from "playwright-core";
import type { Agent } from "./agent.ts";

type Words = string | RegExp;

/** The console in a browser, in the words that an owner would use. */
export interface ConsolePage {
  page: Page;
  link: string;
  /** Script errors, requests to other origins and breaches of the page's policy. */
  mishaps: unknown[];
  dialog: Locator;
  button: (name: Words, within?: Page | Locator) => Locator;
  card: (text: Words) => Locator;
  says: (text: Words, within?: Page | Locator) => Promise<void>;
  visit: (view: string) => Promise<void>;
  /** As when the owner comes back to the tab. It saves waiting for the next poll. */
  glance: () => Promise<void>;
  /** Uses a button of the dialog, and waits for that to close it. */
  press: (name: Words) => Promise<void>;
  /** Uses a button that changes access, and gives the preview that the owner then reads. */
  review: (name: Words) => Promise<string>;
  /** The same, and confirms it. */
  confirm: (name: Words) => Promise<string>;
}

export async function openConsole(browser: Browser, owner: Agent): Promise<ConsolePage> {
  const context = await browser.newContext();
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const { url: link } = await owner.control("console/link", {});
  const { origin } = new URL(link);
  const mishaps: unknown[] = [];
  page.on("pageerror", (error) => mishaps.push(error));
  page.on("request", (made) => made.url().includes(origin) || mishaps.push(made.url()));
  page.on("console", (line) => /policy|trusted/i.test(line.text()) && mishaps.push(line.text()));
  await page.goto(link);

  const dialog = page.getByRole("dialog");
  const button: ConsolePage["button"] = (name, within = page) =>
    within.getByRole("button", { name });
  async function press(name: Words): Promise<void> {
    await button(name, dialog).click();
    await dialog.waitFor({ state: "hidden" });
  }
  async function review(name: Words): Promise<string> {
    await button(name, dialog).click();
    return dialog.getByRole("group", { name: "Preview" }).innerText();
  }
  return {
    page,
    link,
    mishaps,
    dialog,
    button,
    card: (text) => page.getByRole("listitem").filter({ hasText: text }),
    says: (text, within = page) => within.getByText(text).first().waitFor(),
    visit: (name) => page.getByRole("navigation").getByRole("link", { name }).click(),
    async glance() {
      await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))");
    },
    press,
    review,
    async confirm(name) {
      const shown = await review(name);
      await press("Confirm");
      return shown;
    },
  };
}
