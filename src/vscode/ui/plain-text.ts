/**
 * Notifications, prompts and picks turn `[a](command:b)` into a link and `$(a)` into an icon, and have no escape for the
 * first. A zero-width space before the bracket keeps both as they were written.
 */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, '$1\u200b(');
}
