import type { TableHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Rows and columns to move by. */
const STEPS: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

function neighbour(table: HTMLTableElement, from: Element, key: string): HTMLElement | undefined {
  const [row, cell] = [from.closest("tr"), from.closest<HTMLTableCellElement>("td, th")];
  if (!row || !cell) return undefined;
  if (key === "Home" || key === "End") {
    return [...row.querySelectorAll("button")].at(key === "Home" ? 0 : -1);
  }
  const [down, right] = STEPS[key] ?? [];
  if (down === undefined || right === undefined) return undefined;
  for (let steps = 1; ; steps++) {
    const next = table.rows[row.rowIndex + down * steps]?.cells[cell.cellIndex + right * steps];
    const button = next?.querySelector("button");
    if (button !== null) return button;
  }
}

/** Makes a table of buttons one tab stop, within which the arrow keys, Home and End move. */
export function useRovingFocus(): TableHTMLAttributes<HTMLTableElement> {
  const ref = useRef<HTMLTableElement>(null);
  const current = useRef<EventTarget>(null);

  function markTabStop(): void {
    const buttons = [...(ref.current?.querySelectorAll("button") ?? [])];
    const stop = buttons.find((button) => button === current.current) ?? buttons[0];
    for (const button of buttons) {
      const index = button === stop ? 0 : -1;
      if (button.tabIndex !== index) button.tabIndex = index;
    }
  }
  useLayoutEffect(markTabStop);

  return {
    ref,
    onFocusIn({ target }) {
      current.current = target;
      markTabStop();
    },
    onKeyDown(event) {
      if (event.altKey || event.metaKey) return;
      const next = neighbour(event.currentTarget, event.target as Element, event.key);
      if (next === undefined) return;
      event.preventDefault();
      next.focus({ preventScroll: true });
      next.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
  };
}
