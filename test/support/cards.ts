import { jsonPage } from '../../electron/demo/site';
import { CARD_PATH } from '../../shared/census/method';
import { routes } from './world';

/** A v1.0 card without a fault. */
export const validCard = (url, skill, more = {}) => ({
  name: 'Agent',
  description: 'Answers.',
  version: '1',
  capabilities: {},
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  supportedInterfaces: [url]
    .flat()
    .map((each) => ({ url: each, protocolBinding: 'JSONRPC', protocolVersion: '1.0' })),
  skills: [{ id: skill, name: 'Skill', description: 'Does it.', tags: ['t'] }],
  ...more,
});

export const serving = (card) => routes({ [CARD_PATH]: jsonPage(card) });
export const ownCard = (host, more = {}) =>
  serving(validCard(`https://${host}/a2a`, host.split('.')[0], more));
