import { api } from './base';
import { zipOf } from './files';

export const keys = {
  all: api.keys.all.handler(({ context }) => context.services.identities.keyInfo()),
  rotate: api.keys.rotate.handler(
    ({ context, input }) => void context.services.identities.keys[input].rotate(),
  ),
  siteKit: api.keys.siteKit.handler(({ context }) => {
    const { files, lapsesAt } = context.services.operatorSite.kit();
    return { zip: zipOf('site-kit.zip', files), lapsesAt };
  }),
  checkSite: api.keys.checkSite.handler(({ context: { services } }) =>
    services.operatorSite.check(services.networkSettings()),
  ),
};
