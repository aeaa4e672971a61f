import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Resolver } from 'node:dns';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '../../electron/base/clock';
import { DnsClient } from '../../electron/net/dns/dns-client';
import { scratchFolder } from '../support/world';

test.skipIf(process.platform === 'win32').each([
  [
    ['127.0.0.1'],
    '192.0.2.53\\r\\nfec0:0:0:ffff::1\\r\\n2001:db8::53\\r\\n192.0.2.53\\r\\n',
    ['192.0.2.53', '2001:db8::53'],
  ],
  [['127.0.0.1'], 'Access is denied.', ['127.0.0.1']],
  [['192.0.2.1'], '192.0.2.53', ['192.0.2.1']],
])(
  'on Windows, where Node reports %j and a stand-in for PowerShell prints "%s"',
  async (reported, output, expected) => {
    const folder = scratchFolder(onTestFinished);
    writeFileSync(
      join(folder, 'powershell.exe'),
      `#!/bin/sh\ncase "$3" in *Get-DnsClientServerAddress*) printf '${output}';; esac`,
    );
    chmodSync(join(folder, 'powershell.exe'), 0o755);
    vi.stubEnv('PATH', folder);
    vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
    vi.spyOn(Resolver.prototype, 'getServers').mockReturnValue(reported);
    const dns = new DnsClient(null, systemClock);
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    await dns.ready;
    expect(dns.servers).toEqual(expected);
  },
);
