import { outliveReaders } from "./output-end.ts";
import { runProgram } from "./program.ts";

outliveReaders();

const args = process.argv.slice(2);
// A link or an invite holds a key, which the list of processes would show to every user.
if (args.some((word) => /skapi1\.|wss?:\/\/[^/]*@/i.test(word))) process.title = "skapi";

await runProgram(args);
