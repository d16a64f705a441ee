import { Type } from '@sinclair/typebox';
import type { Draft } from '../../app/playbooks/api.ts';
import { BatonError } from '../../model/errors.ts';
import type { AgentTool } from '../tool.ts';

const previewSchema = Type.Object(
  {
    text: Type.String({ description: 'The whole file, with its "id": YAML, or JSON where it replaces a JSON file.' }),
    replaces: Type.Optional(
      Type.String({ description: 'The id of the workflow that it changes. Leave out for a new one.' }),
    ),
  },
  { additionalProperties: false },
);

export const previewTool: AgentTool<typeof previewSchema> = {
  name: 'preview_workflow',
  description: [
    'Check a draft of a playbook, workflow or loop, and show it to the person in their editor. It saves and runs nothing.',
    'It gives the problems by line, or a token for create_workflow. workflow_reference gives the formats.',
  ].join('\n'),
  schema: previewSchema,
  async run(request, { app }) {
    const { token, draft, warnings } = await app.previewDraft(request);
    return {
      token,
      workflowId: draft.workflowId,
      [draft.before === undefined ? 'creates' : 'changes']: draft.file,
      triggers: draft.triggers,
      warnings: warnings.length > 0 ? warnings : undefined,
      next: 'Tell the person what it does. Once they agree, call create_workflow with this token. It works once, for 30 minutes.',
    };
  },
};

function questionOf({ workflowId, file, text, before, triggers }: Draft): string {
  return [
    before === undefined
      ? `An agent wants to save the new workflow "${workflowId}" as ${file}.`
      : `An agent wants to change the workflow "${workflowId}", replacing ${file}.`,
    triggers.length > 0
      ? `This enables its triggers, so it will run unasked: ${triggers.join('; ')}.`
      : 'It has no trigger, so it runs only when it is started.',
    '',
    text,
  ].join('\n');
}

const createSchema = Type.Object(
  { token: Type.String({ description: 'From the latest preview_workflow.' }) },
  { additionalProperties: false },
);

export const createTool: AgentTool<typeof createSchema> = {
  name: 'create_workflow',
  description:
    'Save exactly the draft that preview_workflow showed, and enable its triggers. The person is always asked to confirm.',
  schema: createSchema,
  async run({ token }, context) {
    const { app, sessionId } = context;
    const draft = await app.draftOf(token);
    const confirmation = await context.confirm(questionOf(draft));
    if (confirmation === 'nobody')
      throw new BatonError(
        'needs-person',
        'Saving needs the consent of a person, and none could be asked from here, so nothing was saved.',
      );
    if (confirmation === 'no') {
      await app.discardDraft(draft.id);
      throw new BatonError('needs-person', 'The person did not agree, so nothing was saved. Ask them what to change.');
    }
    // Saved by id: the person may take minutes, and agreed only to the draft that they were shown.
    await app.saveDraft(draft.id, { sessionId });
    const { triggers } = await app.check(draft.file);
    return { saved: draft.file, workflowId: draft.workflowId, triggers: draft.triggers, triggersAre: triggers?.state };
  },
};
