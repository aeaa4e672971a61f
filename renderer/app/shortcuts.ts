import { SCREENS } from '../../shared/api/console';
import { searchBoxOfScreen } from '../components/focus';
import { useApp } from './app-store';
import { go, isRouteHeld } from './route';

export const MODIFIER = /Mac/.test(navigator.userAgent) ? '⌘' : 'Ctrl+';

function actionFor({ key, code, ctrlKey, metaKey, altKey }: KeyboardEvent): (() => void) | null {
  const screen = SCREENS[Number(code.replace('Digit', '')) - 1];
  // A browser keeps Ctrl and a digit for its tabs, so Alt does as well.
  if (screen && Number(ctrlKey || metaKey) + Number(altKey) === 1 && !(altKey && MODIFIER === '⌘'))
    return () => go(screen);
  if (!(ctrlKey || metaKey) || altKey) return null;
  // A layout without Latin letters has only the key's place to go by.
  const letter = (/^[a-z]$/i.test(key) ? key : code.replace('Key', '')).toLowerCase();
  if (letter === 'k') return () => useApp.setState({ isPaletteOpen: true });
  const search = letter === 'f' && searchBoxOfScreen();
  return search ? () => search.select() : null;
}

export function obeyShortcuts(): void {
  window.addEventListener('keydown', (event) => {
    const action = isRouteHeld() ? null : actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });
}
