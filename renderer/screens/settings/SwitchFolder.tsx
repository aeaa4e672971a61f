import { useState, type ReactNode } from 'react';
import { FOLDER_CONTENTS, type FolderContents } from '../../../shared/api/console';
import { api } from '../../api/connection';
import { Confirm } from '../../components/Confirm';
import { Select } from '../../components/fields';
import { Notice } from '../../components/states';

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

export function SwitchFolder({
  path,
  holdsData,
  onClose,
}: {
  path: string;
  holdsData: boolean;
  onClose: () => void;
}): ReactNode {
  const [contents, setContents] = useState<FolderContents>('essentials');
  return (
    <Confirm
      title={holdsData ? 'Open another data folder?' : 'Start a fresh data folder?'}
      look={contents === 'nothing' ? 'danger' : 'primary'}
      verb={CHOICES[contents].verb}
      onConfirm={() => api.settings.setDataDir({ path, contents })}
      onClose={onClose}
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
