import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { FOLDER_CONTENTS, type FolderContents } from '../../../shared/api/console';
import { api } from '../../api/client';
import { useInfo, useIsDemo } from '../../app/app-store';
import { useDraft } from '../../app/drafts';
import { ActionButton, Button, useAction } from '../../components/actions';
import { Confirm, openDialog } from '../../components/dialogs';
import { Form, Select } from '../../components/fields';
import { Panel } from '../../components/layout';
import { PathField } from '../../components/PathField';
import { ErrorNotice, Notice } from '../../components/states';

export function DataSection(): ReactNode {
  const { dataDir, dataDirGivenBy, isDesktop } = useInfo();
  const isDemo = useIsDemo();
  const [path, setPath] = useDraft('data-dir', dataDir);
  const change = useAction(
    async () => openDialog(<SwitchFolder path={path} holdsData={await api.settings.checkDataDir(path)} />),
    'form',
  );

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
            <ActionButton icon={FolderOpen} run={() => api.settings.revealDataDir()}>
              Show the folder
            </ActionButton>
          )}
        </div>
      </Form>
      <h3>Moving the data</h3>
      <ol className="steps muted">
        <li>Pause any crawl, and quit Canvass everywhere: the app, and every terminal.</li>
        <li>Move the whole folder with your file manager, and keep no copy in use.</li>
        <li>Start Canvass, and choose the folder in its new place.</li>
      </ol>
    </Panel>
  );
}

const CHOICES: Record<FolderContents, { label: string; verb: string }> = {
  essentials: { label: 'The opt-outs, removals and identity', verb: 'Switch' },
  nothing: { label: 'Nothing', verb: 'Switch without them' },
};

function consequenceOf(contents: FolderContents, holdsData: boolean): string {
  if (contents === 'nothing')
    return 'A crawl from that folder will not know of the opt-outs and removals in this one, and may contact sites that opted out.';
  return holdsData
    ? 'That folder has Canvass data already. Your opt-outs are added to it, and your removals are applied to it. If it has an identity, it keeps it. The current folder is not changed.'
    : 'Crawls, cases and editions stay in the current folder. If it has crawls, it counts as another machine of your team, and needs a team sync file to learn of later removals.';
}

function SwitchFolder({ path, holdsData }: { path: string; holdsData: boolean }): ReactNode {
  const [contents, setContents] = useState<FolderContents>('essentials');
  return (
    <Confirm
      title={holdsData ? 'Open another data folder?' : 'Start a fresh data folder?'}
      look={contents === 'nothing' ? 'danger' : 'primary'}
      verb={CHOICES[contents].verb}
      onConfirm={() => api.settings.setDataDir({ path, contents })}
    >
      <p>
        <code>{path}</code>
      </p>
      <Select
        label="What to bring"
        value={contents}
        options={FOLDER_CONTENTS.map((each) => [each, CHOICES[each].label] as const)}
        onChange={setContents}
      />
      <Notice tone={contents === 'nothing' ? 'warning' : 'info'}>{consequenceOf(contents, holdsData)}</Notice>
    </Confirm>
  );
}
