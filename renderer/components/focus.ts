export function searchBoxOfScreen(): HTMLInputElement | null {
  return document.querySelector('main input[type=search]');
}

/** For when a dialog closes. Radix gives the focus back only to a trigger of its own, and these dialogs have none. */
export function returnFocus(opener: Element | null): void {
  if (document.querySelector('[role=dialog]')) return;
  const canTakeIt = opener instanceof HTMLElement && opener.isConnected && opener !== document.body;
  (canTakeIt ? opener : (searchBoxOfScreen() ?? document.querySelector('main')))?.focus();
}

/** When the element that has the focus leaves the page, the focus goes to the nearest list or search box. */
export function keepFocus(): void {
  let trail: Element[] = [];
  window.addEventListener(
    'focusin',
    (event) => (trail = event.composedPath().filter((each) => each instanceof Element)),
  );
  new MutationObserver(() => {
    if (trail[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const near = trail
      .filter((element) => element.isConnected && element.closest('main'))
      .map(
        (element) =>
          element.querySelector<HTMLElement>('[role=grid]') ??
          element.querySelector<HTMLElement>('input[type=search]'),
      );
    (
      document.querySelector<HTMLElement>('[role=dialog]') ??
      near.find(Boolean) ??
      document.querySelector('main')
    )?.focus();
  }).observe(document.body, { childList: true, subtree: true });
}
