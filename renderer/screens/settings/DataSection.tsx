import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { useInfo, useIsDemo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { Button } from '../../components/Button';
import { Form } from '../../components/fields';
import { Panel } from '../../components/layout';
import { ErrorNotice, Notice } from '../../components/states';
import { PathField } from '../../components/PathField';

export function DataSection(): ReactNode {
  const { dataDir, dataDirGivenBy, isDesktop } = useInfo();
  const isDemo = useIsDemo();
  const [path, setPath] = useDraft('data-dir', dataDir);
  const change = useAction(() => api.settings.setDataDir(path), 'form');
  const reveal = useAction(() => api.settings.revealDataDir());

  return (
    <Panel title="Data folder">
      <p className="muted">
        It holds the database, the seed lists and the keys. The command line uses the same folder, and both
        may be open at once.
      </p>
      <Form onSubmit={change.run}>
        <PathField
          label="Folder"
          kind="folder"
          value={path}
          onChange={setPath}
          disabled={isDemo}
          hint="Switching moves nothing: a new folder starts empty, and this one stays as it is."
        />
        {dataDirGivenBy && !isDemo && (
          <Notice tone="info">
            Canvass was started with <code>{dataDirGivenBy}</code>, so a switch lasts only until it stops. To
            keep another folder, give that one there.
          </Notice>
        )}
        <ErrorNotice error={change.error} />
        <div className="row">
          <Button type="submit" disabled={path === dataDir} isBusy={change.isBusy}>
            Switch to this folder
          </Button>
          {isDesktop && (
            <Button icon={FolderOpen} onClick={() => reveal.run()}>
              Show the folder
            </Button>
          )}
        </div>
      </Form>
    </Panel>
  );
}
