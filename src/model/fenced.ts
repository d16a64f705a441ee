/** Keeps both ends, since a command's summary is at its end and its first error near its start. */
function cut(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2)}\n[${text.length - most} characters are left out here]\n${text.slice(-most / 2)}`;
}

/** The fence is longer than any in the text, so the text cannot end it. */
export function fenced(text: string, most: number): string {
  const kept = cut(text, most);
  const fence = '`'.repeat((kept.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `${fence}\n${kept}\n${fence}`;
}
