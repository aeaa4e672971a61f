import type { ReactNode } from 'react';
import { Page } from '../../components/layout';
import './desk.css';
import { OptOutList } from './OptOutList';

export function DeskScreen(): ReactNode {
  return (
    <Page fill title="Desk">
      <OptOutList />
    </Page>
  );
}
