export function searchBoxOfScreen(): HTMLInputElement | null {
  return document.querySelector('main input[type=search]');
}

/** For when a dialog closes. Radix gives the focus back only to a trigger of its own, and these dialogs have none. */
export function returnFocus(opener: Element | null): void {
  if (document.querySelector('[role=dialog]')) return;
  const canTakeIt = opener instanceof HTMLElement && opener.isConnected && opener !== document.body;
  (canTakeIt ? opener : (searchBoxOfScreen() ?? document.querySelector('main')))?.focus();
}
