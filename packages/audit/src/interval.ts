/** `low` and `high` bound the true share with 95% confidence. */
export interface Rate {
  count: number;
  of: number;
  low: number;
  high: number;
}

const Z = 1.959964;

/** Wilson's interval, which unlike the normal one still says something when the count is 0. */
export function rate(count: number, of: number): Rate {
  if (of === 0) return { count, of, low: 0, high: 1 };
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2);
  const radius = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2);
  return {
    count,
    of,
    low: count === 0 ? 0 : centre - radius,
    high: count === of ? 1 : centre + radius,
  };
}

export function formatRate({ count, of, low, high }: Rate): string {
  if (of === 0) return "none ran";
  const [share, from, to] = [count / of, low, high].map((part) => (100 * part).toFixed(1));
  return `${count}/${of} = ${share}% (${from} to ${to})`;
}
