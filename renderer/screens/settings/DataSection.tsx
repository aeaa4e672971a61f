import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo, useIsDemo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Notice } from '../../components/states';
import { PathField } from '../../components/PathField';
import { SwitchFolder } from './SwitchFolder';

export function DataSection(): ReactNode {
  const { dataDir, dataDirGivenBy, isDesktop } = useInfo();
  const isDemo = useIsDemo();
  const [path, setPath] = useDraft('data-dir', dataDir);
  const [holdsData, setHoldsData] = useState<boolean | null>(null);
  const change = useAction(async () => setHoldsData(await api.settings.checkDataDir(path)), 'form');
  const reveal = useAction(() => api.settings.revealDataDir());

  return (
    <Panel title="Data folder">
      <p className="muted">
        It holds the database, the domain lists and the keys. The command line uses the same folder, and both
        may be open at once.
      </p>
      <Form onSubmit={change.run}>
        <PathField
          label="Folder"
          kind="folder"
          value={path}
          onChange={setPath}
          disabled={isDemo}
          hint="Choose a folder that has Canvass data to open it, or any other to start a fresh one."
        />
        {dataDirGivenBy && !isDemo && (
          <Notice tone="info">
            Canvass was started with <code>{dataDirGivenBy}</code>, which selects the folder again at the next
            start. Change that value too.
          </Notice>
        )}
        <ErrorNotice error={change.error} />
        <div className="row">
          <Button type="submit" disabled={path === dataDir} isBusy={change.isBusy}>
            Switch to this folder…
          </Button>
          {isDesktop && (
            <Button icon={FolderOpen} onClick={() => reveal.run()}>
              Show the folder
            </Button>
          )}
        </div>
      </Form>
      <h3>Moving the data</h3>
      <ol className="muted">
        <li>Pause any crawl, and quit Canvass everywhere: the app, and every terminal.</li>
        <li>Move the whole folder with your file manager, and keep no copy in use.</li>
        <li>Start Canvass, and choose the folder in its new place.</li>
      </ol>
      {holdsData !== null && (
        <SwitchFolder path={path} holdsData={holdsData} onClose={() => setHoldsData(null)} />
      )}
    </Panel>
  );
}
