import type { VNode } from "preact";

export function FilterBox(props: {
  what: string;
  options: (readonly [value: string, label: string])[];
  set: (value: string) => void;
}): VNode {
  return (
    <select aria-label={props.what} onChange={(event) => props.set(event.currentTarget.value)}>
      <option value="">All {props.what.toLowerCase()}s</option>
      {props.options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}
