import { defineSkill, embedAgent } from "skapi";
import { z } from "zod";

const quote = defineSkill({
  name: "quote",
  description: "Prices an order.",
  input: z.object({ items: z.int().min(1), express: z.boolean().default(false) }),
  output: z.object({ cents: z.int() }),
  handler: ({ items, express }) => ({ cents: 250 * items + (express ? 900 : 0) }),
});

await using owner = await embedAgent({ home: "./shop", name: "shop", skills: [quote] });
await using caller = await embedAgent({ home: "./buyer", name: "buyer" });

const { invite } = await owner.invite();
await caller.connect(invite);
console.log(await caller.call("shop", "quote", { items: 3 })); // { cents: 750 }
