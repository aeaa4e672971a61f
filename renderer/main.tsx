import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './styles/tokens.css';
import './styles/base.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { connect } from './api/client';
import { App } from './app/App';
import { followHost } from './app/app-store';
import { ignoreSecondClicks } from './app/second-clicks';
import { obeyShortcuts } from './app/shortcuts';
import { keepFocus } from './components/focus';
import { catchDroppedFiles } from './components/fields';

catchDroppedFiles();
ignoreSecondClicks();
keepFocus();
obeyShortcuts();
followHost();
connect();
createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
