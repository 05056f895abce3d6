import { constants, setPriority } from "node:os";
import { isSound } from "../home/damage.ts";
import { noteDamage } from "../home/database.ts";

process.title = "skapi-check";
setPriority(constants.priority.PRIORITY_LOW);
const path = process.argv[2] ?? "";
if (!isSound(path)) {
  noteDamage(path);
  console.log("damaged");
}
