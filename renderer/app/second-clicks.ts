const ACTS_AT_ONCE = 'button, a, [role=option], [role=row], .segmented label';

/** The first click of a double click can put something else under the pointer, so the second does nothing. */
export function ignoreSecondClicks(): void {
  window.addEventListener(
    'click',
    (event) => {
      if (event.detail < 2 || !(event.target instanceof Element) || !event.target.closest(ACTS_AT_ONCE))
        return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
