const DAY = 86_400_000;
const formats = new Map<string | undefined, Intl.DateTimeFormat>();

/** How far a zone's clocks are ahead of UTC at a time, in milliseconds. With no zone it is the machine's. */
export function offsetAt(time: number, timeZone: string | undefined): number {
  if (!timeZone) return new Date(time).getTimezoneOffset() * -60_000;
  if (!formats.has(timeZone))
    formats.set(timeZone, new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' }));
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(formats.get(timeZone)!.format(time)) ?? [];
  return (sign === '-' ? -60_000 : 60_000) * (Number(hours) * 60 + Number(minutes));
}

/**
 * When a zone's clocks show `reading`, which is given as if it were UTC. That is twice where they go back. A reading
 * that they skip counts as if they had not yet gone forward.
 */
export function timesOf(reading: number, timeZone: string | undefined): number[] {
  const times = [...new Set([-DAY, DAY].map((away) => reading - offsetAt(reading + away, timeZone)))];
  const shown = times.filter((time) => time + offsetAt(time, timeZone) === reading);
  return shown.length > 0 ? shown : times.slice(0, 1);
}

/** Such as `2030-01-31 09:30`, with seconds only where there are some. */
export function clockText(time: number, timeZone: string | undefined): string {
  return new Date(time + offsetAt(time, timeZone)).toISOString().replace(/T(\d\d:\d\d)(:00|(:\d\d)).*/, ' $1$3');
}
