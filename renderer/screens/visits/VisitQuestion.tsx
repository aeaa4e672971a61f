import type { ReactNode } from 'react';
import { describeQuestion } from '../../../shared/visits/visit-text';
import type { OpenQuestion } from '../../../shared/visits/visits';
import { api } from '../../api/connection';
import { useAction } from '../../api/use-action';
import { Button } from '../../components/Button';
import { Code } from '../../components/Code';
import { Notice } from '../../components/states';

export function VisitQuestion({ question }: Pick<OpenQuestion, 'question'>): ReactNode {
  const answer = useAction((approved: boolean) => api.visits.answer({ questionId: question.id, approved }));
  return (
    <div role="alert">
      <Notice tone="warning">
        <div className="stack tight">
          <strong>{describeQuestion(question)}</strong>
          {question.kind === 'action' && <Code label="What it would send" text={question.body} />}
          <div className="row">
            <Button small onClick={() => answer.run(false)}>
              Decline
            </Button>
            <Button small look="primary" onClick={() => answer.run(true)}>
              Approve
            </Button>
          </div>
        </div>
      </Notice>
    </div>
  );
}
