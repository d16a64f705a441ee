/** A date in this machine's time zone, as `2030-01-31`. Such texts sort as their dates do. */
export type Day = string;

/** Both ends count. */
export interface DayRange {
  from?: Day;
  to?: Day;
}

/** How far back totals go unless a person says. */
export const USUAL_DAYS = 30;

const twoDigits = (number: number): string => String(number).padStart(2, '0');

export function dayOf(at: number): Day {
  const date = new Date(at);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** Noon, since a change of the clocks may skip midnight. */
export const noonOf = (day: Day): Date => new Date(`${day}T12:00`);

export function addDays(day: Day, days: number): Day {
  const date = noonOf(day);
  return dayOf(date.setDate(date.getDate() + days));
}

export const lastDays = (days: number, to: Day): Required<DayRange> => ({ from: addDays(to, 1 - days), to });

export const isInRange = (day: Day, { from = day, to = day }: DayRange): boolean => from <= day && day <= to;

/** The days that `2030-01-31`, `2030-01`, `today` or `yesterday` means. Undefined for any other text. */
export function daysNamed(text: string, today: Day): Required<DayRange> | undefined {
  const word = text.toLowerCase();
  const day = word === 'today' ? today : word === 'yesterday' ? addDays(today, -1) : word;
  const isReal = (each: string): boolean => /^\d{4}-\d\d-\d\d$/.test(each) && dayOf(noonOf(each).getTime()) === each;
  if (isReal(day)) return { from: day, to: day };
  const last = ['31', '30', '29', '28'].map((date) => `${day}-${date}`).find(isReal);
  return last === undefined ? undefined : { from: `${day}-01`, to: last };
}
