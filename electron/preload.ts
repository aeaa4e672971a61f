import { ipcRenderer } from 'electron';
import { PORT_CHANNEL } from '../shared/api/console';

// contextBridge cannot carry a port, so the page posts one to its own window and it is passed on from here.
window.addEventListener('message', (event) => {
  if (event.source === window && event.data === PORT_CHANNEL && event.ports.length === 1) {
    ipcRenderer.postMessage(PORT_CHANNEL, null, [...event.ports]);
  }
});
