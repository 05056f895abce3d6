// A click is meant for what was under the pointer when the owner decided on it.

import { useEffect, useRef, useState } from "preact/hooks";

/** About as long as a double click may take, and as a person needs to see that something moved. */
const STEADY_MS = 500;
const SAME_SPOT_PX = 5;

/** Drops the second half of a double click, if something else has come under the pointer. */
export function dropStrayClicks(): void {
  let last: { x: number; y: number; time: number; button: Element | null } | undefined;
  function check(event: MouseEvent): void {
    const { clientX: x, clientY: y, timeStamp: time, detail: clicks } = event;
    const button = (event.target as Element).closest("button, a");
    // The keyboard's clicks have no count.
    if (clicks === 0) return;
    const quick =
      last && time - last.time < STEADY_MS && Math.hypot(x - last.x, y - last.y) < SAME_SPOT_PX;
    if ((clicks > 1 || quick) && last?.button && button !== last.button) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") {
      last = { x, y, time, button };
    }
  }
  // The first of these would move the focus.
  for (const type of ["mousedown", "click"] as const) addEventListener(type, check, true);
}

/** The class for an item that takes no clicks for a moment after it has moved to another place. */
export function useMoving(place: number): string {
  const [steadyAt, setSteadyAt] = useState(place);
  useEffect(() => {
    const timer = setTimeout(() => setSteadyAt(place), STEADY_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return steadyAt === place ? "" : "moving";
}

/** The value as it was when `hold` began. */
export function useHeld<Value>(value: Value, hold: boolean): Value {
  const held = useRef(value);
  if (!hold) held.current = value;
  return held.current;
}
