// A program's limits, and what the model and the owner are told when one has stopped it.

import type { Limits } from "@skapi/host/home/config-schema";
import type { JailLimits } from "@skapi/jail/jail";
import { type Limit, MACHINES_MEMORY } from "@skapi/jail/watchdog";
import { formatSize, MINUTE, SECOND } from "@skapi/protocol/units";

/** For a shell command with no `timeout`, so that one which waits for nothing costs little. */
export function usualTimeout(limits: Limits): number {
  return Math.min(2 * MINUTE, limits.command_time);
}

export function jailLimits(limits: Limits, timeMs: number): JailLimits {
  return {
    timeMs,
    memoryBytes: limits.command_memory,
    processes: limits.command_processes,
    outputBytes: limits.command_output,
    diskBytes: limits.command_disk,
  };
}

export function describeLimit(limit: Limit, limits: Limits, timeMs = limits.command_time): string {
  return {
    time: `${timeMs / SECOND} seconds`,
    memory: `${formatSize(limits.command_memory)} of memory`,
    machine: `${formatSize(MACHINES_MEMORY)} of memory for all the programs on this machine`,
    processes: `${limits.command_processes} processes and threads`,
    output: `${formatSize(limits.command_output)} of output`,
    disk: `${formatSize(limits.command_disk)} in the workspace and /tmp`,
  }[limit];
}

export function stopForModel(limit: Limit, limits: Limits, timeMs = limits.command_time): string {
  const mayBeLonger = limit === "time" && timeMs < limits.command_time;
  const advice = mayBeLonger ? ` Give a timeout of up to ${limits.command_time} for more.` : "";
  return `[Stopped at the limit of ${describeLimit(limit, limits, timeMs)}.${advice}]`;
}

export function stopForOwner(limit: Limit, limits: Limits, timeMs: number): string {
  const amount = describeLimit(limit, limits, timeMs);
  if (limit === "time" && timeMs < limits.command_time)
    return `A program was stopped at its own timeout of ${amount}. The model may give it longer.`;
  return limit === "machine"
    ? `A program was stopped at ${amount}. With a lower limits.commands, fewer share that.`
    : `A program was stopped at limits.command_${limit}: ${amount}. You can raise that in config.yaml.`;
}
