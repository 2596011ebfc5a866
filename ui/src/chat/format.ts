const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** 950, 1.2k, 3M. */
export function count(n: number): string {
  return compact.format(n).replace('K', 'k');
}

/** 0.4s, 12s, 3m 5s, 2h 10m. */
export function duration(ms: number): string {
  if (ms < 950) return `${(Math.max(0, ms) / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`;
}

export function bytes(n: number): string {
  if (n < 1024) return `${n} B`;
  return n < 1 << 20 ? `${Math.round(n / 1024)} KiB` : `${(n / (1 << 20)).toFixed(1)} MiB`;
}

export function plural(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

/** Shortens a path that lies inside a folder. Any other stays whole, so that it stands out. */
export function relative(path: string, dir: string): string {
  const inside = path.startsWith(`${dir}/`) && !path.split('/').includes('..');
  return inside ? path.slice(dir.length + 1) : path;
}

export function baseName(path: string): string {
  return path.split('/').findLast(Boolean) ?? path;
}
