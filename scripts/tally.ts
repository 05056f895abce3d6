// The closing line of scripts/test. Arguments: vitest's JSON report, and the tools that failed.
import { readFileSync } from "node:fs";

const [path = "", ...failedTools] = process.argv.slice(2);
const report = JSON.parse(readFileSync(path, "utf8") || "{}") as Record<string, number | undefined>;
const { numPassedTests: passed = 0, numFailedTests = 0, numPendingTests: skipped = 0 } = report;

// A tool counts as one failure, and so does a vitest that failed outside any test.
const others = failedTools.filter((tool) => tool !== "vitest" || numFailedTests === 0);
const failed = numFailedTests + others.length;
if (failedTools.length > 0) console.log(`Failed: ${failedTools.join(", ")}`);
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
process.exitCode = failed > 0 ? 1 : 0;
