/**
 * When the control that has the focus is removed from a form, gives the focus to what held that control. There, the
 * next keys change nothing and Tab goes on to the next control, whereas on the graph they would be commands.
 * `holders` are its ancestors, the nearest first. Says whether one of them took the focus.
 */
export function keepFocusInForm(holders: EventTarget[]): boolean {
  const holder = holders.find((each) => each instanceof HTMLElement && each.isConnected);
  if (!(holder instanceof HTMLElement) || !holder.closest('.form')) return false;
  holder.tabIndex = -1;
  holder.focus({ preventScroll: true });
  return true;
}
